/** Requests that failed or were cancelled. They have no first token, so losing the slow ones would look like progress. */
import { onAnswerRoutes } from '../model/answer-routes';
import { logPValueOfAtLeast } from '../stats/distributions';
import { bySide, type BySide, type Requests, type SideKey } from './types';

export interface Failures {
  readonly failed: BySide<Requests>;
  readonly totals: BySide<number>;
  /** The side with clearly more. */
  readonly worse: SideKey | null;
}

const MAX_P_VALUE = 0.025;
const MIN_RISE = 0.01;

/** The side that has clearly more of its requests among `lost`. */
export function sideThatLostMore(lost: BySide<Requests>, totals: BySide<number>): SideKey | null {
  const rise = lost.after.length / totals.after - lost.before.length / totals.before;
  const side = rise > 0 ? 'after' : 'before';
  const [allLost, all] = [lost.before.length + lost.after.length, totals.before + totals.after];
  const isClear = logPValueOfAtLeast(lost[side].length, totals[side], allLost, all) < Math.log(MAX_P_VALUE);
  return isClear && Math.abs(rise) >= MIN_RISE ? side : null;
}

export function failuresOf(sides: BySide<Requests>): Failures {
  const isTurn = onAnswerRoutes([...sides.before, ...sides.after]);
  const turns = bySide((side) => sides[side].filter(isTurn));
  const failed = bySide((side) => turns[side].filter(({ status }) => status !== 'ok'));
  const totals = bySide((side) => turns[side].length);
  return { failed, totals, worse: sideThatLostMore(failed, totals) };
}
