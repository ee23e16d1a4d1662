import type { Stretch } from '../../core/model/series';
import { levelOf, Times } from '../../core/series/reading';
import { knownWaitMs } from '../../core/stats/cohorts';
import { timeAxis } from '../../core/views/axes';
import { groupsThatMatter, lineOf, seriesGroups } from '../../core/views/series';
import type { SeriesView } from '../../protocol/replies';
import type { Subset } from '../../protocol/view-state';
import type { Explorer } from './explorer';
import { pointsOf } from './plot-points';
import { diagnosisOf, requestsOf } from './selection';

/** A reply does not grow with the file. Those with a known meaning come first. */
const MOST_OFFERED = 500;

/** The series to draw under the plot over time: those that matter, and the `chosen` one. */
export function series(explorer: Explorer, params: Subset & { chosen: string | null }): SeriesView {
  const { filter, selection, chosen } = params;
  const filtered = explorer.filtered(filter);
  const { xs } = pointsOf(explorer, filtered, 'time');
  const isOpen = explorer.set.series.length > 0;
  if (!isOpen || xs.length === 0) return { isOpen, lines: [], others: [] };

  const axis = timeAxis(xs).domain;
  const { groups, mattering } = explorer.remember('series', [filter], () => {
    const all = seriesGroups(explorer.set.series, filtered.requests, axis);
    const diagnosis = diagnosisOf(explorer, { kind: 'subset', set: '', filter, selection: null });
    return { groups: all, mattering: groupsThatMatter(all, diagnosis, axis) };
  });
  const waits = (selection ? requestsOf(explorer, params) : []).flatMap((request): Stretch[] => {
    const from = request.startEpochMs;
    return from === null ? [] : [[from, from + knownWaitMs(request, filtered.scope)]];
  });
  const isStretch = selection?.kind === 'region' && selection.plot === 'time' && selection.y === null;
  const selected = new Times(isStretch ? [selection.x] : waits);
  const others = groups.filter((group) => !mattering.includes(group));
  return {
    isOpen,
    lines: [...mattering, ...others.filter(({ key }) => key === chosen)].map((group) => ({
      ...lineOf(group, axis),
      mean: levelOf(group.members, new Times([axis]))?.mean ?? null,
      selectedMean: levelOf(group.members, selected)?.mean ?? null,
    })),
    others: others.slice(0, MOST_OFFERED).map(({ key, title }) => ({ key, title })),
  };
}
