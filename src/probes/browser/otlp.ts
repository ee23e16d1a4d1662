/** Just enough of OTLP JSON for two spans. */

export type Attributes = Record<string, string | number | boolean | number[] | undefined>;

export interface SpanDraft {
  spanId: string;
  parentSpanId?: string;
  name: string;
  kind: number;
  /** Times are on the clock of `performance.now()`. */
  startMs: number;
  endMs?: number;
  attributes: Attributes;
  /** An event whose time is missing or 0 did not happen, or was withheld. */
  events: Record<string, number | undefined>;
}

export const [INTERNAL, CLIENT] = [1, 3];
const STATUS_ERROR = 2;

export const randomId = (bytes: number): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, '0')).join('');

function anyValue(value: Attributes[string]): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map((item) => ({ doubleValue: item })) } };
  if (typeof value === 'number') return Number.isInteger(value) ? { intValue: value } : { doubleValue: value };
  return typeof value === 'string' ? { stringValue: value } : { boolValue: value };
}

const keyValues = (attributes: Attributes) =>
  Object.entries(attributes).flatMap(([key, value]) => (value === undefined ? [] : { key, value: anyValue(value) }));

export function toOtlp(traceId: string, resource: Attributes, drafts: SpanDraft[]): string {
  // `performance.timeOrigin` falls behind while a laptop sleeps.
  const originMs = Date.now() - performance.now();
  const nanos = (ms?: number) => (ms === undefined ? ms : `${Math.round((originMs + ms) * 1000)}000`);
  const spans = drafts.map(({ startMs, endMs, attributes, events, ...ids }) => ({
    traceId,
    ...ids,
    startTimeUnixNano: nanos(startMs),
    endTimeUnixNano: nanos(endMs),
    attributes: keyValues(attributes),
    events: Object.entries(events).flatMap(([name, ms]) => (ms ? { name, timeUnixNano: nanos(ms) } : [])),
    status: attributes['error.type'] ? { code: STATUS_ERROR } : {},
  }));
  const scopeSpans = [{ scope: { name: 'ttft-lens/browser' }, spans }];
  return JSON.stringify({ resourceSpans: [{ resource: { attributes: keyValues(resource) }, scopeSpans }] });
}
