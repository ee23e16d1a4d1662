/** Requests that failed or were cancelled. They have no first token, so losing the slow ones would look like progress. */
import { about } from '../diagnosis/finding';
import type { Finding } from '../diagnosis/types';
import { isPublic } from '../labels/values';
import { present } from '../lists';
import { onAnswerRoutes } from '../model/answer-routes';
import { neverAnswered, wasCutOff } from '../model/load-test';
import type { RequestRecord, Requests } from '../model/request';
import { textAt } from '../producers/values';
import type { TraceSet } from '../requests/trace-set';
import { logPValueOfAtLeast } from '../stats/distributions';
import { thinned } from '../stats/moments';
import { effectiveCount, shareAmong, weightsOf } from '../stats/weights';
import { listed, message, type Text } from '../text/message';
import { phrase } from '../text/phrase';
import { locate } from './pair';
import { bySide, SIDE_KEYS, type BySide, type Side, type SideKey } from './types';
import { sideName } from './wording';

export interface Failures {
  readonly failed: BySide<Requests>;
  readonly totals: BySide<number>;
  /** By weight, since samplers often keep every failure. */
  readonly shares: BySide<number>;
  /** Why they failed, the most common first. Null stands for no cause on record. */
  readonly causes: BySide<readonly (string | null)[]>;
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

/** Each takes a call tree to read, and a few show the usual causes. */
const CAUSES_READ = 40;
/** A code or a class name. Anything longer may be a message, which can hold private text. */
const ERROR_TYPE = /^[\w.:-]{1,60}$/;

function causeOf(set: TraceSet, request: RequestRecord): string | null {
  if (request.status === 'cancelled') return request.status;
  if (neverAnswered(request)) return 'empty';
  // The last attempt's own failure is deeper and later than the 500 that the application made of it.
  const nodes = request.rootRows.length > 0 ? set.treeOf(request).nodes.toReversed() : [];
  for (const { facts, span, missing } of nodes) {
    const type = missing ? undefined : textAt(span, 'error.type');
    const status = facts.http?.status ?? Number(type);
    if (status >= 400) return `HTTP ${status}`;
    if (type && ERROR_TYPE.test(type) && isPublic('error.type', type, set.config)) return type;
  }
  return null;
}

function causesOf(sides: BySide<Side>, failed: Requests): (string | null)[] {
  const causes = thinned(failed, CAUSES_READ).map(({ index }) => {
    const { side, request } = locate(sides, index);
    return causeOf(sides[side].set, request);
  });
  const countOf = (cause: string | null) => causes.filter((one) => one === cause).length;
  return [...new Set(causes)].sort((a, b) => countOf(b) - countOf(a));
}

/** `sides` are the requests of `recorded`, as `numbered` gives them. */
export function failuresOf(recorded: BySide<Side>, sides: BySide<Requests>): Failures {
  const isTurn = onAnswerRoutes([...sides.before, ...sides.after]);
  const turns = bySide((side) => sides[side].filter(isTurn));
  const failed = bySide((side) =>
    turns[side].filter((one) => (one.status !== 'ok' && !wasCutOff(one)) || neverAnswered(one)),
  );
  const totals = bySide((side) => turns[side].length);
  const causes = bySide((side) => causesOf(recorded, failed[side]));
  return { failed, totals, causes, shares: sharesOf(failed, turns), worse: sideThatLostMore(failed, turns) };
}

/** The sides on which no request got through. */
export const sidesAllFailed = ({ failed, totals }: Failures): SideKey[] =>
  SIDE_KEYS.filter((side) => totals[side] > 0 && failed[side].length === totals[side]);

/** The later side's timings may look better only because its slow requests failed. */
export const failuresSkewTimings = (failures: Failures): boolean =>
  failures.worse === 'after' || sidesAllFailed(failures).length > 0;

/** Timings of the survivors describe no service where this share fails, even if it does on both sides. */
const MANY_FAILED_SHARE = 0.1;

export const manyFailed = ({ shares }: Failures): boolean => Math.max(shares.before, shares.after) >= MANY_FAILED_SHARE;

/** `HTTP 401, timeout`. */
export function causesText({ causes }: Failures, sides: readonly SideKey[]): Text {
  const own = new Map([
    ['cancelled', message('cancelled')],
    ['empty', message('an empty answer')],
  ]);
  const nameOf = (cause: string | null) => (cause === null ? message('no cause recorded') : (own.get(cause) ?? cause));
  return listed([...new Set(sides.flatMap((side) => causes[side]))].map(nameOf));
}

export function failureObservations(failures: Failures): Finding[] {
  const { failed, shares, worse } = failures;
  const all = [...failed.before, ...failed.after];
  const change = phrase(
    'change.failures',
    'Failed or cancelled requests went from {beforeShare} to {afterShare} ({causes}). Those that never got a first token are not in the timings.',
    { beforeShare: shares.before, afterShare: shares.after, causes: causesText(failures, ['after', 'before']) },
  );
  const wholly = sidesAllFailed(failures).map((side) =>
    about(
      failed[side],
      phrase('change.all-failed', 'Every request in "{side}" failed: {causes}.', {
        side: sideName(side),
        causes: causesText(failures, [side]),
      }),
    ),
  );
  return present([(worse || (manyFailed(failures) && wholly.length === 0)) && about(all, change), ...wholly]);
}
