import { formatMs } from '../../src/core/text/numbers';
import { type Bar, barLengthMs, knownMs } from '../../src/core/views/bars';
import { useSize } from '../hooks/use-size';
import { SliceBar } from './slice-bar';

export interface LabelledBar {
  readonly label: string;
  readonly tip: string;
  readonly bar: Bar;
  /** The bar is a lower bound of the wait. */
  readonly atLeast: boolean;
  readonly onClick?: () => void;
}

/** A few bars on one scale, such as the typical and the slowest requests. */
export function LabelledBars({ bars }: { bars: readonly LabelledBar[] }) {
  const track = useSize();
  const maxMs = Math.max(...bars.map(({ bar }) => barLengthMs(bar)));
  return (
    <div class="labelled-bars">
      {bars.map(({ label, tip, bar, atLeast, onClick }, index) => (
        <>
          {onClick ? (
            <button type="button" class="figure" data-tip={tip} onClick={onClick}>
              {label}
            </button>
          ) : (
            <span data-tip={tip}>{label}</span>
          )}
          <div ref={index === 0 ? track.ref : undefined}>
            <SliceBar bar={bar} maxMs={maxMs} width={track.width} />
          </div>
          <span class="number muted">{`${atLeast ? '≥ ' : ''}${formatMs(knownMs(bar))}`}</span>
        </>
      ))}
    </div>
  );
}
