/** Triton Inference Server. Its queue starts on one span and ends on another, and it knows nothing of tokens. */
import type { Producer } from '../producer';
import { textAt } from '../values';
import { markAsEngine } from './latency-attributes';

export const triton: Producer = {
  id: 'triton',
  title: 'Triton Inference Server',
  recognises: (shape) => shape.scope.name === 'triton-server' || shape.resource.service === 'triton-inference-server',
  read(span, facts) {
    facts.model = textAt(span, 'triton.model_name');
    facts.queueStartMs = span.eventMs('QUEUE_START');
    facts.computeStartMs = span.eventMs('COMPUTE_START');
    if (span.name !== 'InferRequest') return;
    markAsEngine(facts, { evidence: 'QUEUE_START, COMPUTE_START' });
    facts.servesAnyModel = true;
  },
};
