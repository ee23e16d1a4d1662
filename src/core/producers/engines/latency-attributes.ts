/** vLLM's `gen_ai.latency.*` attributes, in seconds, which other engines have copied with other meanings. */
import type { Span } from '../../store/types';
import type { EngineFacts, SpanFacts } from '../facts';
import { amountAt, secondsToMs } from '../values';

export const latencyMs = (span: Span, name: string): number | undefined =>
  secondsToMs(amountAt(span, `gen_ai.latency.${name}`));

export function markAsEngine(facts: SpanFacts, engine: EngineFacts): void {
  facts.role = 'engine';
  facts.step = facts.signals = undefined;
  facts.engine = engine;
}

/** For engines whose prefill, where they report it, leaves out the queue. */
export function readLatencyAttributes(span: Span, facts: SpanFacts): void {
  const firstTokenMs = latencyMs(span, 'time_to_first_token');
  const wholeMs = latencyMs(span, 'e2e');
  const afterFirstMs = wholeMs !== undefined && firstTokenMs !== undefined ? wholeMs - firstTokenMs : undefined;
  markAsEngine(facts, {
    firstTokenMs,
    queueMs: latencyMs(span, 'time_in_queue'),
    prefillMs: latencyMs(span, 'time_in_model_prefill'),
    decodeMs: latencyMs(span, 'time_in_model_decode') ?? afterFirstMs,
    evidence: 'gen_ai.latency.*',
  });
}
