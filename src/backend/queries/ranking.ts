import { rankGroups } from '../../core/compare/ranking';
import { FEWEST_RANKED, rankedFigureText, rankedIntervalText, rankingNote } from '../../core/views/ranking';
import type { RankingView } from '../../protocol/replies';
import type { Subset } from '../../protocol/view-state';
import type { Explorer } from './explorer';
import { capped } from './lists';

/** About a screen. The page says how many more there are. */
const MAX_ROWS = 30;

export function ranking(explorer: Explorer, { filter, key }: Subset & { key: string }): RankingView | null {
  return explorer.remember('ranking', [filter, key], () => {
    // All requests, since those that failed have no wait to be counted by.
    const all = rankGroups(explorer.filtered(filter).requests, key);
    const ranked = all.groups.filter(({ figure }) => figure !== null);
    if (ranked.length < FEWEST_RANKED) return null;
    const rows = capped(ranked, MAX_ROWS, (group) => ({
      value: group.value,
      rank: group.figure!.intervalMs ? group.rank : null,
      failed: group.failed,
      figure: rankedFigureText(group),
      interval: rankedIntervalText(group),
    }));
    return { ...rows, percentile: all.percentile, note: rankingNote(all) };
  });
}
