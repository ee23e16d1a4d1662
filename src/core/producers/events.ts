/** Span events as signs of the first content. */
import type { Span, SpanEvent } from '../store/types';
import { addSignal, type SpanFacts } from './facts';

/** A stream may open with this many chunks that hold no content: a filter result, a role, an empty delta. */
const MOST_EMPTY_CHUNKS = 3;

/**
 * Reads one event for each chunk. SDKs keep 128 events and drop the oldest, and the first survivor is then from the
 * middle of the stream. `hasContent` is for producers whose events hold the chunk.
 */
export function readChunkEvents(
  span: Span,
  facts: SpanFacts,
  events: readonly SpanEvent[],
  options: { evidence: string; lost?: number; hasContent?: (event: SpanEvent) => boolean },
): void {
  const { evidence, hasContent, lost = span.droppedEvents ?? 0 } = options;
  const offsetsMs = (hasContent ? events.filter(hasContent) : events).map((event) => event.timeMs - span.startMs);
  if (events.length > 1) facts.streamed = true;
  if (lost === 0 && offsetsMs.length === 0) {
    addSignal(facts, 'chunk', events[0] && events[0].timeMs - span.startMs, evidence);
  } else if (lost === 0) {
    addSignal(facts, hasContent ? 'content' : 'chunk', offsetsMs[0], evidence);
  } else if (hasContent || (lost >= MOST_EMPTY_CHUNKS && !facts.reasoningTokens)) {
    addSignal(facts, 'after-content', offsetsMs[0], evidence);
  }
  if (offsetsMs.length > 1)
    facts.chunks = { offsetsMs, contentOnly: Boolean(hasContent) && lost === 0, evidence, isPartial: lost > 0 };
}
