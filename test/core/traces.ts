/** Writes small traces and HARs for tests. Times are ms from a fixed moment. */
import { english } from '../../src/core/text/message';
import { requestJson } from '../../src/core/report/json';
import { expect } from 'vitest';
import { parseConfig } from '../../src/core/config/parse';
import { lowerMs, upperMs } from '../../src/core/model/measure';
import { setFromText } from '../../src/core/open';

export const EPOCH_MS = 1_790_000_000_000;
export const TRACE_ID = 'ab'.repeat(16);
const KINDS = { internal: 1, server: 2, client: 3, producer: 4, consumer: 5 };

/** `events` are `[name, atMs, attributes?]`. A child inherits `service`, `resource` and `skewMs`. */
export const span = (name, startMs, endMs, options = {}, children = []) => ({
  name,
  startMs,
  endMs,
  ...options,
  children,
});

export const server = (name, startMs, endMs, options = {}, children = []) =>
  span(name, startMs, endMs, { kind: 'server', ...options }, children);

export function post(url, startMs, endMs, { status = 200, attributes = {}, ...options } = {}, children = []) {
  const http = { 'http.request.method': 'POST', 'url.full': url, 'http.response.status_code': status };
  const scope = '@opentelemetry/instrumentation-undici';
  return span(
    'POST',
    startMs,
    endMs,
    { kind: 'client', scope, attributes: { ...http, ...attributes }, ...options },
    children,
  );
}

export function chat(startMs, endMs, { firstContentMs, attributes = {}, events = [], ...options } = {}, children = []) {
  const marks = firstContentMs === undefined ? [] : [['ttft.first_content.received', firstContentMs]];
  const own = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'm', ...attributes };
  return span(
    'chat m',
    startMs,
    endMs,
    { kind: 'client', attributes: own, events: [...marks, ...events], ...options },
    children,
  );
}

function anyValue(value) {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === 'number') return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  return typeof value === 'boolean' ? { boolValue: value } : { stringValue: value };
}

const keyValues = (attributes = {}) =>
  Object.entries(attributes).map(([key, value]) => ({ key, value: anyValue(value) }));

/** One line of OTLP JSON for each span. */
export function otlpLines(root, traceId = TRACE_ID, skewsMs = {}) {
  const lines = [];
  const pending = [{ node: root, parent: { id: root.parentId, service: 'app', resource: {}, skewMs: 0 } }];
  for (const { node, parent } of pending) {
    const isOtherService = node.service !== undefined && node.service !== parent.service;
    const { service = parent.service, resource = isOtherService ? {} : parent.resource } = node;
    const { skewMs = isOtherService ? 0 : parent.skewMs, id = (lines.length + 1).toString(16).padStart(16, '0') } =
      node;
    const nanos = (ms) =>
      String(
        BigInt(EPOCH_MS) * 1_000_000n + BigInt(Math.round((ms + skewMs + (skewsMs[service] ?? 0)) * 1000)) * 1000n,
      );
    const record = {
      traceId,
      spanId: id,
      parentSpanId: node.parentId ?? parent.id,
      name: node.name,
      kind: KINDS[node.kind ?? 'internal'],
      startTimeUnixNano: nanos(node.startMs),
      endTimeUnixNano: nanos(node.endMs),
      attributes: keyValues(node.attributes),
      events: (node.events ?? []).map(([name, ms, attributes]) => ({
        name,
        timeUnixNano: nanos(ms),
        attributes: keyValues(attributes),
      })),
      links: node.links,
      traceState: node.traceState,
      droppedEventsCount: node.droppedEvents,
      status: { code: node.failed ? 2 : 0 },
    };
    const scopeSpans = [{ scope: { name: node.scope ?? 'test' }, spans: [record] }];
    lines.push(
      JSON.stringify({
        resourceSpans: [{ resource: { attributes: keyValues({ 'service.name': service, ...resource }) }, scopeSpans }],
      }),
    );
    for (const child of node.children) pending.push({ node: child, parent: { id, service, resource, skewMs } });
  }
  return lines;
}

