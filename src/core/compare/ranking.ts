/** Which of several models, providers or regions is quickest, with failures counted as late. */
import { groupBy } from '../filter';
import { isMost } from '../lists';
import { onAnswerRoutes } from '../model/answer-routes';
import { neverAnswered, wasCutOff } from '../model/load-test';
import { lowerMs } from '../model/measure';
import type { RequestRecord, Requests, Scope, Segment } from '../model/request';
import { hasScope, headlineScope, reachedContent } from '../model/scopes';
import { lacksFirstContent } from '../stats/cohorts';
import { percentileDifference, percentileOf, type PercentileEstimate } from '../stats/estimator';
import { sum } from '../stats/moments';
import { FROM_THE_CALL_ON } from './common-ground';

export interface RankedGroup {
  readonly value: string | null;
  readonly requests: Requests;
  /** One more than the number of groups that are clearly quicker. Null where it has nothing to rank. */
  readonly rank: number | null;
  /** Failed or cancelled before any content. */
  readonly failed: number;
  /** What it is ranked by. Infinity stands for a failure. */
  readonly figure: PercentileEstimate | null;
}

export interface Ranking {
  readonly scope: Scope;
  readonly percentile: number;
  /** Where the wait is not recorded to its end, the last mark that all groups share. */
  readonly upTo: 'end' | 'model-reply' | 'model-call';
  /** The quickest first. */
  readonly groups: readonly RankedGroup[];
}

/** Of each group's interval, and of the difference between two. */
export const RANK_CONFIDENCE = 95;

/** Without a model call a failed request has a duration, but it did not serve anyone. */
const hasFailed = (request: RequestRecord) =>
  request.llm ? !reachedContent(request) || neverAnswered(request) : request.status !== 'ok';

const LEFT_OUT: Record<Exclude<Ranking['upTo'], 'end'>, (segment: Segment) => boolean> = {
  'model-reply': ({ slices }) => slices.every((slice) => slice === 'T5' || slice === 'T6'),
  'model-call': ({ part }) => FROM_THE_CALL_ON.includes(part),
};

function lastSharedMark(answered: readonly Requests[], scope: Scope): Ranking['upTo'] {
  const inSomeGroup = (test: (request: RequestRecord) => boolean) => answered.some((members) => isMost(members, test));
  if (inSomeGroup(lacksFirstContent)) return 'model-call';
  return inSomeGroup((request) => request.metric(scope).ms === null) ? 'model-reply' : 'end';
}

function isClearlyQuicker(one: PercentileEstimate, other: PercentileEstimate): boolean {
  const difference = percentileDifference(one, other);
  // A figure that falls on a failure has no difference, but its interval may still lie wholly above.
  return difference !== null && (difference[0] > 0 || one.intervalMs![1] < other.intervalMs![0]);
}

/** `requests` are in time order. */
export function rankGroups(requests: Requests, key: string, percentile = 95): Ranking {
  const scope = headlineScope(requests);
  const isTurn = onAnswerRoutes(requests);
  const groups = groupBy(requests, key).map(({ value, requests: members }) => {
    const counted = members.filter((one) => (hasFailed(one) ? isTurn(one) && !wasCutOff(one) : hasScope(one, scope)));
    return { value, requests: members, counted, answered: counted.filter((one) => !hasFailed(one)) };
  });
  const upTo = lastSharedMark(
    groups.map(({ answered }) => answered),
    scope,
  );
  const waitMs = (request: RequestRecord) => {
    if (hasFailed(request)) return Infinity;
    if (upTo === 'end') return lowerMs(request.metric(scope))!;
    return sum(request.ledger(scope).map((segment) => (LEFT_OUT[upTo](segment) ? 0 : segment.ms)));
  };
  const figures = groups.map(({ counted }) =>
    counted.length > 0 ? percentileOf(counted, Float64Array.from(counted, waitMs), percentile, RANK_CONFIDENCE) : null,
  );
  const rankOf = (figure: PercentileEstimate) =>
    1 + figures.filter((other) => other && isClearlyQuicker(other, figure)).length;
  const ranked = groups.map(({ value, requests: members, counted, answered }, at): RankedGroup => {
    const figure = figures[at]!;
    return {
      value,
      requests: members,
      rank: figure && rankOf(figure),
      failed: counted.length - answered.length,
      figure,
    };
  });
  // A group with too few requests for an interval is behind no one, which does not put it first.
  const placeOf = ({ rank, figure }: RankedGroup) => (figure?.intervalMs ? rank! : ranked.length + 1);
  const msOf = ({ figure }: RankedGroup) => Math.min(figure?.ms ?? Infinity, Number.MAX_VALUE);
  return { scope, percentile, upTo, groups: ranked.sort((a, b) => placeOf(a) - placeOf(b) || msOf(a) - msOf(b)) };
}
