import type { Range } from '../../src/protocol/view-state';

interface ChangeBarProps {
  readonly ms: number;
  /** What the whole width stands for. It includes zero. */
  readonly rangeMs: Range;
  readonly fill: string;
  /** It may be noise, and is drawn faintly. */
  readonly faint?: boolean;
}

/** A bar from zero: to the right for slower, to the left for faster. Its figure is always written beside it. */
export function ChangeBar({ ms, rangeMs: [fromMs, toMs], fill, faint }: ChangeBarProps) {
  const percent = (lengthMs: number) => `${(100 * lengthMs) / (toMs - fromMs || 1)}%`;
  return (
    <div class="change-bar" style={{ '--zero': percent(-fromMs) }} aria-hidden="true">
      <div
        class={faint ? 'faint' : ''}
        style={{ left: percent(Math.min(0, ms) - fromMs), width: percent(Math.abs(ms)), background: fill }}
      />
    </div>
  );
}
