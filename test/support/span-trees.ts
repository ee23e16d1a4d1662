/** Writes small traces as OTLP JSON, for tests and benchmarks. Times are ms from a fixed moment. */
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
