import { lowerMs } from '../../../model/measure';
import type { Part, RequestRecord } from '../../../model/request';
import { column } from '../../../stats/moments';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { missingHop, unbufferingAdvice } from '../parts/stream-buffering';
import type { CauseRule } from '../rule';

/** The ledger already names what held the content in these. */
const EXPLAINED_PARTS: readonly Part[] = ['stream-buffering', 'app-step', 'queue-wait', 'prior-model-call'];
const MIN_GENERATION_MS = 100;
const MIN_CHUNKS = 8;
/** No model writes this fast. */
const BURST_GAP_MS = 0.5;

/**
 * How long a reply that came in a burst was held: the time that the model took to write it, or Infinity where only
 * the burst is seen. 0 for a reply that flowed.
 */
function heldMs(request: RequestRecord): number {
  const { call, chunks, signal, scope } = request;
  if (signal === 'not-streamed') return 0;
  const offsets = chunks[0]?.seenAt === 'model-call' ? undefined : chunks[0]?.offsetsMs;
  const generationMs = (call?.durationMs ?? NaN) - (request.metric('modelCall').ms ?? NaN);
  const firstMs = request.metric(scope).ms ?? request.metric('client').ms ?? NaN;
  const deliveryMs = offsets ? offsets[offsets.length - 1]! : (lowerMs(request.metric('total')) ?? NaN) - firstMs;
  if (generationMs > MIN_GENERATION_MS)
    return deliveryMs < generationMs / 4 ? generationMs - Math.max(0, deliveryMs) : 0;
  return offsets && offsets.length >= MIN_CHUNKS && deliveryMs < BURST_GAP_MS * offsets.length ? Infinity : 0;
}

/** A proxy that collects the stream shows as time on the way back, followed by every chunk at once. */
export const proxyBuffering: CauseRule = {
  cause: 'stream-buffering',
  explain(input) {
    const { sample, suspect, ms } = input;
    if (!suspect.slices.includes('T5') || EXPLAINED_PARTS.includes(suspect.part)) return null;
    const held = sample.once('heldMs', () => sample.column(heldMs));
    const bursts = sample.where((row) => held[row]! > 0);
    if (bursts.length === 0) return null;
    const counts = { count: bursts.length, total: held.length };
    return {
      ms: column(ms.length, (row) => Math.min(ms[row]!, held[row]!)),
      title: message('Something on the way back buffers the stream'),
      relation: phrase('buffering.burst', 'The first content comes late, and then the whole answer at once.'),
      evidenceFor: [
        about(bursts, phrase('buffering.count', 'Delivered in a burst: {count} of {total} replies.', counts)),
      ],
      evidenceAgainst: [
        held.includes(Infinity) &&
          phrase('buffering.unsized', "The model's own timing is not recorded, so the figure is an upper limit."),
      ],
      missing: missingHop(input),
      ...unbufferingAdvice(),
    };
  },
};
