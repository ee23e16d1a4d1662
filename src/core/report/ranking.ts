/** The groups of `analyze --group-by`, ranked: as a table, and as JSON. */
import { rankGroups, type RankedGroup } from '../compare/ranking';
import { roundMs } from '../model/measure';
import type { Requests } from '../model/request';
import { message } from '../text/message';
import { formatCount } from '../text/numbers';
import { FEWEST_RANKED, rankedFigureText, rankedIntervalText, rankingNote } from '../views/ranking';
import { note, section, type Block } from './document';

const MOST_ROWS = 12;

export function rankingBlocks(requests: Requests, key: string): Block[] {
  const ranking = rankGroups(requests, key);
  const ranked = ranking.groups.filter(({ figure }) => figure !== null);
  if (ranked.length < FEWEST_RANKED) return [];
  const rows = ranked
    .slice(0, MOST_ROWS)
    .map((group) => [
      group.figure!.intervalMs ? String(group.rank) : '–',
      group.value ?? message('(none)'),
      formatCount(group.failed),
      rankedFigureText(group),
      rankedIntervalText(group),
    ]);
  const head = [message('Rank'), key, message('Failed'), `P${ranking.percentile}`, message('Interval')];
  const more = ranked.length - rows.length;
  return section(message('Which is quickest?'), [
    { type: 'table', head, align: 'rlrrl', rows },
    { type: 'note', text: rankingNote(ranking) },
    ...note(more > 0 && message('Further groups not shown: {count}.', { count: more })),
  ]);
}

/** JSON has no Infinity, so a figure that falls on a failure is null. */
const finite = (ms: number) => (Number.isFinite(ms) ? roundMs(ms) : null);

/** The fields that each entry of `groups` gains, by its value. */
export function ranksJson(requests: Requests, key: string) {
  const { percentile, upTo, groups } = rankGroups(requests, key);
  const fieldsOf = ({ rank, failed, figure }: RankedGroup) => ({
    // With too few requests for an interval, a group is behind no one only for lack of evidence.
    rank: figure?.intervalMs ? rank : null,
    failed,
    rankedBy: figure && { percentile, upTo, ms: finite(figure.ms), intervalMs: figure.intervalMs?.map(finite) ?? null },
  });
  return new Map(groups.map((group) => [group.value, fieldsOf(group)]));
}
