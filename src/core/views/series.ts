/** The series worth drawing under a plot of requests over time, as lines on that plot's axis. */
import { groupInto } from '../lists';
import type { RequestRecord } from '../model/request';
import type { Series, SeriesUnit, Stretch, Use } from '../model/series';
import type { Diagnosis } from '../diagnosis/types';
import { ofTheirModels } from '../series/choose';
import { cellsFor, finestStepMs, gatheredLine } from '../series/grid';
import { overlaps } from '../series/overlap';
import { levelOf, Times } from '../series/reading';
import { USES } from '../series/uses';
import { namesAmong } from '../series/words';
import { message, type Text } from '../text/message';
import type { Range } from './axes';

export interface SeriesGroup {
  /** Tells it from the other groups. */
  readonly key: string;
  /** What it means, or its name where that is not known. */
  readonly title: Text;
  readonly name: string;
  readonly unit: SeriesUnit;
  /** Of one use, or a single one of no known use. */
  readonly members: readonly Series[];
}

/** Whether these tell anything depends on the wait, so they are drawn only when asked for or cited. */
const BACKGROUND: readonly Use[] = ['queue-time', 'admitted', 'finished', 'other'];
const MOST_DRAWN = 3;

/** All that were recorded in a stretch of time: one group for each known use, then the others one by one. */
export function seriesGroups(
  all: readonly Series[],
  requests: readonly RequestRecord[],
  stretch: Stretch,
): SeriesGroup[] {
  const series = ofTheirModels(
    all.filter((one) => overlaps(one, stretch)),
    requests,
  );
  const nameOf = namesAmong(series);
  const groups = groupInto(series, (one) => (one.use === 'other' ? nameOf(one) : one.use));
  return Array.from(groups, ([key, members]) => {
    const { use, name, unit } = members[0]!;
    return use === 'other'
      ? { key, title: key, name: key, unit, members }
      : { key, title: message(USES[use].title), name, unit, members };
  });
}

/** Those that the diagnosis cites, then the known ones that are not flat. The engine's queue is shown even when empty. */
export function groupsThatMatter(
  groups: readonly SeriesGroup[],
  diagnosis: Diagnosis,
  stretch: Stretch,
): SeriesGroup[] {
  const cited = [
    ...(diagnosis.incidents ?? []).flatMap(({ alongside }) => alongside),
    ...diagnosis.hypotheses.flatMap(({ evidenceFor }) => evidenceFor),
  ].filter(({ id }) => id.startsWith('series.'));
  const isCited = ({ key }: SeriesGroup) => cited.some(({ id, args }) => id === `series.${key}` || args.name === key);
  const moves = ({ members }: SeriesGroup) =>
    !BACKGROUND.includes(members[0]!.use) && (levelOf(members, new Times([stretch]))?.standardDeviation ?? 0) > 0;
  const chosen = new Set([
    ...groups.filter(isCited),
    ...groups.filter((group) => group.key === 'waiting' || moves(group)),
  ]);
  // A few series of unknown meaning, and no other, were picked by whoever exported them.
  const shown = chosen.size === 0 && groups.length <= MOST_DRAWN ? groups : [...chosen].slice(0, MOST_DRAWN);
  return groups.filter((group) => shown.includes(group));
}

/** About a pixel each, on a plot of the usual size. */
const COLUMNS = 600;

export interface SeriesLine extends Omit<SeriesGroup, 'members'> {
  /** The highest value in each of some equal parts of the stretch, so that no spike is lost. Null in a gap. */
  readonly values: readonly (number | null)[];
  /** For its own axis. */
  readonly domain: Range;
}

export function lineOf({ members, ...group }: SeriesGroup, stretch: Stretch): SeriesLine {
  const perColumn = Math.max(1, Math.ceil(cellsFor(stretch, finestStepMs(members)) / COLUMNS));
  const cells = gatheredLine(members, stretch, COLUMNS * perColumn);
  const values = Array.from({ length: COLUMNS }, (_, at) => {
    const known = cells.subarray(at * perColumn, (at + 1) * perColumn).filter((value) => !Number.isNaN(value));
    return known.length === 0 ? null : Math.max(...known);
  });
  const known = values.filter((value) => value !== null);
  // A line between points never quite reaches the highest of them.
  const most = Math.max(...known, levelOf(members, new Times([stretch]))?.max ?? 0, group.unit === 'share' ? 1 : 0);
  return { ...group, values, domain: [Math.min(0, ...known), most || 1] };
}
