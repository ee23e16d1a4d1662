/** Holds requests against budgets. A figure known only as a lower bound can break a budget, but never pass it. */
import { matching } from '../filter';
import { onAnswerRoutes } from '../model/answer-routes';
import { bounded, lowerMs, upperMs, type Measure } from '../model/measure';
import type { RequestRecord, Requests } from '../model/request';
import { hasScope, isFirstToken, reachedContent } from '../model/scopes';
import { logPValueOfAtLeast } from '../stats/distributions';
import { designEffect } from '../stats/estimator';
import { byHour, HOUR_MS } from '../stats/hours';
import { column, weightedMean } from '../stats/moments';
import { percentileInterval, percentileOfMeasures } from '../stats/summary';
import { sessionsOf } from '../stats/units';
import { effectiveCount, weightsOf } from '../stats/weights';
import type { Text } from '../text/message';
import type { Limit } from './limits';
import { budgetFigure } from './request-figure';
import { whatWouldDecide } from './undecided';

export type CheckResult = 'met' | 'broken' | 'undecided';

interface Judged {
  readonly requests: number;
  readonly actual: Measure;
  readonly result: CheckResult;
}

export interface Hour extends Judged {
  readonly startEpochMs: number;
}

export interface BudgetResult extends Omit<Limit, 'isOptional'>, Judged {
  /** Requests that failed before they had the figure, or were cancelled without it after the limit had passed. */
  readonly failed: number;
  /** Where the percentile of such traffic lies: see `percentileInterval`. */
  readonly intervalMs: readonly [low: number | null, high: number | null];
  /** What would decide it, where it is undecided. */
  readonly toDecide: Text | null;
  /** Empty in a row that is itself about one hour. */
  readonly hours: readonly Hour[];
}

export interface Check {
  readonly result: CheckResult;
  /** The files that could not be read whole. Budgets that hold without them are not known to hold. */
  readonly unreadFiles: readonly string[];
  /** A budget that holds overall but is clearly broken in some hour is followed by a row for that hour. */
  readonly budgets: readonly BudgetResult[];
}

function resultOf(actual: Measure, limitMs: number): CheckResult {
  if ((lowerMs(actual) ?? 0) > limitMs) return 'broken';
  return (upperMs(actual) ?? Infinity) <= limitMs ? 'met' : 'undecided';
}

function judge({ percentile, limitMs }: Limit, requests: Requests, figures: readonly Measure[]): Judged {
  const actual = percentileOfMeasures(figures, percentile, weightsOf(requests));
  const known = figures.filter(({ basis }) => basis !== 'unknown');
  return { requests: known.length, actual, result: resultOf(actual, limitMs) };
}

const figuresOf = (requests: Requests, { metric }: Limit) => requests.map((request) => budgetFigure(request, metric));

const HOUR_FALSE_ALARMS = 0.01;
/** Drawing from a very large urn is as good as drawing at a fixed rate. */
const URN = 1e7;

/** An hour has few requests, and some hour of many is always unlucky. It must break the budget by more than chance. */
function isClearlyBroken(
  { metric, percentile, limitMs }: Limit,
  hour: Requests,
  all: Requests,
  hours: number,
): boolean {
  const overIn = (requests: Requests) =>
    column(requests.length, (at) => Number((lowerMs(budgetFigure(requests[at]!, metric)) ?? 0) > limitMs));
  const [weights, sessions, inHour] = [weightsOf(hour), sessionsOf(all), new Set(hour)];
  // One slow conversation is one piece of bad luck, however many turns it has.
  const effect = sessions
    ? designEffect(
        [sessions],
        overIn(all),
        Uint8Array.from(all, (one) => Number(inHour.has(one))),
      )
    : 1;
  const count = Math.round(effectiveCount(weights) / effect);
  const over = Math.round(count * weightedMean(overIn(hour), weights));
  const allowed = Math.max(count, Math.round(URN * (1 - percentile / 100)));
  return logPValueOfAtLeast(over, count, allowed, URN) < Math.log(HOUR_FALSE_ALARMS / hours);
}

/** The requests that a budget's figure rests on: the model requests, if there are any. */
function countedAmong(members: Requests, wantsAnswer: boolean): Requests {
  return members.some(({ llm }) => llm)
    ? members.filter((one) => one.llm && hasScope(one, one.scope) && reachedContent(one))
    : members.filter((one) => one.metric(one.scope).basis !== 'unknown' && !(wantsAnswer && one.status === 'error'));
}

