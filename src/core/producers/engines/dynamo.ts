/** NVIDIA Dynamo. Its attributes have no namespace, and `ttft_ms` alone does not identify it. */
import type { Producer } from '../producer';
import { amountAt, textAt } from '../values';
import { markAsEngine } from './latency-attributes';

export const dynamo: Producer = {
  id: 'dynamo',
  title: 'NVIDIA Dynamo',
  recognises: (span) =>
    span.get('ttft_ms') !== undefined &&
    (/dynamo/i.test(span.resource.service ?? '') ||
      textAt(span, 'avg_itl_ms', 'prefill_worker_id', 'decode_worker_id', 'disagg_role') !== undefined),
  read(span, facts) {
    facts.model = textAt(span, 'model');
    facts.inputTokens = amountAt(span, 'input_tokens');
    facts.outputTokens = amountAt(span, 'output_tokens');
    const requestId = textAt(span, 'x_request_id');
    if (requestId !== undefined) (facts.requestIds ??= []).push(requestId);
    const gapMs = amountAt(span, 'avg_itl_ms');
    const decodeMs = gapMs !== undefined && facts.outputTokens ? gapMs * (facts.outputTokens - 1) : undefined;
    markAsEngine(facts, { firstTokenMs: amountAt(span, 'ttft_ms'), decodeMs, evidence: 'ttft_ms' });
  },
};
