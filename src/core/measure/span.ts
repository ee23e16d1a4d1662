/** One exchange as one line of OTLP JSON: a client's span, with no text of the prompt or the answer. */
import { otlpLine, otlpSpan } from '../formats/otlp/writing';
import { parseServerTiming } from '../producers/har/server-timing';
import { addressOf, ARM_LABEL, MEASURING_SERVICE, type Arm, type Plan } from './plan';
import type { Reply } from './reply';

/** Under the names of Resource Timing, in ms from the start. */
export type Phases = Partial<
  Record<
    | 'domainLookupStart'
    | 'domainLookupEnd'
    | 'connectStart'
    | 'secureConnectionStart'
    | 'connectEnd'
    | 'requestStart'
    | 'responseStart',
    number
  >
>;

export interface Exchange {
  readonly startEpochMs: number;
  readonly phases: Phases;
  readonly endMs: number;
  readonly status?: number;
  readonly httpVersion?: string;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly reply?: Reply;
  /** A status, a system error's code, `timeout`, `broken_stream`, `stream_error` or `AbortError`. */
  readonly errorType?: string;
}

export interface Ids {
  readonly traceId: string;
  readonly spanId: string;
}

/** Only numbers are kept of these. */
const TIMING_HEADERS = [
  'openai-processing-ms',
  'x-envoy-upstream-service-time',
  'x-kong-proxy-latency',
  'x-kong-upstream-latency',
  'x-litellm-overhead-duration-ms',
  'retry-after',
];
/** A longer attribute is left on disk when the file is read. */
const MAX_SERVER_TIMING_LENGTH = 255;

function serverTimingOf({ reply, headers }: Exchange): string | undefined {
  const stated = parseServerTiming([reply?.serverTiming ?? [], headers['server-timing'] ?? []].flat().join());
  const metrics = [
    { name: 'engine-queue', durationMs: reply?.facts.queueMs },
    { name: 'prefill', durationMs: reply?.facts.prefillMs },
    ...stated,
    { name: 'engine-first-token', durationMs: reply?.facts.firstTokenMs },
    { name: 'decode', durationMs: reply?.facts.decodeMs },
  ].flatMap(({ name, durationMs }) =>
    durationMs !== undefined && /^[\w.-]{1,40}$/.test(name) ? `${name};dur=${Number(durationMs.toFixed(2))}` : [],
  );
  const text = [...new Set(metrics)].join();
  return (
    (text.length > MAX_SERVER_TIMING_LENGTH ? text.slice(0, text.lastIndexOf(',', MAX_SERVER_TIMING_LENGTH)) : text) ||
    undefined
  );
}

const timingHeadersOf = ({ headers }: Exchange) =>
  Object.fromEntries(
    TIMING_HEADERS.filter((name) => /^\d+(\.\d+)?$/.test(String(headers[name]))).map((name) => [
      `http.response.header.${name}`,
      Number(headers[name]),
    ]),
  );

export function spanLineOf(plan: Plan, arm: Arm, exchange: Exchange, { traceId, spanId }: Ids): string {
  const { reply, errorType } = exchange;
  const facts = reply?.facts ?? {};
  const contentMs = reply?.contentMs ?? [];
  const span = {
    name: 'POST',
    kind: 'client',
    startMs: 0,
    endMs: exchange.endMs,
    failed: errorType !== undefined,
    attributes: {
      'http.request.method': 'POST',
      'url.full': addressOf(arm),
      'http.response.status_code': exchange.status,
      'network.protocol.version': exchange.httpVersion,
      'error.type': errorType,
      [ARM_LABEL]: arm.name || undefined,
      'model.identifier': arm.model,
      'input.token_count': facts.inputTokens,
      'input.cached_token_count': facts.cachedInputTokens,
      'output.token_count': facts.outputTokens,
      'output.reasoning_token_count': facts.reasoningTokens,
      'output.max_token_count': plan.maxTokens,
      'ttft.server_timing': serverTimingOf(exchange),
      'ttft.chunk_offsets_ms': contentMs.length > 0 ? contentMs.map((ms) => Number(ms.toFixed(3))) : undefined,
      ...timingHeadersOf(exchange),
    },
    events: {
      fetchStart: 0,
      ...exchange.phases,
      'ttft.first_chunk.received': reply?.firstChunkMs,
      'ttft.first_output.received': reply?.firstOutputMs,
      'ttft.first_content.received': contentMs[0],
    },
  } as const;
  const resource = {
    'service.name': MEASURING_SERVICE,
    'ttft.measure.seed': plan.seed,
    'ttft.measure.varies': plan.varies,
  };
  return otlpLine([
    { resource, scope: 'ttft-lens/measure', spans: [otlpSpan(span, traceId, spanId, exchange.startEpochMs)] },
  ]);
}
