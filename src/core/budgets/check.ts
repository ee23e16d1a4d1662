/** Holds requests against budgets. A figure known only as a lower bound can break a budget, but never pass it. */
import type { Config } from '../config/schema';
import { matching } from '../filter';
import { onAnswerRoutes } from '../model/answer-routes';
import { bounded, lowerMs, upperMs, type Measure } from '../model/measure';
import { FIRST_TOKEN_SCOPES, type FirstTokenScope, type MetricKey, type RequestRecord } from '../model/request';
import { hasScope, isFirstToken, reachedContent } from '../model/scopes';
import { logPValueOfAtLeast } from '../stats/distributions';
import { designEffect } from '../stats/estimator';
import { byHour, HOUR_MS } from '../stats/hours';
import { column, weightedMean } from '../stats/moments';
import { percentileInterval, percentileOfMeasures } from '../stats/summary';
import { sessionsOf } from '../stats/units';
import { effectiveCount, weightsOf } from '../stats/weights';
import { translatable, type Text } from '../text/message';
import { budgetsByRoute, type Limit } from './limits';
import { whatWouldDecide } from './undecided';

type Requests = readonly RequestRecord[];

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

/** The least that the wait at this scope can have been: a narrower scope's figure is a lower bound for it. */
export function leastWaitMs(request: RequestRecord, scope: FirstTokenScope): number | null {
  for (let i = FIRST_TOKEN_SCOPES.indexOf(scope); i < FIRST_TOKEN_SCOPES.length; i++) {
    const ms = lowerMs(request.metric(FIRST_TOKEN_SCOPES[i]!));
    if (ms !== null) return ms;
  }
  return null;
}

/** The requests that certainly waited longer than their route's limit. Others may have too. */
export function overBudget(config: Config, requests: readonly RequestRecord[]): RequestRecord[] {
  const budgetOf = budgetsByRoute(config);
  return requests.filter((request) => {
    const budget = budgetOf(request);
    return budget !== null && (leastWaitMs(request, budget.metric) ?? 0) > budget.limitMs;
  });
}

const NARROWER = translatable('Only a narrower scope is recorded, which is a lower bound for this one.');

/** The request's figure for a budget. It lies between those of the narrower scopes and those of the wider. */
export function budgetFigure(request: RequestRecord, metric: MetricKey): Measure {
  const own = request.metric(metric);
  const scope = FIRST_TOKEN_SCOPES.find((name) => name === metric);
  if (own.basis !== 'unknown' || !scope || !request.llm) return own;
  const wider = FIRST_TOKEN_SCOPES.slice(0, FIRST_TOKEN_SCOPES.indexOf(scope)).map((name) =>
    upperMs(request.metric(name)),
  );
  const [leastMs, mostMs] = [leastWaitMs(request, scope), wider.findLast((ms) => ms !== null) ?? null];
  if (leastMs === null && mostMs === null) return own;
  return bounded(
    leastMs ?? 0,
    mostMs,
    request.metric(request.scope).evidence,
    mostMs === null ? NARROWER : own.missing,
  );
}

function judge({ percentile, limitMs }: Limit, requests: Requests, figures: readonly Measure[]): Judged {
  const actual = percentileOfMeasures(figures, percentile, weightsOf(requests));
  const result =
    (lowerMs(actual) ?? 0) > limitMs ? 'broken' : (upperMs(actual) ?? Infinity) <= limitMs ? 'met' : 'undecided';
  return { requests: figures.filter(({ basis }) => basis !== 'unknown').length, actual, result };
}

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
  const figuresOf = (requests: Requests) => requests.map((request) => budgetFigure(request, limit.metric));
  const [figures, isCounted] = [figuresOf(counted), new Set(counted)];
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
    startEpochMs,
    requests,
    figures: figuresOf(requests),
  }));
  const judged = hours.map((hour) => ({
    startEpochMs: hour.startEpochMs,
    ...judge(limit, hour.requests, hour.figures),
  }));
  const badHours = judged.filter(
    (hour, at) =>
      hourly &&
      result !== 'broken' &&
      hour.result === 'broken' &&
      isClearlyBroken(limit, hours[at]!.requests, counted, hours.length),
  );
  const rowOf = ({ startEpochMs, ...hour }: Hour): BudgetResult => {
    const from = { key: 'time', op: '>=', value: new Date(startEpochMs).toISOString() } as const;
    const until = { key: 'time', op: '<', value: new Date(startEpochMs + HOUR_MS).toISOString() } as const;
    const own = hours.find((one) => one.startEpochMs === startEpochMs)!;
    const intervalMs = percentileInterval(own.requests, own.figures, limit.percentile);
    return {
      ...limit,
      where: [...limit.where, from, until],
      ...hour,
      intervalMs,
      failed: 0,
      toDecide: null,
      hours: [],
    };
  };
  const intervalMs = percentileInterval(counted, figures, limit.percentile);
  return [
    { ...limit, ...overall, intervalMs, result, failed: failed.length, toDecide, hours: judged },
    ...badHours.map(rowOf),
  ];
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
  const isOpen = has('undecided') || budgets.length === 0 || unreadFiles.length > 0;
  return { result: has('broken') ? 'broken' : isOpen ? 'undecided' : 'met', unreadFiles, budgets };
}
