/** Requests that the figures leave out or that went wrong: failing fast must not look like being fast. */
import type { Maybe } from '../lists';
import { onAnswerRoutes } from '../model/answer-routes';
import { isLoadTest } from '../model/load-test';
import type { RequestRecord, Requests } from '../model/request';
import { median } from '../stats/percentile';
import { phrase } from '../text/phrase';
import { about } from './finding';
import type { Sample } from './sample';
import type { Finding } from './types';

export function leftOutFacts(sample: Sample, all: Requests): Maybe<Finding>[] {
  if (all.length === sample.requests.length && all.every((request) => request.status === 'ok')) return [];
  if (isLoadTest(all)) return [];
  const isOnRoute = onAnswerRoutes(all);
  const isTurn = (request: RequestRecord) => request.llm || (request.status !== 'ok' && isOnRoute(request));
  const turns = sample.scope === 'total' ? all : all.filter(isTurn);
  const counted = new Set(sample.requests);
  const failed = turns.filter((request) => request.status !== 'ok');
  const gaveUp = failed.filter((request) => request.status === 'cancelled' && !counted.has(request));
  const gaveUpMs = gaveUp.flatMap((request) => request.metric('total').ms ?? []);
  const unlike = turns.filter((request) => request.status === 'ok' && !counted.has(request));
  const cached =
    sample.scope === 'total' ? [] : all.filter((request) => !request.llm && request.labels.cache === 'hit');
  const total = turns.length;
  return [
    failed.length > 0 &&
      about(
        failed,
        phrase('failed', 'Failed or cancelled: {count} of {total} requests.', { count: failed.length, total }),
      ),
    gaveUpMs.length > 0 &&
      about(
        gaveUp,
        phrase(
          'cancelled',
          'Cancelled with no first content recorded, and so not timed: {count}, typically after {ms}.',
          {
            count: gaveUp.length,
            ms: median(gaveUpMs),
          },
        ),
      ),
    unlike.length > 0 &&
      about(
        unlike,
        phrase('left-out', 'Left out because they record other marks than the rest: {count} of {total} requests.', {
          count: unlike.length,
          total,
        }),
      ),
    cached.length > 0 &&
      about(
        cached,
        phrase('cached', 'Answered from a cache with no model call, and so not counted: {count}.', {
          count: cached.length,
        }),
      ),
  ];
}
