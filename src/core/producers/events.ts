/** Span events as signs of the first content. */
import type { Span, SpanEvent } from '../store/types';
import { addSignal, type SpanFacts } from './facts';

/** A stream may open with this many chunks that hold no content: a filter result, a role, an empty delta. */
const MOST_EMPTY_CHUNKS = 3;

/** The SDKs' default. They keep the last ones, and MLflow, Jaeger and ClickHouse lose the count of those dropped. */
const SDK_EVENT_LIMIT = 128;

/** How many of the span's first events are gone, or null where some may be and nothing says how many. */
function lostEventsOf(span: Span): number | null {
  if (span.droppedEvents !== null) return span.droppedEvents;
  return span.events().filter(({ isLog }) => !isLog).length === SDK_EVENT_LIMIT ? null : 0;
}

/**
 * Reads one event for each chunk. Where the first were lost, the first survivor is from the middle of the stream.
 * `hasContent` is for producers whose events hold the chunk, and `lost` for those that number them.
 */
export function readChunkEvents(
  span: Span,
  facts: SpanFacts,
  events: readonly SpanEvent[],
  options: { evidence: string; lost?: number; hasContent?: (event: SpanEvent) => boolean },
): void {
  const { evidence, hasContent, lost = lostEventsOf(span) } = options;
  const offsetsMs = (hasContent ? events.filter(hasContent) : events).map((event) => event.timeMs - span.startMs);
  if (events.length > 1) facts.streamed = true;
  if (lost === 0 && offsetsMs.length === 0) {
    addSignal(facts, 'chunk', events[0] && events[0].timeMs - span.startMs, evidence);
  } else if (lost === 0) {
    addSignal(facts, hasContent ? 'content' : 'chunk', offsetsMs[0], evidence);
  } else if (hasContent) {
    addSignal(facts, 'after-content', offsetsMs[0], evidence);
  } else if (!facts.reasoningTokens && (lost === null || lost >= MOST_EMPTY_CHUNKS)) {
    addSignal(facts, 'after-content', offsetsMs[lost === null ? MOST_EMPTY_CHUNKS : 0], evidence);
  }
  if (offsetsMs.length > 1)
    facts.chunks = { offsetsMs, contentOnly: Boolean(hasContent) && lost === 0, evidence, isPartial: lost !== 0 };
}

/** When an event that a team calls its first content or chunk came. One that repeats may have lost its first. */
export function readFirstEvent(span: Span, facts: SpanFacts, name: string, kind: 'content' | 'chunk'): void {
  const atMs = span.eventMs(name);
  if (atMs === undefined) return;
  const isSurvivor = lostEventsOf(span) !== 0 && span.events().filter((event) => event.name === name).length > 1;
  if (!isSurvivor) addSignal(facts, kind, atMs, name);
  else if (kind === 'content') addSignal(facts, 'after-content', atMs, name);
}
