import type { EngineFacts } from '../facts';
import type { Usage } from '../usage';

/**
 * What one event of a stream holds. The last two are for shapes that no reader knows: an event with or without text,
 * which may or may not be the answer's.
 */
export const EVENT_CLASSES = ['text', 'reasoning', 'tool', 'meta', 'end', 'error', 'some-text', 'other'] as const;
export type EventClass = (typeof EVENT_CLASSES)[number];

/** What an event says about the whole reply. A later event overrides an earlier one. */
export interface ReplyFacts extends Usage, Partial<EngineFacts> {
  model?: string;
  responseId?: string;
  /** On the engine's clock. */
  sentEpochMs?: number;
}

export interface ReadEvent extends ReplyFacts {
  class: EventClass;
}

/** One provider's stream. Returns undefined for an event that is not its own. */
export type StreamShape = (event: unknown) => ReadEvent | undefined;
