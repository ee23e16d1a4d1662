/** Requests with known waits, which each store's stand-in holds in its own form. */
import { expect } from 'vitest';
import { openSet } from '../../../src/backend/open-set';
import { lowerMs } from '../../../src/core/model/measure';

export const START_MS = 1_790_000_000_000;
export const PROMPT = 'What is the PROMPT-CANARY?';

export const traceIdOf = (number) => `0${'a'.repeat(23)}${number.toString(16).padStart(8, '0')}`;
const firstChunkMsOf = (number) => 200 + (number % 7) * 10;

/** A request that calls its model `callMs` after it began. */
export function request(number, offsetMs, callMs = 100) {
  const shared = { traceId: traceIdOf(number), service: 'api' };
  const startMs = START_MS + offsetMs;
  const attributes = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': 'small',
    'gen_ai.input.messages': JSON.stringify([{ role: 'user', content: PROMPT }]),
    'gen_ai.response.time_to_first_chunk': firstChunkMsOf(number) / 1000,
  };
  return [
    {
      ...shared,
      id: 'b'.repeat(16),
      parentId: '',
      name: number % 2 ? 'ask' : 'other',
      kind: 'Server',
      startMs,
      endMs: startMs + callMs + 800,
      attributes: { lane: number % 3 },
    },
    {
      ...shared,
      id: 'c'.repeat(16),
      parentId: 'b'.repeat(16),
      name: 'chat',
      kind: 'Client',
      startMs: startMs + callMs,
      endMs: startMs + callMs + 700,
      attributes,
      firstChunkMs: firstChunkMsOf(number),
    },
  ];
}

export const numbersBelow = (count) => Array.from({ length: count }, (_, number) => number);
export const traffic = (count, everyMs = 100) => numbersBelow(count).map((number) => request(number, number * everyMs));

export const searchOf = (store, url, fields = {}) => ({
  store,
  url,
  tags: {},
  sinceEpochMs: START_MS,
  untilEpochMs: START_MS + 60_000,
  ...fields,
});

/** The file holds just these traces, each whole and with its true wait. Returns the set. */
export async function expectTraces(path, traces) {
  const set = await openSet([path]);
  const waits = set.requests.map((found) => [found.traceId, Math.round(lowerMs(found.metric('application')))]);
  const truth = traces.map(([root, call]) => [root.traceId, call.startMs - root.startMs + call.firstChunkMs]);
  expect(waits.sort()).toEqual(truth.sort());
  expect(set.input.counts.spans).toBe(traces.flat().length);
  return set;
}

/** One group for all the spans, whichever traces they are of. */
export function otlpGroup(spans, writeId = (hex) => hex) {
  const valueOf = (value) => (typeof value === 'string' ? { stringValue: value } : { doubleValue: value });
  const pairs = (attributes) => Object.entries(attributes).map(([key, value]) => ({ key, value: valueOf(value) }));
  const written = spans.map((span) => ({
    traceId: writeId(span.traceId),
    spanId: writeId(span.id),
    parentSpanId: writeId(span.parentId) || undefined,
    name: span.name,
    kind: `SPAN_KIND_${span.kind.toUpperCase()}`,
    startTimeUnixNano: `${span.startMs}000000`,
    endTimeUnixNano: `${span.endMs}000000`,
    attributes: pairs(span.attributes),
  }));
  return { resource: { attributes: pairs({ 'service.name': 'api' }) }, scopeSpans: [{ scope: {}, spans: written }] };
}
