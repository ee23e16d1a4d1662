/** The words for a load generator's load and failures. */
import type { FailureKind, Load } from '../model/load-run';
import { message, translatable, type Text } from './message';

export function loadText({ rate = Infinity, concurrency }: Load): Text {
  const perSecond = String(Number(rate.toPrecision(3)));
  if (rate === Infinity)
    return concurrency ? message('concurrency {concurrency}', { concurrency }) : message('full speed');
  return concurrency
    ? message('{perSecond} req/s (at most {concurrency} at once)', { perSecond, concurrency })
    : message('{perSecond} req/s', { perSecond });
}

/** Short enough for an axis. */
export function loadTick({ rate = Infinity, concurrency }: Load): Text {
  if (rate < Infinity) return `${Number(rate.toPrecision(3))}/s`;
  return concurrency ? message('{concurrency} at once', { concurrency }) : message('full speed');
}

const FAILURE_NAMES: Partial<Record<FailureKind, string>> = {
  timeout: translatable('a timeout'),
  connection: translatable('no connection'),
  'broken-stream': translatable('a broken stream'),
  'short-answer': translatable('too short an answer'),
  other: translatable('another error'),
};

export const failureText = (kind: FailureKind): Text =>
  FAILURE_NAMES[kind] ? message(FAILURE_NAMES[kind]) : `HTTP ${kind}`;
