import { scaleLinear, select, zoom, zoomIdentity, type D3ZoomEvent } from 'd3';
import { useLayoutEffect } from 'preact/hooks';
import type { Range } from '../../src/protocol/view-state';

const MIN_SPAN_MS = 0.01;

/** Scales `shownMs` about its middle and moves it by a share of its length, without leaving `wholeMs`. */
export function moved([from, to]: Range, [min, max]: Range, factor: number, shift: number): Range {
  const length = Math.min(max - min, Math.max(MIN_SPAN_MS, (to - from) * factor));
  const start = Math.max(min, Math.min(max - length, (from + to - length) / 2 + shift * length));
  return [start, start + length];
}

interface ZoomOptions {
  readonly surface: HTMLElement | null;
  /** The time axis, in pixels from the surface's left edge. */
  readonly track: Range;
  readonly wholeMs: Range;
  readonly shownMs: Range;
  onZoom(rangeMs: Range): void;
}

/** Dragging pans, and pinching or Ctrl with the wheel zooms. The plain wheel still scrolls the rows. */
export function useZoom({ surface, track, wholeMs, shownMs, onZoom }: ZoomOptions): void {
  useLayoutEffect(() => {
    if (!surface || track[1] <= track[0]) return;
    const whole = scaleLinear().domain(wholeMs).range(track);
    const area: [[number, number], [number, number]] = [
      [track[0], 0],
      [track[1], 1],
    ];
    const behaviour = zoom<HTMLElement, unknown>()
      .extent(area)
      .translateExtent(area)
      .scaleExtent([1, Math.max(1, (wholeMs[1] - wholeMs[0]) / MIN_SPAN_MS)])
      .clickDistance(4)
      .wheelDelta((event: WheelEvent) => -Math.max(-0.5, Math.min(0.5, event.deltaY * 0.02)))
      .filter((event: MouseEvent) =>
        event.type === 'wheel'
          ? event.ctrlKey || event.metaKey
          : event.type === 'mousedown' && event.button === 0 && (event.target as Element).closest('.track') !== null,
      );
    const scale = (wholeMs[1] - wholeMs[0]) / (shownMs[1] - shownMs[0]);
    // Set directly, since `behaviour.transform` would end a drag that is under way.
    select(surface).property('__zoom', zoomIdentity.translate(track[0] - scale * whole(shownMs[0]), 0).scale(scale));
    select(surface).call(
      behaviour.on('zoom', ({ transform }: D3ZoomEvent<HTMLElement, unknown>) =>
        onZoom(transform.rescaleX(whole).domain() as [number, number]),
      ),
    );
  }, [surface, ...track, ...wholeMs, ...shownMs, onZoom]);
}
