import type { ProducerId } from '../model/producer-ids';
import type { Config } from '../config/schema';
import type { Digest, Span, SpanShape } from '../store/types';
import type { SpanFacts } from './facts';

export interface ReadContext {
  readonly config: Config;
  /** The wall-clock time at which the span's trace starts, for producers that write an absolute time. */
  readonly originEpochMs: number | null;
}

/** One source of telemetry: it turns its own names and units into facts. */
export interface Producer {
  readonly id: ProducerId;
  readonly title: string;
  /** Asked once for each shape of span. */
  recognises(shape: SpanShape): boolean;
  /** Asked for each span, where the shape alone leaves it open. */
  confirms?(span: Span): boolean;
  /** Runs after the producers listed before it, and may correct what they wrote. */
  read(span: Span, facts: SpanFacts, context: ReadContext): void;
  /** The long attributes that it needs a few facts from. */
  readonly digests?: Readonly<Record<string, Digest>>;
}
