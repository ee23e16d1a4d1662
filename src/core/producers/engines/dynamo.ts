/** NVIDIA Dynamo. Its attributes have no namespace, and `ttft_ms` alone does not identify it. */
import { addRequestId } from '../facts';
import type { Producer } from '../producer';
import { amountAt, textAt } from '../values';
import { markAsEngine } from './latency-attributes';

export const dynamo: Producer = {
  id: 'dynamo',
  title: 'NVIDIA Dynamo',
  recognises: (shape) =>
    shape.has('ttft_ms') &&
    (/dynamo/i.test(shape.resource.service ?? '') ||
      shape.has('avg_itl_ms', 'prefill_worker_id', 'decode_worker_id', 'disagg_role')),
  read(span, facts) {
    facts.model = textAt(span, 'model');
    facts.inputTokens = amountAt(span, 'input_tokens');
    facts.outputTokens = amountAt(span, 'output_tokens');
    addRequestId(facts, textAt(span, 'x_request_id'));
    const gapMs = amountAt(span, 'avg_itl_ms');
    const decodeMs = gapMs !== undefined && facts.outputTokens ? gapMs * (facts.outputTokens - 1) : undefined;
    markAsEngine(facts, { firstTokenMs: amountAt(span, 'ttft_ms'), decodeMs, evidence: 'ttft_ms' });
  },
};
