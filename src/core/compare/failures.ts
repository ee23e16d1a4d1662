/** Requests that failed or were cancelled. They have no first token, so losing the slow ones would look like progress. */
import { logChanceOfAtLeast } from '../stats/hypergeometric';
import { bySide, type BySide, type Requests, type SideKey } from './types';

export interface Failures {
  readonly failed: BySide<Requests>;
  readonly totals: BySide<number>;
  /** The side with clearly more. */
  readonly worse: SideKey | null;
}

const MAX_CHANCE = 0.025;
const MIN_RISE = 0.01;

export function failuresOf(sides: BySide<Requests>): Failures {
  // A request that is refused before its model call is known only by its route.
  const routes = new Set([...sides.before, ...sides.after].flatMap(({ llm, labels }) => (llm ? [labels.route] : [])));
  const turns = bySide((side) => sides[side].filter(({ labels }) => routes.size === 0 || routes.has(labels.route)));
  const failed = bySide((side) => turns[side].filter(({ status }) => status !== 'ok'));
  const totals = bySide((side) => turns[side].length);
  const rise = failed.after.length / totals.after - failed.before.length / totals.before;
  const side = rise > 0 ? 'after' : 'before';
  const [allFailed, all] = [failed.before.length + failed.after.length, totals.before + totals.after];
  const isClear = logChanceOfAtLeast(failed[side].length, totals[side], allFailed, all) < Math.log(MAX_CHANCE);
  return { failed, totals, worse: isClear && Math.abs(rise) >= MIN_RISE ? side : null };
}