export const otlp = (root, traceId = TRACE_ID) => otlpLines(root, traceId).join('\n');

const headerList = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
export const sse = (...events) =>
  events.map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`).join('');
export const delta = (fields, rest = {}) => ({ choices: [{ delta: fields }], ...rest });

/** `messages` are `[atMs, data, eventName?]`, from the entry's start. */
export function entry({
  startMs = 0,
  method = 'POST',
  url = 'https://chat.test/answer',
  timings = {},
  messages,
  socket,
  ...rest
} = {}) {
  const { mimeType = 'text/event-stream', body, requestHeaders = {}, headers = {}, status = 200, error } = rest;
  const phases = { blocked: -1, dns: -1, connect: -1, ssl: -1, send: 0, wait: 100, receive: 1900, ...timings };
  const text = (data) => (typeof data === 'object' ? JSON.stringify(data) : data);
  const time = (ms) => (EPOCH_MS + startMs + ms) / 1000;
  return {
    startedDateTime: new Date(EPOCH_MS + startMs).toISOString(),
    time: Object.entries(phases).reduce((sum, [phase, ms]) => sum + (phase === 'ssl' ? 0 : Math.max(0, ms)), 0),
    request: { method, url, httpVersion: 'HTTP/1.1', headers: headerList(requestHeaders) },
    response: {
      status,
      httpVersion: 'HTTP/1.1',
      headers: headerList(headers),
      content: { mimeType, text: body },
      _error: error,
    },
    timings: phases,
    _eventSourceMessages: messages?.map(([ms, data, eventName = 'message']) => ({
      time: time(ms),
      eventName,
      data: text(data),
    })),
    _webSocketMessages: socket?.map(([ms, type, data]) => ({ time: time(ms), type, opcode: 1, data: text(data) })),
  };
}

export const har = (...entries) => JSON.stringify({ log: { creator: { name: 'WebInspector' }, entries } });

export const open = (texts, settings = {}) => setFromText(texts, parseConfig(settings, 'ttft-lens.json'));

/** The one model request in a tree of spans, or in the texts of files. */
export function requestOf(source, settings) {
  const requests = open(source.children ? otlp(source) : source, settings).requests.filter((request) => request.llm);
  expect(requests).toHaveLength(1);
  return requests[0];
}

/** A figure as a number where it is exact, `[min, max]` where it is bounded, and null where it is unknown. */
export function valueOf(measure) {
  const round = (ms) => (ms === null ? null : Math.round(ms * 10) / 10);
  return measure.basis === 'bounded' ? [round(measure.minMs), round(measure.maxMs)] : round(measure.ms);
}

export function figuresOf(request) {
  const measures = {
    ttft: request.metric(request.scope),
    ...requestJson(request).metrics,
    ...requestJson(request).slices,
  };
  return Object.fromEntries(Object.entries(measures).map(([key, measure]) => [key, valueOf(measure)]));
}

/** The ledger's time by part, or by any other field. */
export function totalsOf(request, field = 'part') {
  const totals = {};
  for (const segment of request.ledger())
    totals[segment[field]] = Math.round(((totals[segment[field]] ?? 0) + segment.ms) * 10) / 10;
  return totals;
}

export const admits = (measure, ms, slackMs = 0) =>
  measure.basis === 'unknown' || (lowerMs(measure) - slackMs <= ms && ms <= (upperMs(measure) ?? Infinity) + slackMs);

export function expectLedgerToAddUp(request) {
  expect(request.ledger().reduce((sum, { ms }) => sum + ms, 0)).toBeCloseTo(lowerMs(request.metric(request.scope)), 2);
  expect(request.ledger().every(({ ms }) => ms > 0)).toBe(true);
}

/** A set's warnings, in English. */
export const problemsOf = ({ problems }) => problems.map(({ message }) => english(message));
