/** Series and the engine's queue, in JSON and in the reports. */
import { bisectLeft, bisectRight } from 'd3-array';
import type { Diagnosis, EngineQueue } from '../diagnosis/types';
import type { Requests } from '../model/request';
import type { Series, Stretch } from '../model/series';
import type { TraceSet } from '../requests/trace-set';
import { overlaps, stretchOf } from '../series/overlap';
import { levelOf, Times } from '../series/reading';
import { USES } from '../series/uses';
import { formatLevel } from '../series/words';
import { english, message } from '../text/message';
import { formatMs } from '../text/numbers';
import { groupsThatMatter, lineOf, seriesGroups, type SeriesLine } from '../views/series';
import { note, section, type Block } from './document';

/** A page of metrics may hold thousands. Those with a known meaning come first. */
const MOST_SERIES = 500;
const MOST_ROWS = 12;

/** The points that lie in the stretch, with the one just outside at each end. */
function entryOf(series: Series, [from, until]: Stretch) {
  const { name, use, unit, labels, stepMs } = series;
  const { epochMs, values } = series.points();
  const near = values.subarray(bisectLeft(epochMs, from - stepMs), bisectRight(epochMs, until + stepMs));
  const known = near.filter((value) => !Number.isNaN(value));
  const max = known.reduce((most, value) => Math.max(most, value), -Infinity);
  return { name, meaning: USES[use].meaning, points: known.length, max: Number(max.toPrecision(9)), unit, labels };
}

/** A filter narrows them to the time of its requests. One with no value is left out. */
export function seriesJson({ series, requests: all }: TraceSet, requests: Requests) {
  const stretch = requests.length === all.length ? ([-Infinity, Infinity] as const) : stretchOf(requests);
  if (!stretch) return [];
  return series
    .filter((one) => overlaps(one, stretch))
    .slice(0, MOST_SERIES)
    .map((one) => entryOf(one, stretch))
    .filter(({ points }) => points > 0);
}

export const queueJson = ({ meanMs, intervalMs, assumptions }: EngineQueue) => ({
  meanMs,
  intervalMs,
  assumptions: assumptions.map(english),
});

/** A table of those with a known meaning, and of any other that matters. */
export function seriesBlocks(set: TraceSet, requests: Requests, diagnosis: Diagnosis): Block[] {
  const stretch = set.series.length > 0 && stretchOf(requests);
  if (!stretch) return [];
  const groups = seriesGroups(set.series, requests, stretch);
  const drawn = groupsThatMatter(groups, diagnosis, stretch);
  const rows = groups
    .filter((group) => group.members[0]!.use !== 'other' || drawn.includes(group))
    .flatMap(({ title, name, unit, members }) => {
      const level = levelOf(members, new Times([stretch]));
      if (!level) return [];
      const figures = [level.mean, level.max].map((value) => formatLevel(unit, value));
      return [
        [title, ...figures, level.highest.stepMs > 0 ? formatMs(level.highest.stepMs) : '', title === name ? '' : name],
      ];
    })
    .slice(0, MOST_ROWS);
  const head = [message('Metric'), message('Mean'), message('Highest in one process'), message('A point every'), ''];
  const others = groups.length - rows.length;
  return section(message('Metrics'), [
    ...(rows.length > 0 ? [{ type: 'table' as const, head, align: 'lrrrl', rows }] : []),
    ...note(others > 0 && message('Further metrics not shown: {count}.', { count: others })),
  ]);
}

/** The lines that go under the plot of the requests over time, on its axis. */
export function seriesLines(set: TraceSet, requests: Requests, diagnosis: Diagnosis, axis: Stretch): SeriesLine[] {
  return groupsThatMatter(seriesGroups(set.series, requests, axis), diagnosis, axis).map((group) =>
    lineOf(group, axis),
  );
}
