/** One healthy request to the simulated RAG service, as durations. Faults change it before it is played. */
import type { Sampler } from './sampler';

/** The attributes of the traffic, with the share of each value. None affects a healthy request's wait. */
export const TRAFFIC = {
  'geo.region': { 'us-east': 0.42, 'eu-west': 0.38, 'ap-southeast': 0.2 },
  'device.class': { desktop: 0.5, phone: 0.32, 'low-end-phone': 0.18 },
  'tenant.id': { acme: 0.3, globex: 0.25, initech: 0.2, hooli: 0.15, umbrella: 0.1 },
  'host.name': { 'rag-1': 0.25, 'rag-2': 0.25, 'rag-3': 0.25, 'rag-4': 0.25 },
  'retrieval.index_version': { 'idx-2': 0.75, 'idx-3': 0.25 },
  'gen_ai.request.model': { 'chat-small': 0.7, 'chat-medium': 0.3 },
} as const;

const FIXED = { 'http.route': '/answer', 'service.version': '1.4.0', 'prompt.template_version': 'v11' };

export type AttributeKey = keyof typeof TRAFFIC | keyof typeof FIXED;

export interface AppStep {
  readonly name: string;
  ms: number;
  /** A tool or a model call says so in `gen_ai.operation.name`. */
  readonly operation?: 'execute_tool' | 'chat';
}

export interface Turn {
  readonly attributes: Record<AttributeKey, string>;
  sincePreviousMs: number;
  readonly client: {
    preflightMs: number;
    corsMs: number;
    queueMs: number;
    /** Null on a reused connection. */
    handshake: { dnsMs: number; tcpMs: number; tlsMs: number } | null;
    oneWayMs: number;
    renderMs: number;
    longTaskMs: number;
  };
  readonly gateway: { workMs: number; relayMs: number; buffers: boolean };
  readonly app: {
    coldStartMs: number;
    /** Null where the service has no retrieval cache. */
    cacheHit: boolean | null;
    steps: AppStep[];
    documents: number;
    gapMs: number;
    holdMs: number;
  };
  readonly model: {
    /** The back-off after each attempt that was rate-limited. */
    backOffsMs: number[];
    oneWayMs: number;
    /** Time for which the scheduler passes it over although a slot is free. */
    deferredMs: number;
    basePrefillMs: number;
    prefillMsPerToken: number;
    inputTokens: number;
    cachedTokens: number;
    reasoningMs: number;
    /** Between the answer's chunks, which hold one token each. */
    gapsMs: number[];
    streamed: boolean;
  };
}

export const TOKENS_PER_DOCUMENT = 220;

export const stepOf = (turn: Turn, name: string): AppStep => turn.app.steps.find((step) => step.name === name)!;

function attributesFrom(sampler: Sampler): Turn['attributes'] {
  const drawn = Object.entries(TRAFFIC).map(([key, shares]) => [key, sampler.choose(shares)]);
  return { ...FIXED, ...Object.fromEntries(drawn) };
}

export function healthyTurn(sampler: Sampler, meanGapMs: number, noise: number): Turn {
  const around = (median: number) => sampler.around(median, noise);
  const documents = 4 + Math.floor(sampler.uniform() * 5);
  const handshake = sampler.chance(0.1) ? { dnsMs: around(6), tcpMs: around(18), tlsMs: around(30) } : null;
  const steps = {
    authenticate: 12,
    embed_query: 40,
    retrieve_documents: 110,
    rerank_documents: 70,
    construct_prompt: 8,
  };
  return {
    attributes: attributesFrom(sampler),
    sincePreviousMs: sampler.exponential(meanGapMs),
    client: {
      preflightMs: around(12),
      corsMs: 0,
      queueMs: around(1),
      handshake,
      oneWayMs: around(16),
      renderMs: around(20),
      longTaskMs: 0,
    },
    gateway: { workMs: around(6), relayMs: 0, buffers: false },
    app: {
      coldStartMs: 0,
      cacheHit: null,
      steps: Object.entries(steps).map(([name, ms]) => ({ name, ms: around(ms) })),
      documents,
      gapMs: around(6),
      holdMs: around(2),
    },
    model: {
      backOffsMs: [],
      oneWayMs: around(4),
      deferredMs: 0,
      basePrefillMs: around(170),
      prefillMsPerToken: 0.06,
      inputTokens: Math.round(documents * TOKENS_PER_DOCUMENT + sampler.around(350, 0.3)),
      cachedTokens: 0,
      reasoningMs: 0,
      gapsMs: Array.from({ length: Math.ceil(sampler.around(45, 0.45)) }, () => sampler.around(22, 0.12)),
      streamed: true,
    },
  };
}
