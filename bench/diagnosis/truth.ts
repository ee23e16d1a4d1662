/** For each fault of the simulator, the hypothesis that a right diagnosis puts first. */
import type { FaultName } from '../../src/core/simulate';

export type Reach = 'cohort' | 'window' | 'scattered' | 'everyone' | 'recurring';

export interface Truth {
  readonly cause: string;
  /** With the application's spans alone. Null where they cannot show it; `cause` if left out. */
  readonly appCause?: string | null;
  /** Part of the step's label. */
  readonly subject?: string;
  readonly isStreaming?: boolean;
  readonly reaches: readonly Reach[];
}

const ANY: Reach[] = ['cohort', 'window', 'scattered', 'everyone'];
/** Where the fault is told by comparing requests with and without it. */
const SOME: Reach[] = ['cohort', 'window', 'scattered'];

const outside = (cause: string): Truth => ({ cause, appCause: null, reaches: ANY });
const step = (subject: string): Truth => ({ cause: 'app-step', subject, reaches: ANY });

export const TRUTHS: Record<FaultName, Truth> = {
  'slow-preflight': outside('client-preflight'),
  'cors-preflight': outside('client-preflight'),
  'browser-queue': outside('client-preflight'),
  'new-connections': outside('connection-setup'),
  'slow-network': outside('network'),
  'slow-render': outside('client-render'),
  'gateway-queue': outside('gateway-queue'),
  'extra-relay': outside('gateway-queue'),
  'proxy-buffering': outside('stream-buffering'),
  'slow-auth': step('authenticate'),
  'slow-embedding': step('embed_query'),
  'slow-retrieval': step('retrieve_documents'),
  'slow-rerank': step('rerank_documents'),
  'slow-context': step('construct_prompt'),
  'slow-tool': step('lookup_order'),
  'query-rewrite': { cause: 'prior-model-call', reaches: ANY },
  'untraced-work': { cause: 'uninstrumented-gap', reaches: ANY },
  'serial-calls': { cause: 'serial-steps', reaches: ANY },
  'rate-limits': { cause: 'retries', reaches: ANY },
  'cold-starts': { cause: 'cold-start', reaches: SOME },
  'cache-misses': { cause: 'cache-miss', reaches: SOME },
  'prefix-cache-misses': { cause: 'cache-miss', reaches: SOME },
  'engine-queue': { cause: 'engine-queue', appCause: 'model-call', reaches: ANY },
  'traffic-surge': { cause: 'engine-queue', appCause: 'load', reaches: ['recurring'] },
  'long-prompts': { cause: 'input-size', reaches: ANY },
  'slow-model': { cause: 'prefill', appCause: 'model-call', reaches: ANY },
  reasoning: { cause: 'model-call', reaches: ANY },
  'app-buffering': { cause: 'stream-buffering', reaches: ANY },
  'not-streamed': { cause: 'model-call', reaches: ANY },
  'decode-stalls': { cause: 'decode-stall', isStreaming: true, reaches: ANY },
  'slow-decode': { cause: 'decode-stall', isStreaming: true, reaches: ['cohort', 'window'] },
};

/** Faults before the model call, which stock instrumentation can show too. */
export const STEP_FAULTS: FaultName[] = [
  'slow-auth',
  'slow-embedding',
  'slow-retrieval',
  'slow-rerank',
  'slow-tool',
  'query-rewrite',
  'untraced-work',
];
