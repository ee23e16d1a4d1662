import type { EngineFacts } from '../facts';
import type { Usage } from '../usage';

/**
 * What one event of a stream holds. The last three are for shapes that no reader knows: text under the names that
 * answers usually have, any other words, or none.
 */
export const EVENT_CLASSES = [
  'text',
  'reasoning',
  'tool',
  'meta',
  'end',
  'error',
  'likely-text',
  'some-text',
  'other',
] as const;
export type EventClass = (typeof EVENT_CLASSES)[number];

/** What an event says about the whole reply. A later event overrides an earlier one. */
export interface ReplyFacts extends Usage, Partial<EngineFacts> {
  model?: string;
  responseId?: string;
  /** On the engine's clock. */
  sentEpochMs?: number;
  /** How long a voice session waits in silence before it takes the user to have finished. */
  silenceMs?: number;
}

export interface ReadEvent extends ReplyFacts {
  class: EventClass;
  /** The text, for the streams in which a model's own mark-up comes with it. It is looked at, and never kept. */
  text?: string;
}

/** One provider's stream. Returns undefined for an event that is not its own. */
export type StreamShape = (event: unknown) => ReadEvent | undefined;
