/** Whether a first-token budget holds at one load. Beyond `check`, it must hold or break by more than chance. */
import { neverAnswered, wasCutOff } from '../model/load-test';
import { lowerMs, upperMs } from '../model/measure';
import type { FirstTokenScope, RequestRecord, Requests } from '../model/request';
import { percentileOf } from '../stats/estimator';
import { weightedPercentiles } from '../stats/percentile';
import { PERCENTILE_CONFIDENCE } from '../stats/summary';
import { weightsOf } from '../stats/weights';
import type { CheckResult } from './check';
import type { Budget } from './limits';
import { budgetFigure } from './request-figure';

/** The least and the most that it waited. One that got no answer waited for ever. */
function waitOf(request: RequestRecord, metric: FirstTokenScope): readonly [leastMs: number, mostMs: number] {
  if (request.status === 'error' || neverAnswered(request)) return [Infinity, Infinity];
  if (wasCutOff(request)) return [request.loadTest!.firstTokenMs!, request.loadTest!.firstTokenMs!];
  if (request.status === 'cancelled') return [lowerMs(request.metric('total')) ?? 0, Infinity];
  const figure = budgetFigure(request, metric);
  return [lowerMs(figure) ?? 0, upperMs(figure) ?? Infinity];
}

/** With failures as the latest of all, so Infinity where a percentile falls on one. */
export const percentilesWithFailures = (requests: Requests, percents: readonly number[]): number[] =>
  weightedPercentiles(
    Float64Array.from(requests, (request) => waitOf(request, 'client')[0]),
    weightsOf(requests),
    percents,
  );

/** With fewer requests, even the slowest of them may lie below the percentile. */
export const fewestToHold = (percentile: number): number =>
  Math.ceil(Math.log((1 - PERCENTILE_CONFIDENCE / 100) / 2) / Math.log(Math.min(percentile, 99.99) / 100));

export interface Holding {
  readonly result: CheckResult;
  /** Why it is undecided. */
  readonly doubt: 'few-requests' | 'too-close' | 'not-recorded' | null;
}

export function holdingOf(all: Requests, { metric, percentile, limitMs }: Budget): Holding {
  // One that was stopped before the limit had passed says nothing either way.
  const requests = all.filter(
    (request) => request.status !== 'cancelled' || wasCutOff(request) || waitOf(request, metric)[0] > limitMs,
  );
  if (requests.length === 0) return { result: 'undecided', doubt: 'few-requests' };
  const waits = requests.map((request) => waitOf(request, metric));
  // With no request over the limit, nothing shows how such requests would bunch, so each counts as a trial of its own.
  if (requests.length >= fewestToHold(percentile) && waits.every(([, mostMs]) => mostMs <= limitMs))
    return { result: 'met', doubt: null };
  const estimate = (end: 0 | 1) =>
    percentileOf(
      requests,
      Float64Array.from(waits, (wait) => wait[end]),
      percentile,
      PERCENTILE_CONFIDENCE,
    );
  const [least, most] = [estimate(0), estimate(1)];
  if (least.intervalMs && least.intervalMs[0] > limitMs) return { result: 'broken', doubt: null };
  if (!most.mayBeHigher && most.intervalMs![1] <= limitMs) return { result: 'met', doubt: null };
  if (least.ms <= limitMs && most.ms > limitMs) return { result: 'undecided', doubt: 'not-recorded' };
  return { result: 'undecided', doubt: most.mayBeHigher ? 'few-requests' : 'too-close' };
}
