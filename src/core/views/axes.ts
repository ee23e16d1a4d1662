/** Choosing an axis for some values, and cutting it into bins or a plot into cells. */
import { groupInto } from '../lists';
import { median } from '../stats/percentile';

export type Range = readonly [from: number, to: number];

export interface Axis {
  readonly domain: Range;
  readonly log: boolean;
}

export interface Bin {
  readonly range: Range;
  readonly count: number;
  readonly selected: number;
}

/** An axis is logarithmic once its largest value is this many times its median, which would flatten the rest. */
const LOG_SPREAD = 12;
/** Room at an end of an axis, so that no dot is cut: a share of a linear one, and a factor on a logarithmic one. */
const MARGIN = 0.03;
const LOG_MARGIN = 1.2;
/** A cell is about a dot wide and high on a plot of the usual size. */
const GRID = { columns: 200, rows: 50 };
/** Fewer bins hide a second mode, and more are too thin to click. */
const BINS = { least: 20, most: 60 };

function rangeOf(values: ArrayLike<number>): Range {
  let least = Infinity;
  let most = -Infinity;
  for (let at = 0; at < values.length; at++) {
    least = Math.min(least, values[at]!);
    most = Math.max(most, values[at]!);
  }
  return [least, most];
}

/** For values that start at zero. */
export const linearAxis = (values: ArrayLike<number>, reaching = 0): Axis => ({
  log: false,
  domain: [0, Math.max(rangeOf(values)[1], reaching, 1) * (1 + 2 * MARGIN)],
});

/** The same, but logarithmic where the values spread widely. */
export function magnitudeAxis(values: ArrayLike<number>, reaching = 0): Axis {
  const [least, largest] = rangeOf(values);
  const most = Math.max(largest, reaching, 1);
  if (least > 0 && most > LOG_SPREAD * median(values))
    return { log: true, domain: [least / LOG_MARGIN, most * LOG_MARGIN] };
  return linearAxis(values, reaching);
}

export function timeAxis(values: ArrayLike<number>): Axis {
  const [from, to] = rangeOf(values);
  const margin = Math.max((to - from) * MARGIN, to === from ? 1000 : 1);
  return { log: false, domain: [from - margin, to + margin] };
}

/** Which of `count` equal parts of the axis a value is in. */
function cellOf({ log, domain }: Axis, count: number, value: number): number {
  const [from, to] = domain;
  const share = log ? Math.log(value / from) / Math.log(to / from) : (value - from) / (to - from);
  return Math.max(0, Math.min(count - 1, Math.floor(share * count)));
}

/** The points in each cell that has any. One dot for each thins a crowd, and never drops an outlier. */
export function dotCells(xs: ArrayLike<number>, ys: ArrayLike<number>, x: Axis, y: Axis): number[][] {
  const cellAt = (point: number) => cellOf(x, GRID.columns, xs[point]!) * GRID.rows + cellOf(y, GRID.rows, ys[point]!);
  return [
    ...groupInto(
      Array.from(xs, (_, point) => point),
      cellAt,
    ).values(),
  ];
}

export function histogram(
  axis: Axis,
  values: ArrayLike<number>,
  isSelected: (at: number) => boolean = () => false,
): Bin[] {
  const count = Math.max(BINS.least, Math.min(BINS.most, Math.round(2 * Math.sqrt(values.length))));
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
