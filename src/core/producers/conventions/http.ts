/** The OpenTelemetry HTTP conventions, under their old and their stable names. */
import type { Step } from '../../model/request';
import { safeRoute } from '../../privacy';
import type { Digest, Span } from '../../store/types';
import type { HttpFacts } from '../facts';
import type { Producer } from '../producer';
import { amountAt, textAt } from '../values';

const MODEL_PATH =
  /(\/(chat\/)?completions|\/v\d\w*\/(messages|responses)|\/openai\/responses|:(stream)?(generateContent|rawPredict)|\/api\/generate|\/generate_stream|\/converse(-stream)?|\/invoke-with-response-stream|\/(text|multimodal)-generation\/generation)\/?$/i;
/** Ollama's chat route, which is also what many applications call their own. */
const OLLAMA_CHAT = /:11434\/api\/chat$/;

const STEP_PATHS: readonly [RegExp, Step][] = [
  [/(\/embed(dings?)?|:(batch)?embedContents?)\/?$/i, 'embedding'],
  [/\/rerank(ing)?\/?$/i, 'rerank'],
  [/(\/points\/(search|query)(\/\w+)?|\/_?(knn_)?search|\/query|\/retriev\w+)\/?$/i, 'retrieval'],
  [/\/moderations\/?$/i, 'guardrail'],
  [/\/(oauth2?\/token|introspect)\/?$/i, 'auth'],
];

/** A long query string would otherwise take the path out of memory with it. */
const digestUrl =
  (key: string): Digest =>
  (url) =>
    url.length > 128 ? { [key]: url.split(/[?#]/, 1)[0]!.slice(0, 250) } : undefined;

function addressOf(span: Span): { host: string | null; path: string | null } {
  const url = textAt(span, 'digest.url', 'url.full', 'http.url');
  const [, authority, urlPath] = /^\w+:\/\/(?:[^/@]*@)?([^/?#]*)([^?#]*)/.exec(url ?? '') ?? [];
  const route = span.kind === 'server' ? textAt(span, 'http.route') : undefined;
  const path = route ?? textAt(span, 'url.path', 'digest.target', 'http.target', 'http.path') ?? urlPath;
  return {
    host: authority ?? textAt(span, 'server.address', 'net.peer.name') ?? null,
    path: path === undefined ? (url?.startsWith('/') ? url : null) : path || '/',
  };
}

function endOf(span: Span): HttpFacts['endsAt'] {
  const scope = span.scope.name;
  if (span.type === 'har-entry' || scope.startsWith('@opentelemetry/') || scope.includes('otelhttp')) return 'body';
  if (/httpx|aiohttp|requests|urllib|System\.Net\.Http/.test(scope)) return 'headers';
  const language = textAt(span.resource, 'telemetry.sdk.language');
  if (language === 'nodejs' || language === 'webjs') return 'body';
  // Only where the file has no scope to go by: a span made by hand may end anywhere.
  return language === 'python' && scope === '' ? 'headers' : null;
}

const REQUEST_ID_KEYS = [
  'http.request.header.x-request-id',
  'http.response.header.x-request-id',
  'http.request.header.x_request_id',
  'http.response.header.x_request_id',
];

export const http: Producer = {
  id: 'otel-http',
  title: 'OpenTelemetry HTTP',
  digests: {
    'url.full': digestUrl('digest.url'),
    'http.url': digestUrl('digest.url'),
    'http.target': digestUrl('digest.target'),
  },
  recognises: (span) =>
    textAt(span, 'http.request.method', 'http.method', 'http.route', 'url.path', 'url.full', 'http.url') !==
      undefined && span.get('event_type') === undefined,
  read(span, facts) {
    const named = /^(?:HTTP )?(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b ?(\/\S*)?/.exec(span.name);
    const method = textAt(span, 'http.request.method', 'http.method') ?? named?.[1];
    if (method === undefined && span.kind !== 'server' && span.kind !== 'client') return;
    const address = addressOf(span);
    const path = address.path ?? named?.[2] ?? null;
    const route = path === null ? null : safeRoute(path);
    const status = amountAt(span, 'http.response.status_code', 'http.status_code') ?? null;
    const bare = path?.split('?', 1)[0] ?? '';
    const toModel = (method ?? 'POST') === 'POST' && (MODEL_PATH.test(bare) || OLLAMA_CHAT.test(address.host + bare));
    facts.http = { method: method ?? '', route, host: address.host, status, toModel, endsAt: endOf(span) };
    facts.httpVersion = textAt(span, 'network.protocol.version', 'http.flavor');
    if (route !== null && (named || span.name === '' || span.type === 'har-entry')) {
      facts.label = `${method ?? ''} ${route}`.trim();
    }
    if (status === 499) facts.cancelled = true;
    else if (status !== null && status >= (span.kind === 'server' ? 500 : 400)) facts.failed = true;
    if (span.kind !== 'server') facts.step = STEP_PATHS.find(([pattern]) => pattern.test(bare))?.[1] ?? facts.step;
    for (const key of REQUEST_ID_KEYS) {
      const id = textAt(span, key);
      if (id !== undefined) (facts.requestIds ??= []).push(id);
    }
  },
};
