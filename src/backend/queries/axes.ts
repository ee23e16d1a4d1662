/** Choosing an axis for some values, and cutting it into bins. */
import { median } from '../../core/stats/percentile';
import type { Axis, Bin } from '../../protocol/replies';
import type { Range } from '../../protocol/view-state';

/** An axis is logarithmic once its largest value is this many times its median. */
const LOG_SPREAD = 12;
const MARGIN = 0.03;

function rangeOf(values: ArrayLike<number>): Range {
  let least = Infinity;
  let most = -Infinity;
  for (let at = 0; at < values.length; at++) {
    least = Math.min(least, values[at]!);
    most = Math.max(most, values[at]!);
  }
  return [least, most];
}

/** For values that start at zero. It leaves a little room at both ends. */
export function magnitudeAxis(values: ArrayLike<number>, reaching = 0): Axis {
  const [least, largest] = rangeOf(values);
  const most = Math.max(largest, reaching, 1);
  if (least > 0 && most > LOG_SPREAD * median(values)) return { log: true, domain: [least / 1.2, most * 1.2] };
  return { log: false, domain: [0, most * (1 + 2 * MARGIN)] };
}

export function timeAxis(values: Float64Array): Axis {
  const [from, to] = rangeOf(values);
  const margin = Math.max((to - from) * MARGIN, to === from ? 1000 : 1);
  return { log: false, domain: [from - margin, to + margin] };
}

/** Which of `count` equal parts of the axis a value is in. */
export function cellOf({ log, domain }: Axis, count: number, value: number): number {
  const { 0: from, 1: to } = domain;
  const share = log ? Math.log(value / from) / Math.log(to / from) : (value - from) / (to - from);
  return Math.max(0, Math.min(count - 1, Math.floor(share * count)));
}

export function histogram(
  axis: Axis,
  values: ArrayLike<number>,
  isSelected: (at: number) => boolean = () => false,
): Bin[] {
  const count = Math.max(20, Math.min(60, Math.round(2 * Math.sqrt(values.length))));
  const [from, to] = axis.domain;
  const edge = (index: number) =>
    axis.log ? from * (to / from) ** (index / count) : from + ((to - from) * index) / count;
  const bins = Array.from({ length: count }, (_, index) => ({
    range: [edge(index), edge(index + 1)] as const,
    count: 0,
    selected: 0,
  }));
  for (let at = 0; at < values.length; at++) {
    const bin = bins[cellOf(axis, count, values[at]!)]!;
    bin.count++;
    if (isSelected(at)) bin.selected++;
  }
  return bins;
}
