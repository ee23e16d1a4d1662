import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { HAR } from '../../../src/core/store/har-keys';
import { dump, messagesOf, read, reverseKeys, sample, sampleJson, spansOf } from './support';

const [ENTRY] = sampleJson('browser.har').log.entries;
const har = (changes, name = 'WebInspector') => ({ log: { creator: { name }, entries: [{ ...ENTRY, ...changes }] } });
const only = (file) => spansOf(read(file))[0];

it('lays out entries, server-sent events and socket messages', () => {
  expect(dump(read(sample('browser.har')))).toMatchObject([
    {
      name: 'POST /answer',
      kind: 'client',
      traceId: null,
      epochMs: 1_790_000_000_000,
      endMs: 400,
      resource: { [HAR.creator]: 'WebInspector' },
      attributes: {
        'http.request.header.accept': 'a, b',
        'http.response.status_code': 200,
        [HAR.connect]: 40,
        [HAR.ssl]: 25,
      },
      events: [
        {
          name: HAR.serverSentEvent,
          timeMs: 200,
          attributes: { [HAR.messageName]: 'delta', [HAR.messageData]: 'Hel' },
        },
        { name: HAR.serverSentEvent, timeMs: 300 },
      ],
    },
    {
      events: [
        { name: HAR.socketSent, timeMs: 4000 },
        { name: HAR.socketReceived, timeMs: 4500 },
      ],
    },
  ]);
  expect(only(har({})).get(HAR.blocked)).toBeUndefined();
});

it.each([
  ['inside', { time: 400 }, 40, 400],
  ['inside, with a total 1 ms above the sum', { time: 401 }, 40, 400],
  ['inside, with no total', { time: null }, 40, 400],
  ['beside, by the total', { time: 425 }, 65, 425],
  ['beside, by its size', { time: null, timings: { ...ENTRY.timings, ssl: 50 } }, 90, 450],
])('finds `ssl` %s', (_, changes, connectMs, endMs) => {
  const span = only(har(changes));
  expect([span.get(HAR.connect), span.endMs]).toEqual([connectMs, endMs]);
});

it('knows that Playwright adds `ssl` to its total although `connect` holds it', () => {
  const file = har({ time: 425 }, 'Playwright');
  for (const span of [only(file), only(reverseKeys(file))])
    expect([span.get(HAR.connect), span.endMs]).toEqual([40, 400]);
});

it('takes the total where phases are missing, and knows no length without either', () => {
  expect(only(har({ timings: {} })).endMs).toBe(400);
  expect(only(har({ timings: {}, time: -1 })).hasEnd).toBe(false);
});

it.each([
  ['Polly.JS', true],
  ['Insomnia REST Client', true],
  ['a script', true],
  ['Firefox', undefined],
])('knows whether a lone `wait` from %s is the whole exchange', (creator, isWhole) => {
  const file = har({ timings: { send: 0, wait: 400, receive: 0 } }, creator);
  expect(only(file).get(HAR.waitIsWhole)).toBe(isWhole);
  expect(only(reverseKeys(file)).get(HAR.waitIsWhole)).toBe(isWhole);
});

it('decodes base64 bodies, and Polly’s compressed chunks', () => {
  const packed = gzipSync('data: é\n\n');
  const chunks = [packed.subarray(0, 7), packed.subarray(7)].map((chunk) => chunk.toString('base64'));
  for (const text of [Buffer.from('data: é\n\n').toString('base64'), JSON.stringify(chunks)]) {
    expect(only(har({ response: { content: { text, encoding: 'base64' } } })).get(HAR.responseBody)).toBe(
      'data: é\n\n',
    );
  }
});

it('keeps only the text of messages that were timed on another clock', () => {
  const input = read(har({ _eventSourceMessages: [{ time: 8123.4, eventName: 'delta', data: 'Hi' }] }));
  expect(dump(input)).toMatchObject([{ events: [], attributes: { [HAR.responseBody]: 'event: delta\ndata: Hi\n\n' } }]);
  expect(messagesOf(input)).toEqual([expect.stringMatching(/another clock/)]);
});

it('counts identical entries', () => {
  expect(read({ log: { entries: [ENTRY, ENTRY] } }).counts).toEqual({ traces: 0, spans: 0, harEntries: 2 });
});

it('takes a time of 0 with no phases for unknown, and one with phases for 0', () => {
  const problemsOf = (timings) => messagesOf(read(har({ time: 0, timings, _eventSourceMessages: [] })));
  expect(problemsOf({})).toEqual([expect.stringContaining('no known length')]);
  expect(problemsOf({ send: 0, wait: 0, receive: 0 })).toEqual([]);
});
