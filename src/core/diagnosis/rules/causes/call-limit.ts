/** A semaphore around the model call has no span. It shows as calls that start just as another ends, never more than so many at once. */
import { bisectRight, greatest, group } from 'd3-array';
import type { RequestRecord } from '../../../model/request';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import type { Sample } from '../../sample';
import { HOLD_TRAFFIC, type CauseRule } from '../rule';

/** A slot is freed about when the call's span ends, and the next call starts once the process gets to it. */
const HAND_OVER_MS = { early: 2, late: 25 };
const FEWEST_HAND_OVERS = 8;
const LEAST_SHARE = 0.7;

interface Limit {
  readonly calls: number;
  /** Those whose call took the last free slot, just as it was freed. */
  readonly handedOver: ReadonlySet<RequestRecord>;
}

function limitOn(requests: readonly RequestRecord[]): Limit {
  const startOf = ({ call }: RequestRecord) => call!.startEpochMs!;
  const starts = Float64Array.from(requests, startOf).sort();
  const ends = Float64Array.from(requests, (one) => startOf(one) + one.call!.durationMs! - HAND_OVER_MS.early).sort();
  const atStart = requests.map((request) => {
    const ended = bisectRight(ends, startOf(request));
    const followsAnEnd = startOf(request) - ends[ended - 1]! <= HAND_OVER_MS.early + HAND_OVER_MS.late;
    return { request, followsAnEnd, inFlight: bisectRight(starts, startOf(request)) - ended };
  });
  const calls = greatest(atStart, ({ inFlight }) => inFlight)!.inFlight;
  const handedOver = atStart.filter(({ followsAnEnd, inFlight }) => followsAnEnd && inFlight === calls);
  return { calls, handedOver: new Set(handedOver.map(({ request }) => request)) };
}

/** Each instance has its own slots, and its own clock. */
function limitsIn({ requests, labels }: Sample): Limit[] {
  const instances = labels.find(({ topic }) => topic === 'instance')?.codes;
  const timed = requests
    .map((request, row) => ({ request, instance: instances?.[row] }))
    .filter(({ request: { call } }) => call?.startEpochMs != null && call.durationMs !== null);
  return Array.from(group(timed, ({ instance }) => instance).values(), (own) =>
    limitOn(own.map(({ request }) => request)),
  );
}

export const callLimit: CauseRule = {
  explain({ sample, suspect, affected, ms, contrast }) {
    if (!contrast.baseline || !['uninstrumented-gap', 'app-step'].includes(suspect.part)) return null;
    if (affected.length < FEWEST_HAND_OVERS) return null;
    const limits = sample.once('callLimits', () => limitsIn(sample));
    const limitOf = (request: RequestRecord) => limits.find(({ handedOver }) => handedOver.has(request));
    const waited = affected.filter(limitOf);
    if (waited.length < Math.max(FEWEST_HAND_OVERS, LEAST_SHARE * affected.length)) return null;
    const args = { count: waited.length, total: affected.length, calls: limitOf(waited[0]!)!.calls };
    return {
      ms,
      title: message('Requests seem to wait for a free slot for the model call'),
      relation: about(
        waited,
        phrase(
          'call-limit.hand-over',
          'In {count} of {total}, the model call starts just as another ends, and no more than {calls} ever run at once.',
          args,
        ),
      ),
      evidenceAgainst: [
        phrase('call-limit.unseen', 'No span records a limit: it is inferred from when calls start and end.'),
      ],
      experiment: {
        title: message('The same traffic with a higher limit'),
        vary: message(
          'Look for a semaphore or a connection limit of {calls} around the model call, and raise it.',
          args,
        ),
        hold: HOLD_TRAFFIC,
      },
      risk: phrase(
        'risk.call-limit',
        "More calls at once can run into the provider's rate limit, or move the queue there.",
      ),
    };
  },
};