/** Where no request calls a model, total duration stands in for the wait. It says nothing of a model call's own. */
const withoutModel = (limit: Limit): Limit =>
  isFirstToken(limit.metric) && limit.metric !== 'modelCall' && limit.metric !== 'engine'
    ? { ...limit, metric: 'total' }
    : limit;

function hourRow(limit: Limit, { startEpochMs, ...judged }: Hour, requests: Requests): BudgetResult {
  const from = { key: 'time', op: '>=', value: new Date(startEpochMs).toISOString() } as const;
  const until = { key: 'time', op: '<', value: new Date(startEpochMs + HOUR_MS).toISOString() } as const;
  return {
    ...limit,
    where: [...limit.where, from, until],
    ...judged,
    intervalMs: percentileInterval(requests, figuresOf(requests, limit), limit.percentile),
    failed: 0,
    toDecide: null,
    hours: [],
  };
}

function checkOne(
  asked: Limit,
  turns: Requests,
  { hasModel, hourly }: { hasModel: boolean; hourly: boolean },
): BudgetResult[] {
  // A request that failed has not met a first-token limit, whatever stands in for the first token.
  const wantsAnswer = isFirstToken(asked.metric);
  const { isOptional, ...limit } = hasModel ? asked : withoutModel(asked);
  const members = matching(turns, limit.where);
  const counted = countedAmong(members, wantsAnswer);
  const figures = figuresOf(counted, limit);
  const isCounted = new Set(counted);
  const overall = judge(limit, counted, figures);
  if (isOptional && overall.requests === 0) return [];

  // A request that failed never got its first token, and one without the figure may have got it late.
  const gaveUpLate = (request: RequestRecord) =>
    request.status === 'cancelled' &&
    (request.loadTest?.firstTokenMs ?? lowerMs(request.metric('total')) ?? 0) > limit.limitMs;
  const failed = members.filter((one) => !isCounted.has(one) && (one.status === 'error' || gaveUpLate(one)));
  const unseen = wantsAnswer ? [...failed, ...counted.filter((_, at) => figures[at]!.basis === 'unknown')] : [];
  const atWorst = judge(limit, [...counted, ...unseen], [...figures, ...unseen.map(() => bounded(0, null))]);
  const result = overall.result === 'met' ? atWorst.result : overall.result;
  const toDecide = result === 'undecided' ? whatWouldDecide(limit, overall, counted, unseen.length) : null;

  const hours = byHour(counted).map(({ startEpochMs, requests }) => ({
    requests,
    judged: { startEpochMs, ...judge(limit, requests, figuresOf(requests, limit)) },
  }));
  const row: BudgetResult = {
    ...limit,
    ...overall,
    intervalMs: percentileInterval(counted, figures, limit.percentile),
    result,
    failed: failed.length,
    toDecide,
    hours: hours.map(({ judged }) => judged),
  };
  if (!hourly || result === 'broken') return [row];
  const badHours = hours.filter(
    ({ requests, judged }) => judged.result === 'broken' && isClearlyBroken(limit, requests, counted, hours.length),
  );
  return [row, ...badHours.map(({ requests, judged }) => hourRow(limit, judged, requests))];
}

interface CheckOptions {
  readonly hourly?: boolean;
  readonly unreadFiles?: readonly string[];
}

export function checkBudgets(
  requests: Requests,
  limits: readonly Limit[],
  { hourly = true, unreadFiles = [] }: CheckOptions = {},
): Check {
  const hasModel = requests.length === 0 || requests.some(({ llm }) => llm);
  const answers = requests.filter(onAnswerRoutes(requests));
  const budgets = limits.flatMap((limit) => {
    const isForAnswers = limit.metric !== 'total' || !limit.where.some(({ op }) => op === '=');
    return checkOne(limit, isForAnswers ? answers : requests, { hasModel, hourly });
  });
  const has = (wanted: CheckResult) => budgets.some(({ result }) => result === wanted);
  if (has('broken')) return { result: 'broken', unreadFiles, budgets };
  const isOpen = has('undecided') || budgets.length === 0 || unreadFiles.length > 0;
  return { result: isOpen ? 'undecided' : 'met', unreadFiles, budgets };
}
