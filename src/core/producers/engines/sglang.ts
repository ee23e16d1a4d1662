/** SGLang: a request span, a span for each thread, and stage spans, which repeat for each rank. */
import type { SpanShape } from '../../store/types';
import type { Producer } from '../producer';
import { latencyMs, markAsEngine } from './latency-attributes';

export const isSglang = (shape: SpanShape): boolean =>
  shape.scope.name.startsWith('sglang') ||
  (shape.has('rid') && shape.has('module')) ||
  /^prefill_(waiting|forward)$/.test(shape.name);

export const sglang: Producer = {
  id: 'sglang',
  title: 'SGLang',
  recognises: isSglang,
  read(span, facts) {
    const firstTokenMs = latencyMs(span, 'time_to_first_token');
    if (span.name === 'prefill_waiting') facts.role = 'engine-queue-stage';
    else if (span.name === 'prefill_forward') facts.role = 'prefill-stage';
    else if (/(^| )Req /.test(span.name) || firstTokenMs !== undefined) {
      // Its `time_in_model_prefill` includes the queue, so the two come from the stage spans or stay unknown.
      const decodeMs = latencyMs(span, 'time_in_model_decode');
      const worker = (['prefill', 'decode'] as const).find((name) => span.name.startsWith(`${name} `));
      markAsEngine(facts, {
        firstTokenMs,
        decodeMs,
        worker,
        evidence: 'gen_ai.latency.*, prefill_waiting, prefill_forward',
      });
      facts.label = span.name.replace(/Req \S+/, 'Req').trim();
    }
  },
};
