/** The OpenTelemetry HTTP conventions, under their old and their stable names. */
import { MAX_SHORT_BYTES } from '../../store/attribute-table';
import type { Step } from '../../model/request';
import { safeRoute } from '../../privacy';
import { perShape } from '../../store/per-shape';
import type { Digest, SpanShape } from '../../store/types';
import { memoized } from '../../text/memoized';
import { addRequestId, type HttpFacts } from '../facts';
import type { Producer } from '../producer';
import { firstAmount, firstText, presentKeys, textAt } from '../values';

const MODEL_PATH =
  /(\/(chat\/)?completions|\/v\d\w*\/(messages|responses)|\/openai\/responses|:(stream)?(generateContent|rawPredict)|\/api\/generate|\/generate_stream|\/converse(-stream)?|\/invoke-with-response-stream|\/(text|multimodal)-generation\/generation)\/?$/i;

const STEP_PATHS: readonly [RegExp, Step][] = [
  [/(\/embed(dings?)?|:(batch)?embedContents?)\/?$/i, 'embedding'],
  [/\/rerank(ing)?\/?$/i, 'rerank'],
  [/(\/points\/(search|query)(\/\w+)?|\/_?(knn_)?search|\/query|\/retriev\w+)\/?$/i, 'retrieval'],
  [/(\/audio\/(transcriptions|translations)|\/speech-to-text|\/v\d\/listen|speech:recognize)\/?$/i, 'transcription'],
  [/(\/audio\/speech|\/text-to-speech(\/.*)?|\/v\d\/speak|\/tts(\/\w+)?|text:synthesize)\/?$/i, 'synthesis'],
  [/\/moderations\/?$/i, 'guardrail'],
  [/\/(oauth2?\/token|introspect|service-accounts\/[^/]+\/token|oauth2\/v2\.0\/token)\/?$/i, 'auth'],
];

/** From here a URL with characters of two bytes may be too long for the store to keep. */
const LONG_URL_LENGTH = MAX_SHORT_BYTES / 2;
/** About as much as the store keeps of any other value. */
const KEPT_URL_LENGTH = 250;

/** A long query string would otherwise take the path out of memory with it. */
const digestUrl =
  (key: string): Digest =>
  (url) =>
    url.length > LONG_URL_LENGTH ? { [key]: url.split(/[?#]/, 1)[0]!.slice(0, KEPT_URL_LENGTH) } : undefined;

const splitUrl = memoized((url) => {
  const [, host, path] = /^\w+:\/\/(?:[^/@]*@)?([^/?#]*)([^?#]*)/.exec(url) ?? [];
  return { host, path: path === '' ? '/' : (path ?? (url.startsWith('/') ? url : undefined)) };
});

function splitName(name: string) {
  const [, method, path] = /^(?:HTTP )?(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b ?(\/\S*)?/.exec(name) ?? [];
  return { method, path };
}

const meaningOfPath = memoized((path) => {
  const bare = path.split('?', 1)[0]!;
  const route = safeRoute(bare);
  const step = STEP_PATHS.find(([pattern]) => pattern.test(bare))?.[1];
  return { route, step, toModel: MODEL_PATH.test(bare), labelFor: memoized((method) => `${method} ${route}`.trim()) };
});

function endOf({ scope: { name: scope }, type, resource }: SpanShape): HttpFacts['endsAt'] {
  if (type === 'har-entry' || scope.startsWith('@opentelemetry/') || scope.includes('otelhttp')) return 'body';
  if (/httpx|aiohttp|requests|urllib|System\.Net\.Http/.test(scope)) return 'headers';
  const language = textAt(resource, 'telemetry.sdk.language');
  if (language === 'nodejs' || language === 'webjs') return 'body';
  // Only where the file has no scope to go by: a span made by hand may end anywhere.
  return language === 'python' && scope === '' ? 'headers' : null;
}

/** The compression that a `Content-Encoding` header names. Only known words, since it is shown. */
export const compressionOf = (header: string | undefined): string | undefined =>
  header && /\b(gzip|br|deflate|zstd)\b/i.exec(header)?.[1]!.toLowerCase();

const REQUEST_ID_KEYS = [
  'http.request.header.x-request-id',
  'http.response.header.x-request-id',
  'http.request.header.x_request_id',
  'http.response.header.x_request_id',
];

/** Most spans are HTTP spans, so which of the many spellings a shape uses is looked up once. */
const planFor = perShape((shape) => ({
  named: splitName(shape.name),
  endsAt: endOf(shape),
  keys: presentKeys(shape, {
    method: ['http.request.method', 'http.method'],
    url: ['digest.url', 'url.full', 'http.url'],
    path: [...(shape.kind === 'server' ? ['http.route'] : []), 'url.path', 'digest.target', 'http.target', 'http.path'],
    host: ['server.address', 'net.peer.name'],
    status: ['http.response.status_code', 'http.status_code'],
    version: ['network.protocol.version', 'http.flavor'],
    requestIds: REQUEST_ID_KEYS,
    encoding: ['http.response.header.content-encoding', 'http.response.header.content_encoding'],
  }),
}));

export const http: Producer = {
  id: 'otel-http',
  title: 'OpenTelemetry HTTP',
  digests: {
    'url.full': digestUrl('digest.url'),
    'http.url': digestUrl('digest.url'),
    'http.target': digestUrl('digest.target'),
  },
  recognises: (shape) =>
    shape.has('http.request.method', 'http.method', 'http.route', 'url.path', 'url.full', 'http.url') &&
    !shape.has('event_type'),
  read(span, facts) {
    const { named, endsAt, keys } = planFor(span.shape);
    const method = firstText(span, keys.method) ?? named.method;
    if (method === undefined && span.kind !== 'server' && span.kind !== 'client') return;
    const url = splitUrl(firstText(span, keys.url) ?? '');
    const host = url.host ?? firstText(span, keys.host) ?? null;
    const path = firstText(span, keys.path) ?? url.path ?? named.path;
    const meaning = path === undefined ? undefined : meaningOfPath(path);
    const route = meaning?.route ?? null;
    const status = firstAmount(span, keys.status) ?? null;
    // Ollama's chat route is also what many applications call their own, so its port decides.
    const isModelPath = meaning?.toModel === true || (route === '/api/chat' && host?.endsWith(':11434') === true);
    facts.http = {
      method: method ?? '',
      route,
      host,
      status,
      toModel: isModelPath && (method ?? 'POST') === 'POST',
      endsAt,
    };
    facts.compression = compressionOf(firstText(span, keys.encoding));
    facts.httpVersion = firstText(span, keys.version);
    if (named.method !== undefined || span.name === '') facts.label = meaning?.labelFor(method ?? '');
    if (status === 499) facts.cancelled = true;
    else if (status !== null && status >= (span.kind === 'server' ? 500 : 400)) facts.failed = true;
    if (span.kind !== 'server') facts.step = meaning?.step ?? facts.step;
    for (const key of keys.requestIds) addRequestId(facts, textAt(span, key));
  },
};
