/** What series read during some stretches of time. Only points that were recorded count, so a gap is never a zero. */
import { bisectLeft, bisectRight } from 'd3-array';
import type { Series, Stretch } from '../model/series';
import { USES } from './uses';

export interface Level {
  readonly mean: number;
  /** The highest point of any one series. */
  readonly max: number;
  readonly standardDeviation: number;
  /** The most that any one series has. */
  readonly points: number;
  /** The series with the highest mean. */
  readonly highest: Series;
}

/** Stretches of time, in order and apart. */
export class Times {
  private readonly froms: number[] = [];
  private readonly untils: number[] = [];

  constructor(stretches: readonly Stretch[]) {
    for (const [from, until] of stretches.toSorted((a, b) => a[0] - b[0])) {
      if (from <= (this.untils.at(-1) ?? -Infinity)) {
        this.untils.push(Math.max(this.untils.pop()!, until));
      } else {
        this.froms.push(from);
        this.untils.push(until);
      }
    }
  }

  /** From the first moment to the last. */
  get hull(): Stretch {
    return [this.froms[0] ?? Infinity, this.untils.at(-1) ?? -Infinity];
  }

  /** How much of a stretch lies within them: from 0 to 1, and one or the other for a moment. */
  shareOf(from: number, until: number): number {
    let at = bisectLeft(this.untils, from);
    if (from === until) return Number(this.froms[at]! <= from);
    let ms = 0;
    for (; this.froms[at]! < until; at++) ms += Math.min(until, this.untils[at]!) - Math.max(from, this.froms[at]!);
    return ms / (until - from);
  }
}

/** A value that describes an interval belongs to the times that hold most of that interval. */
const MOST = 0.5;

function levelOfOne(series: Series, times: Times, apartFrom: Times | undefined) {
  const { epochMs, values, counts } = series.points();
  const [from, until] = times.hull;
  let [points, count, total, squares, max] = [0, 0, 0, 0, -Infinity];
  for (let at = bisectLeft(epochMs, from), end = bisectRight(epochMs, until + series.stepMs); at < end; at++) {
    const [time, value, weight] = [epochMs[at]!, values[at]!, counts?.[at] ?? 1];
    const start = series.isOfInterval ? Math.max(epochMs[at - 1] ?? -Infinity, time - 2 * series.stepMs) : time;
    if (Number.isNaN(value) || times.shareOf(start, time) < MOST || apartFrom?.shareOf(start, time)) continue;
    points++;
    count += weight;
    total += weight * value;
    squares += weight * value * value;
    max = Math.max(max, value);
  }
  const mean = total / count;
  return { series, points, count, mean, max, variance: Math.max(0, squares / count - mean * mean) };
}

/** For series of one use, gathered over their processes. Null where none has a point in those times. */
export function levelOf(group: readonly Series[], times: Times, apartFrom?: Times): Level | null {
  const levels = group
    .map((series) => levelOfOne(series, times, apartFrom))
    .filter(({ points }) => points > 0)
    .sort((a, b) => b.mean - a.mean);
  const [top] = levels;
  if (!top) return null;
  type One = typeof top;
  const sumOf = (figure: (level: One) => number) => levels.reduce((sum, level) => sum + figure(level), 0);
  const maxOf = (figure: (level: One) => number) =>
    levels.reduce((max, level) => Math.max(max, figure(level)), -Infinity);
  // A process that ran for a part of the time, such as one that replaced another, adds only that part.
  const mostMs = maxOf(({ points, series }) => points * (series.stepMs || 1));
  const means = {
    sum: () => sumOf(({ mean, points, series }) => (mean * points * (series.stepMs || 1)) / mostMs),
    max: () => top.mean,
    mean: () => sumOf(({ mean, count }) => mean * count) / sumOf(({ count }) => count),
  };
  return {
    mean: means[USES[top.series.use].gathered](),
    max: maxOf(({ max }) => max),
    standardDeviation: Math.sqrt(top.variance),
    points: maxOf(({ points }) => points),
    highest: top.series,
  };
}
