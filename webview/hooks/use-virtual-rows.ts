import { useState } from 'preact/hooks';
import type { Window } from '../../src/protocol/replies';
import { useSize } from './use-size';

/** As `--row-height` in the styles. */
export const ROW_HEIGHT = 22;
/** Rows are fetched in steps of this many, with a step to spare at each end, so that small scrolls cost nothing. */
const STEP = 24;

/** Which rows of a long list are in view. Spread `scroller` on the element that scrolls. */
export function useVirtualRows(headerHeight: number) {
  const { ref, element, width, height } = useSize();
  const [firstStep, setFirstStep] = useState(0);
  const pageRows = Math.max(1, Math.floor((height - headerHeight) / ROW_HEIGHT));
  const window: Window = { from: Math.max(0, firstStep - 1) * STEP, count: (Math.ceil(pageRows / STEP) + 3) * STEP };
  const onScroll = () => setFirstStep(Math.floor((element?.scrollTop ?? 0) / ROW_HEIGHT / STEP));

  function reveal(position: number): void {
    if (!element) return;
    const top = position * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT + headerHeight - element.clientHeight;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, lowest));
  }

  /** Where a navigation key leads from a row, or null for any other key. */
  function positionAfter(event: KeyboardEvent, position: number, total: number): number | null {
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: pageRows,
      PageUp: -pageRows,
      End: total,
      Home: -total,
    };
    const step = steps[event.key];
    if (step === undefined || total === 0 || event.ctrlKey || event.metaKey) return null;
    event.preventDefault();
    const next = Math.max(0, Math.min(total - 1, position + step));
    reveal(next);
    return next;
  }

  return { scroller: { ref, onScroll }, element, width, window, reveal, positionAfter };
}

export type VirtualRows = ReturnType<typeof useVirtualRows>;

export const rowStyle = (position: number) => ({ top: `${position * ROW_HEIGHT}px` });
export const bodyStyle = (total: number) => ({ height: `${total * ROW_HEIGHT}px` });
