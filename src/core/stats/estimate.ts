/** Where no first token is recorded: a call's duration is its time to first content, plus so much for each token. */
import type { RequestRecord } from '../model/request';
import { lacksFirstContent } from './cohorts';
import { intervalAround, type Interval } from './distributions';
import { fitIntercept } from './regression';

/** The mean of t4 − t3 over a set. It is never a `Measure`, and enters no measured figure. */
export interface FirstTokenEstimate {
  readonly ms: number;
  /** 95%. */
  readonly intervalMs: Interval;
  readonly perTokenMs: number;
  readonly n: number;
}

const MIN_CALLS = 12;
/** Half the interval may be this share of the estimate at most. */
const MAX_UNCERTAINTY = 0.4;

const isUsable = (request: RequestRecord) =>
  lacksFirstContent(request) &&
  request.status === 'ok' &&
  Boolean(request.call?.outputTokens) &&
  request.call?.durationMs != null &&
  request.call.streamed !== false;

/** From the calls that have no first-content signal. Null where they are too few, or the interval too wide to use. */
export function estimateFirstToken(requests: readonly RequestRecord[]): FirstTokenEstimate | null {
  const calls = requests.filter(isUsable);
  if (calls.length < MIN_CALLS) return null;
  const fit = fitIntercept(
    calls.map((request) => request.call!.outputTokens! - (request.call!.reasoningTokens ?? 0) - 1),
    calls.map((request) => request.call!.durationMs!),
  );
  if (!fit || fit.slope <= 0) return null;
  const ms = fit.intercept;
  const intervalMs = intervalAround({ ms, standardError: fit.interceptError, degreesOfFreedom: calls.length - 2 }, 95);
  return intervalMs[1] - ms < MAX_UNCERTAINTY * ms ? { ms, intervalMs, perTokenMs: fit.slope, n: calls.length } : null;
}
