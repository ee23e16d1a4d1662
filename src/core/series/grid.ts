/** Series of one use as one line: their value in each of some equal cells of time. */
import { bisectRight } from 'd3-array';
import type { Series, Stretch } from '../model/series';
import { isGap } from './points';
import { USES } from './uses';

/** Between two points of a gauge, the line that joins them. NaN in a gap, and outside the series. */
function valuesAt(series: Series, [from, until]: Stretch, cells: number): Float64Array {
  const { epochMs, values } = series.points();
  const line = new Float64Array(cells).fill(NaN);
  let next = bisectRight(epochMs, from);
  for (let cell = 0; cell < cells; cell++) {
    const time = from + ((cell + 0.5) * (until - from)) / cells;
    while (epochMs[next]! <= time) next++;
    const lengthMs = epochMs[next]! - epochMs[next - 1]!;
    if (Number.isNaN(lengthMs) || isGap(lengthMs, series.stepMs)) continue;
    const back = series.isOfInterval ? 0 : (epochMs[next]! - time) / lengthMs;
    line[cell] = back === 0 ? values[next]! : values[next]! + back * (values[next - 1]! - values[next]!);
  }
  return line;
}

/** NaN where no series has a value. In a sum, one that has a gap while others go on counts there with its own mean. */
export function gatheredLine(group: readonly Series[], stretch: Stretch, cells: number): Float64Array {
  const { gathered } = USES[group[0]!.use];
  const [total, known] = [new Float64Array(cells), new Uint32Array(cells)];
  const isKnown = (value: number) => !Number.isNaN(value);
  for (const series of group) {
    const line = valuesAt(series, stretch, cells);
    const own = line.filter(isKnown);
    const mean = own.reduce((sum, value) => sum + value, 0) / own.length;
    for (let cell = line.findIndex(isKnown), last = line.findLastIndex(isKnown); cell >= 0 && cell <= last; cell++) {
      const value = line[cell]!;
      if (isKnown(value)) {
        total[cell] = gathered === 'max' && known[cell]! > 0 ? Math.max(total[cell]!, value) : total[cell]! + value;
        known[cell]!++;
      } else if (gathered === 'sum') {
        total[cell]! += mean;
      }
    }
  }
  const gatheredAt = (value: number, cell: number) => (gathered === 'mean' ? value / known[cell]! : value);
  return total.map((value, cell) => (known[cell] === 0 ? NaN : gatheredAt(value, cell)));
}

export const finestStepMs = (group: readonly Series[]): number =>
  group.reduce((least, { stepMs }) => Math.min(least, stepMs || Infinity), Infinity);

const CELLS = { perStep: 4, most: 200_000 };

/** Enough cells to follow a line whose points are this far apart. */
export const cellsFor = ([from, until]: Stretch, stepMs: number): number =>
  Math.min(CELLS.most, Math.ceil((CELLS.perStep * (until - from)) / stepMs));
