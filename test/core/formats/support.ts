import { english } from '../../../src/core/text/message';
import { readFileSync } from 'node:fs';
import { readChunks } from '../../../src/core/formats';

export const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
export const PROMPT = 'Réponds à ceci: "why?"\n'.repeat(12);

export const fixture = (path) => readFileSync(new URL(`../../fixtures/${path}`, import.meta.url));
export const sample = (name) => fixture(`formats/${name}`);
export const sampleJson = (name) => JSON.parse(sample(name).toString());

const toBytes = (content) =>
  content instanceof Uint8Array
    ? content
    : Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));

/** Each content is a file: bytes, text, or a value to write as JSON. */
export const read = (...contents) =>
  readChunks(contents.map((content, index) => ({ path: `file-${index}`, chunks: [toBytes(content)] })));

export const spansOf = ({ store }) =>
  Array.from({ length: store.rowCount }, (_, row) => store.span(row)).filter(
    ({ trace }) => !store.replacedTraces.has(trace),
  );
export const namesOf = (input) => spansOf(input).map((span) => span.name);
export const messagesOf = (input) => input.problems.map((problem) => english(problem.message));

export const attributesOf = (owner) =>
  Object.fromEntries(Array.from(owner.entries(), ([key, value]) => [key, value.long ? { bytes: value.bytes } : value]));

/** Everything in a store, as plain data. */
export const dump = (input) =>
  spansOf(input).map((span) => ({
    traceId: input.store.traceId(span.trace),
    epochMs: input.store.traceEpochMs(span.trace),
    id: span.id,
    parentId: span.parentId,
    parentRow: span.parentRow,
    name: span.name,
    kind: span.kind,
    failed: span.failed,
    startMs: span.startMs,
    endMs: span.endMs,
    hasEnd: span.hasEnd,
    resource: attributesOf(span.resource),
    scope: span.scope,
    attributes: attributesOf(span),
    events: span.events().map((event) => ({ name: event.name, timeMs: event.timeMs, attributes: attributesOf(event) })),
  }));

export const spanId = (number) => number.toString(16).padStart(16, 'a');
export const nanosAt = (ms) => String(1_790_000_000_000_000_000n + BigInt(ms) * 1_000_000n);

export const otlpSpan = (number, fields = {}) => ({
  traceId: TRACE_ID,
  spanId: spanId(number),
  name: `span ${number}`,
  startTimeUnixNano: nanosAt(number),
  endTimeUnixNano: nanosAt(number + 10),
  ...fields,
});

export const otlpRequest = (spans, service = 'api') => ({
  resourceSpans: [
    { resource: { attributes: [{ key: 'service.name', value: { stringValue: service } }] }, scopeSpans: [{ spans }] },
  ],
});

export const textAttribute = (key, stringValue) => ({ key, value: { stringValue } });

/** The same JSON value with the members of every object in reverse. */
export function reverseKeys(value) {
  if (Array.isArray(value)) return value.map(reverseKeys);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([key, item]) => [key, reverseKeys(item)]),
  );
}

/** Chunks of the given sizes, over and over. */
export function cutUp(bytes, sizes) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
    chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
  }
  return chunks;
}
