/** What gateways and providers say in response headers: their timings, hidden retries, cache hits and ids. */
import type { Span } from '../../store/types';
import { addRequestId, type SpanFacts } from '../facts';
import { amountAt, defined, secondsToMs, textAt } from '../values';

const response = (name: string) => `http.response.header.${name}`;

const BEFORE_RELAYING = ['x-kong-proxy-latency', 'x-litellm-timing-pre-processing-ms'];
/** Each covers all that is behind it, up to the response headers. None is a gateway's own overhead. */
const UNTIL_HEADERS = [
  'openai-processing-ms',
  'llm_provider-openai-processing-ms',
  'x-envoy-upstream-service-time',
  'x-kong-upstream-latency',
  'x-litellm-response-duration-ms',
  'req-cost-time',
  'x-amzn-bedrock-invocation-latency',
];
const CACHE_STATUS = ['x-portkey-cache-status', 'cf-aig-cache-status', 'x-cache-status', 'helicone-cache'];
const REQUEST_IDS = ['x-kong-request-id', 'x-litellm-call-id', 'x-portkey-trace-id', 'cf-aig-log-id'];

function readEngineHeaders(span: Span, facts: SpanFacts): void {
  const amountOf = (...names: string[]) => amountAt(span, ...names.map(response));
  const engine = defined({
    intakeMs: amountOf('x-validation-time'),
    queueMs: amountOf('x-queue-time'),
    firstTokenMs: secondsToMs(amountOf('fireworks-server-time-to-first-token')),
  });
  if (Object.keys(engine).length > 0) {
    const evidence = engine.firstTokenMs === undefined ? 'x-queue-time' : 'fireworks-server-time-to-first-token';
    facts.engine ??= { ...engine, evidence };
  }
  facts.inputTokens ??= amountOf('x-prompt-tokens', 'fireworks-prompt-tokens', 'x-amzn-bedrock-input-token-count');
  facts.outputTokens ??= amountOf('x-generated-tokens', 'x-amzn-bedrock-output-token-count');
  facts.cachedInputTokens ??= amountOf('fireworks-cached-prompt-tokens');
}

export function readGatewayHeaders(span: Span, facts: SpanFacts): void {
  for (const name of BEFORE_RELAYING) {
    const ms = amountAt(span, response(name));
    if (ms !== undefined) (facts.reported ??= []).push({ meaning: 'gateway-queue', name, ms, evidence: name });
  }
  for (const name of UNTIL_HEADERS) {
    const atMs = amountAt(span, response(name));
    const possible = atMs !== undefined && atMs <= span.endMs - span.startMs;
    if (possible) (facts.signals ??= []).push({ kind: 'byte', atMs, evidence: name });
  }
  const cache = textAt(span, ...CACHE_STATUS.map(response));
  if (cache !== undefined && /hit|miss/i.test(cache)) facts.cacheHit = /hit/i.test(cache);
  facts.hiddenRetries = amountAt(
    span,
    response('x-litellm-attempted-retries'),
    response('x-portkey-retry-attempt-count'),
  );
  facts.hiddenFallbacks = amountAt(span, response('x-litellm-attempted-fallbacks'));
  for (const name of REQUEST_IDS) {
    addRequestId(facts, textAt(span, response(name)));
  }
  readEngineHeaders(span, facts);
}
