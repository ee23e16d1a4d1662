/** Small OTLP files whose figures follow from arithmetic. */
import { readFileSync } from 'node:fs';

export const START_EPOCH_MS = Date.UTC(2026, 0, 12, 9);

export const fixture = (path: string) => readFileSync(new URL(`../fixtures/${path}`, import.meta.url));

type Values = Record<string, string | number | number[]>;

export interface SpanSketch {
  name: string;
  /** From the start of the trace. */
  ms: [number, number];
  /** An index into the trace's spans. The first span is the root, and the parent by default. */
  parent?: number;
  attributes?: Values;
  events?: Record<string, number>;
  failed?: boolean;
}

const valueOf = (value) =>
  Array.isArray(value)
    ? { arrayValue: { values: value.map(valueOf) } }
    : typeof value === 'number'
      ? { intValue: value }
      : { stringValue: value };
const attributesOf = (values: Values = {}) =>
  Object.entries(values).map(([key, value]) => ({ key, value: valueOf(value) }));

export const traceIdOf = (number: number) => `a${String(number).padStart(30, '0')}f`;

/** One line of OTLP JSON. Traces start 10 s apart. */
export function traceLine(number: number, sketches: SpanSketch[]) {
  const nanos = (ms: number) => String(BigInt(START_EPOCH_MS + number * 10_000 + ms) * 1_000_000n);
  const spanId = (index: number) =>
    `${number.toString(16).padStart(8, '0')}${(index + 1).toString(16).padStart(8, '0')}`;
  const spans = sketches.map(({ name, ms, parent = 0, attributes, events = {}, failed }, index) => ({
    traceId: traceIdOf(number),
    spanId: spanId(index),
    parentSpanId: index === 0 ? undefined : spanId(parent),
    name,
    kind: index === 0 ? 2 : 1,
    startTimeUnixNano: nanos(ms[0]),
    endTimeUnixNano: nanos(ms[1]),
    attributes: attributesOf(attributes),
    events: Object.entries(events).map(([event, atMs]) => ({ name: event, timeUnixNano: nanos(atMs) })),
    status: failed ? { code: 2 } : {},
  }));
  const resource = { attributes: attributesOf({ 'service.name': 'rag-api' }) };
  return `${JSON.stringify({ resourceSpans: [{ resource, scopeSpans: [{ scope: { name: 'app' }, spans }] }] })}\n`;
}

export const CHAT = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'small' };
export const LONG_PROMPT = `CANARY-PROMPT ${'How do refunds work? '.repeat(500)}`;

/** A search, then 300 ms to the first content, then 10 more tokens 20 ms apart. */
export function answerLine(number: number, searchMs: number) {
  const firstMs = searchMs + 300;
  return traceLine(number, [
    {
      name: 'POST /answer',
      ms: [0, firstMs + 200],
      attributes: {
        'cloud.region': number % 4 === 0 ? 'eu' : 'us',
        'http.request.header.authorization': 'Bearer CANARY-KEY',
      },
      events: { 'ttft.first_content.forwarded': firstMs },
    },
    {
      name: 'retrieve_documents',
      ms: [0, searchMs],
      attributes: { 'code.filepath': '/srv/app/search.py', 'code.lineno': 3 },
    },
    {
      name: 'chat small',
      ms: [searchMs, firstMs + 200],
      attributes: {
        ...CHAT,
        'gen_ai.usage.input_tokens': 1000 + (number % 7),
        'gen_ai.usage.output_tokens': 11,
        'gen_ai.input.messages': LONG_PROMPT,
        'ttft.chunk_offsets_ms': Array.from({ length: 11 }, (_, chunk) => 300 + 20 * chunk),
      },
      events: { 'ttft.first_content.received': firstMs },
    },
  ]);
}

/** 40 requests from this number on, which all wait 300 ms more than their search takes. */
export const day = (first: number, searchMs: number) =>
  Array.from({ length: 40 }, (_, at) => answerLine(first + at, searchMs)).join('');

/** 120 requests that wait 400 ms, but for ten in the middle whose search makes it 2.4 s. A quarter are from `eu`. */
export const dayWithSpike = () =>
  Array.from({ length: 120 }, (_, number) => answerLine(number, number >= 55 && number < 65 ? 2100 : 100)).join('');

/** Two model calls, with first content at 150 and 900 ms. Nothing says which the user saw, so the last is taken. */
export const twoCalls = () =>
  traceLine(0, [
    { name: 'POST /answer', ms: [0, 1000] },
    { name: 'draft', ms: [0, 400] },
    {
      name: 'chat small',
      ms: [0, 400],
      parent: 1,
      attributes: { ...CHAT, 'gen_ai.response.time_to_first_chunk': '0.15' },
      events: { began: 150 },
    },
    { name: 'review', ms: [400, 1000] },
    {
      name: 'chat small',
      ms: [400, 1000],
      parent: 3,
      attributes: { ...CHAT, 'gen_ai.response.time_to_first_chunk': '0.5' },
    },
  ]);

/** One request in Zipkin's format: a span named `batch`, and this many named `item` below it. */
export function wideTrace(children: number): string {
  const idOf = (at: number) => (at + 1).toString(16).padStart(16, '0');
  const spans = Array.from({ length: children + 1 }, (_, at) => ({
    traceId: 'ab'.repeat(16),
    id: idOf(at),
    parentId: at === 0 ? undefined : idOf(0),
    name: at === 0 ? 'batch' : 'item',
    timestamp: 1_790_000_000_000_000 + 1000 * at,
    duration: at === 0 ? 1000 * (children + 1) : 1000,
  }));
  return JSON.stringify(spans);
}
