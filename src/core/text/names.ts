/** What people call the scopes, metrics, slices and ledger parts. Each is a template for `message`. */
import type { MetricKey, Milestone, Part, SliceKey } from '../model/request';
import { translatable } from './message';

export const METRIC_NAMES: Record<MetricKey, { name: string; formula: string }> = {
  perceived: { name: translatable('Perceived'), formula: translatable('key press → paint') },
  client: { name: translatable('Client'), formula: translatable('sent → first content') },
  application: { name: translatable('Application'), formula: 't5 − t0' },
  modelCall: { name: translatable('Model call'), formula: 't4 − t3' },
  engine: { name: translatable('Engine'), formula: translatable('arrival → first token') },
  total: { name: translatable('Whole request'), formula: translatable('start → end') },
  beforeModelCall: { name: translatable('Before the model call'), formula: 't3 − t0' },
  retrieval: { name: translatable('Retrieval'), formula: translatable('t2 − t1, without embedding and reranking') },
  contextAssembly: { name: translatable('Context assembly'), formula: 't3 − t2' },
  forwarding: { name: translatable('Forwarding'), formula: 't5 − t4' },
  firstOutput: { name: translatable('First output'), formula: translatable('start → first reasoning or text') },
  timePerOutputToken: {
    name: translatable('Time per output token'),
    formula: translatable('(last content − first content) ÷ (output tokens − 1)'),
  },
  interChunk: { name: translatable('Gap between chunks'), formula: translatable('mean gap; a chunk is not a token') },
  longestStall: { name: translatable('Longest stall'), formula: translatable('largest gap between chunks') },
  finalAnswer: { name: translatable('Final answer'), formula: translatable('start → first content of the last call') },
};

export const MILESTONE_NAMES: Record<Milestone, string> = {
  'first-content': translatable('First content'),
  'final-answer': translatable('Final answer'),
};

export const SLICE_NAMES: Record<SliceKey, string> = {
  T1: translatable('Pre-flight'),
  T2: translatable('Connection'),
  T3: translatable('Gateway and app'),
  T4: translatable('Model'),
  T5: translatable('Way back'),
  T6: translatable('Render'),
};

export const PART_NAMES: Record<Part, string> = {
  'client-preflight': translatable('client pre-flight'),
  'connection-setup': translatable('connection set-up'),
  'gateway-queue': translatable('gateway queue'),
  'queue-wait': translatable('wait in the job queue'),
  'app-step': translatable('application step'),
  'prior-model-call': translatable('earlier model call'),
  'uninstrumented-gap': translatable('time that no span covers'),
  retries: translatable('retries and back-off'),
  'engine-queue': translatable('engine queue'),
  prefill: translatable('prefill'),
  'model-call': translatable('model call (provider network, queue and prefill together)'),
  'stream-buffering': translatable('holding the first chunk'),
  network: translatable('network, there and back'),
  'server-wait': translatable('waiting for the server'),
  'client-render': translatable('rendering'),
};
