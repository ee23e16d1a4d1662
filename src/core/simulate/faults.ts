/** What can be made to go wrong. Each fault adds about `ms` to the requests that it hits. */
import type { Sampler } from './sampler';
import { stepOf, TOKENS_PER_DOCUMENT, type Turn } from './turn';

interface FaultKind {
  readonly hit: (turn: Turn, ms: number, sampler: Sampler) => void;
  /** What the other requests get, where the fault implies something of the service as a whole. */
  readonly spare?: (turn: Turn, ms: number) => void;
}

const slowStep = (name: string): FaultKind => ({ hit: (turn, ms) => (stepOf(turn, name).ms += ms) });

const beforePrompt = (turn: Turn, steps: Turn['app']['steps']) => turn.app.steps.splice(-1, 0, ...steps);

/** A long prefix that every prompt shares, which takes `ms` to compute where it is not cached. */
function addSharedPrefix(turn: Turn, ms: number): number {
  const tokens = Math.round(ms / turn.model.prefillMsPerToken);
  turn.model.inputTokens += tokens;
  return tokens;
}

export const FAULTS = {
  'slow-preflight': { hit: (turn, ms) => (turn.client.preflightMs += ms) },
  'cors-preflight': { hit: (turn, ms) => (turn.client.corsMs = ms) },
  'browser-queue': { hit: (turn, ms) => (turn.client.queueMs += ms) },
  'new-connections': {
    hit: (turn, ms) => (turn.client.handshake = { dnsMs: ms * 0.06, tcpMs: ms * 0.25, tlsMs: ms * 0.69 }),
  },
  'slow-network': { hit: (turn, ms) => (turn.client.oneWayMs += ms / 2) },
  'slow-render': {
    hit: (turn, ms) => {
      turn.client.renderMs += ms;
      turn.client.longTaskMs = ms * 0.85;
    },
  },
  'gateway-queue': { hit: (turn, ms) => (turn.gateway.workMs += ms) },
  'extra-relay': { hit: (turn, ms) => (turn.gateway.relayMs = ms) },
  'proxy-buffering': { hit: (turn) => (turn.gateway.buffers = true) },
  'slow-auth': slowStep('authenticate'),
  'slow-embedding': slowStep('embed_query'),
  'slow-retrieval': slowStep('retrieve_documents'),
  'slow-rerank': slowStep('rerank_documents'),
  'slow-context': slowStep('construct_prompt'),
  'slow-tool': { hit: (turn, ms) => beforePrompt(turn, [{ name: 'lookup_order', operation: 'execute_tool', ms }]) },
  'query-rewrite': { hit: (turn, ms) => turn.app.steps.splice(1, 0, { name: 'rewrite', operation: 'chat', ms }) },
  'untraced-work': { hit: (turn, ms) => (turn.app.gapMs += ms) },
  'serial-calls': {
    hit: (turn, ms, sampler) =>
      beforePrompt(
        turn,
        Array.from({ length: 6 }, () => ({ name: 'load_document', ms: sampler.around(ms / 5) })),
      ),
  },
  'rate-limits': {
    hit: (turn, ms, sampler) => (turn.model.backOffsMs = sampler.chance(0.3) ? [ms / 3, ms * 0.67] : [ms]),
  },
  'cold-starts': { hit: (turn, ms) => (turn.app.coldStartMs = ms) },
  'cache-misses': {
    hit: (turn, ms) => {
      turn.app.cacheHit = false;
      stepOf(turn, 'retrieve_documents').ms += ms;
    },
    spare: (turn) => (turn.app.cacheHit = true),
  },
  'prefix-cache-misses': {
    hit: addSharedPrefix,
    spare: (turn, ms) => (turn.model.cachedTokens = addSharedPrefix(turn, ms)),
  },
  'engine-queue': { hit: (turn, ms) => (turn.model.deferredMs = ms) },
  // The wait is whatever the engine's slots make of it.
  'traffic-surge': { hit: (turn, _ms, sampler) => (turn.sincePreviousMs = sampler.exponential(20)) },
  'long-prompts': {
    hit: (turn, ms) => {
      const documents = Math.round(ms / turn.model.prefillMsPerToken / TOKENS_PER_DOCUMENT);
      turn.app.documents += documents;
      turn.model.inputTokens += documents * TOKENS_PER_DOCUMENT;
    },
  },
  'slow-model': { hit: (turn, ms) => (turn.model.basePrefillMs += ms) },
  reasoning: { hit: (turn, ms) => (turn.model.reasoningMs = ms) },
  'app-buffering': { hit: (turn, ms) => (turn.app.holdMs += ms) },
  'not-streamed': { hit: (turn) => (turn.model.streamed = false) },
  'decode-stalls': {
    hit: ({ model }, ms, sampler) => (model.gapsMs[Math.floor(sampler.uniform() * model.gapsMs.length)]! += ms),
  },
  'slow-decode': { hit: ({ model }, ms) => (model.gapsMs = model.gapsMs.map((gapMs) => gapMs + ms / 45)) },
} as const satisfies Record<string, FaultKind>;

export type FaultName = keyof typeof FAULTS;

export const FAULT_NAMES = Object.keys(FAULTS) as FaultName[];

/** Whom a fault hits. */
export type Target =
  | { readonly kind: 'everyone' }
  | { readonly kind: 'random'; readonly share: number }
  | { readonly kind: 'cohort'; readonly key: keyof Turn['attributes']; readonly value: string }
  /** `count` runs of consecutive requests, evenly spaced, that together hold `share` of the set. */
  | { readonly kind: 'episodes'; readonly count: number; readonly share: number };

export interface Fault {
  readonly name: FaultName;
  readonly ms: number;
  readonly target: Target;
}

function isTargeted(target: Target, turn: Turn, progress: number, sampler: Sampler): boolean {
  switch (target.kind) {
    case 'everyone':
      return true;
    case 'random':
      return sampler.chance(target.share);
    case 'cohort':
      return turn.attributes[target.key] === target.value;
    case 'episodes':
      return Math.abs(((progress * target.count) % 1) - 0.55) < target.share / 2;
  }
}

/** `progress` runs from 0 at the first request to 1 at the last. Says whether the fault hit. */
export function applyFault(fault: Fault, turn: Turn, progress: number, sampler: Sampler): boolean {
  const kind: FaultKind = FAULTS[fault.name];
  const ms = sampler.around(fault.ms, 0.15);
  const isHit = isTargeted(fault.target, turn, progress, sampler);
  if (isHit) kind.hit(turn, ms, sampler);
  else kind.spare?.(turn, ms);
  return isHit;
}
