/** Requests that failed or were cancelled. They have no first token, so losing the slow ones would look like progress. */
import { about, present } from '../diagnosis/finding';
import type { Finding } from '../diagnosis/types';
import { onAnswerRoutes } from '../model/answer-routes';
import type { RequestRecord } from '../model/request';
import { logPValueOfAtLeast } from '../stats/distributions';
import { effectiveCount, shareAmong, weightsOf } from '../stats/weights';
import { joined, message, type Text } from '../text/message';
import { formatCount } from '../text/numbers';
import { phrase } from '../text/phrase';
import { bySide, SIDE_KEYS, type BySide, type Requests, type SideKey } from './types';
import { listed, SIDE_NAMES } from './wording';

export interface Failures {
  readonly failed: BySide<Requests>;
  readonly totals: BySide<number>;
  /** By weight, since samplers often keep every failure. */
  readonly shares: BySide<number>;
  /** The side with clearly more. */
  readonly worse: SideKey | null;
}

const MAX_P_VALUE = 0.025;
const MIN_RISE = 0.01;

const sharesOf = (some: BySide<Requests>, all: BySide<Requests>) =>
  bySide((side) => shareAmong(some[side], all[side]) || 0);

/** The side that has clearly more of its requests among `lost`. */
export function sideThatLostMore(lost: BySide<Requests>, all: BySide<Requests>): SideKey | null {
  const shares = sharesOf(lost, all);
  const totals = bySide((side) => Math.round(effectiveCount(weightsOf(all[side]))));
  const counts = bySide((side) => Math.round(shares[side] * totals[side]));
  const rise = shares.after - shares.before;
  const side = rise > 0 ? 'after' : 'before';
  const logPValue = logPValueOfAtLeast(
    counts[side],
    totals[side],
    counts.before + counts.after,
    totals.before + totals.after,
  );
  return logPValue < Math.log(MAX_P_VALUE) && Math.abs(rise) >= MIN_RISE ? side : null;
}

export function failuresOf(sides: BySide<Requests>): Failures {
  const isTurn = onAnswerRoutes([...sides.before, ...sides.after]);
  const turns = bySide((side) => sides[side].filter(isTurn));
  const failed = bySide((side) => turns[side].filter(({ status }) => status !== 'ok'));
  const totals = bySide((side) => turns[side].length);
  return { failed, totals, shares: sharesOf(failed, turns), worse: sideThatLostMore(failed, turns) };
}

/** The sides on which no request got through. */
export const sidesAllFailed = ({ failed, totals }: Failures): SideKey[] =>
  SIDE_KEYS.filter((side) => totals[side] > 0 && failed[side].length === totals[side]);

/** Timings of the survivors describe no service where this share fails, even if it does on both sides. */
const MANY_FAILED_SHARE = 0.1;

export const manyFailed = ({ shares }: Failures): boolean => Math.max(shares.before, shares.after) >= MANY_FAILED_SHARE;

function causeOf({ labels, status, call }: RequestRecord): string | null {
  const codes = [labels['error.type'], labels['http.response.status_code'], labels['http.status_code']];
  const httpError = codes.find((code) => /^[45]\d\d$/.test(code ?? '')) ?? (call?.rateLimited ? '429' : undefined);
  return httpError ? `HTTP ${httpError}` : (labels['error.type'] ?? (status === 'cancelled' ? status : null));
}

/** `HTTP 401 × 18, timeout × 2`, the most common first. */
export function causesText(failed: Requests): Text {
  const counts = new Map<string | null, number>();
  for (const cause of failed.map(causeOf)) counts.set(cause, (counts.get(cause) ?? 0) + 1);
  const nameOf = (cause: string | null) =>
    cause === null ? message('no cause recorded') : cause === 'cancelled' ? message('cancelled') : cause;
  const named = [...counts].sort(([, a], [, b]) => b - a);
  return listed(named.map(([cause, count]) => joined([nameOf(cause), formatCount(count)], ' × ')));
}

export function failureObservations(failures: Failures): Finding[] {
  const { failed, shares, worse } = failures;
  const all = [...failed.before, ...failed.after];
  const change = phrase(
    'change.failures',
    'Failed or cancelled requests went from {beforeShare} to {afterShare} ({causes}). Those that never got a first token are not in the timings.',
    { beforeShare: shares.before, afterShare: shares.after, causes: causesText(all) },
  );
  const wholly = sidesAllFailed(failures).map((side) =>
    about(
      failed[side],
      phrase('change.all-failed', 'Every request in "{side}" failed: {causes}.', {
        side: message(SIDE_NAMES[side]),
        causes: causesText(failed[side]),
      }),
    ),
  );
  return present([(worse || (manyFailed(failures) && wholly.length === 0)) && about(all, change), ...wholly]);
}
