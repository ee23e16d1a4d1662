import { brush, brushX, pointer, select, type D3BrushEvent } from 'd3';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Range } from '../../src/protocol/view-state';

export interface Box {
  readonly x: Range;
  readonly y: Range;
}

interface BrushOptions {
  readonly area: Box;
  readonly alongXOnly: boolean;
  readonly selected: Box | null;
  /** Also while dragging. */
  readonly live?: boolean;
  onSelect(box: Box): void;
  onClick(x: number, y: number): void;
}

type Corners = [[number, number], [number, number]];
const cornersOf = ({ x, y }: Box): Corners => [
  [x[0], y[0]],
  [x[1], y[1]],
];

/** Dragging over an SVG group, in pixels. */
export function useBrush(options: BrushOptions) {
  const ref = useRef<SVGGElement>(null);
  const latest = useRef(options);
  const dragging = useRef(false);
  latest.current = options;
  const { area, alongXOnly, selected } = options;

  function onBrush({ type, selection, sourceEvent }: D3BrushEvent<unknown>): void {
    if (!sourceEvent) return;
    dragging.current = type !== 'end';
    if (type === 'start' || (type === 'brush' && !latest.current.live)) return;
    if (!selection) return void (type === 'end' && latest.current.onClick(...pointer(sourceEvent, ref.current)));
    if (alongXOnly) return latest.current.onSelect({ x: selection as [number, number], y: area.y });
    const [[left, top], [right, bottom]] = selection as Corners;
    latest.current.onSelect({ x: [left, right], y: [top, bottom] });
  }

  useLayoutEffect(() => {
    if (!ref.current || dragging.current || area.x[1] <= area.x[0]) return;
    const behaviour = (alongXOnly ? brushX() : brush()).extent(cornersOf(area)).on('start brush end', onBrush);
    const group = select(ref.current).call(behaviour);
    behaviour.move(group, selected && (alongXOnly ? [...selected.x] : cornersOf(selected)));
  });
  return ref;
}
