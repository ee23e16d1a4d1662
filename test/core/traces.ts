/** Writes small traces and HARs for tests. Times are ms from a fixed moment. */
import { english } from '../../src/core/text/message';
import { requestJson } from '../../src/core/report/json';
import { expect } from 'vitest';
import { parseConfig } from '../../src/core/config/parse';
import { lowerMs, upperMs } from '../../src/core/model/measure';
import { setFromText } from '../../src/core/open';
import { EPOCH_MS, otlp } from '../support/span-trees';

export * from '../support/span-trees';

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
