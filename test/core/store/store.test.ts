import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readChunks } from '../../../src/core/formats';
import { StringPool } from '../../../src/core/store/string-pool';
import {
  attributesOf,
  dump,
  messagesOf,
  nanosAt,
  otlpRequest,
  otlpSpan,
  read,
  spanId,
  spansOf,
  textAttribute,
} from '../formats/support';

it('is the same in any order of spans, repeats included', () => {
  const spans = Array.from({ length: 12 }, (_, number) =>
    otlpSpan(number, {
      traceId: `${number % 3}`.padStart(32, 'f'),
      parentSpanId: spanId(number % 3),
      startTimeUnixNano: nanosAt(number >> 2),
    }),
  );
  spans.push({ ...spans[4], endTimeUnixNano: undefined }, spans[5]);
  const expected = dump(read(otlpRequest(spans.slice(0, 12))));
  const shuffled = fc.shuffledSubarray(spans, { minLength: spans.length });
  fc.assert(
    fc.property(shuffled, (order) => void expect(dump(read(otlpRequest(order)))).toEqual(expected)),
    { seed: 3 },
  );
});

it('counts a span in two files once, and gathers many repeats into one problem', () => {
  const lines = [1, 2, 3, 4, 5].map((number) => JSON.stringify(otlpRequest([otlpSpan(number)]))).join('\n');
  const input = read(lines, lines);
  expect(input.counts.spans).toBe(5);
  expect(input.problems).toMatchObject([{ path: 'file-1' }]);
  expect(messagesOf(input)[0]).toMatch(/once: 5, at line 1 .*, line 2 .*, line 3 .*, …$/);
});

it('gives no length to a span that lacks a time or ends before it starts', () => {
  const input = read(
    otlpRequest([
      otlpSpan(1, { endTimeUnixNano: '0' }),
      otlpSpan(2, { endTimeUnixNano: nanosAt(0) }),
      otlpSpan(3, { startTimeUnixNano: undefined }),
    ]),
  );
  expect(spansOf(input).map(({ startMs, endMs, hasEnd }) => [startMs, endMs, hasEnd])).toEqual([
    [0, 0, false],
    [1, 1, false],
    [12, 12, false],
  ]);
  expect(messagesOf(input)).toEqual([
    expect.stringMatching(/lack a start or an end.*: 2,/),
    expect.stringMatching(/before they start.*: 1,/),
  ]);
});

it.each([
  ['microseconds', '1790000000003001', 3.001],
  ['milliseconds', '1790000000003', 3],
  ['picoseconds', '1790000000003000001000', 3.000001],
  ['no unit that fits', '1790000001003001', (1790000001003001 - 1.79e18) / 1e6],
])('places an event whose time is in %s', (_, timeUnixNano, timeMs) => {
  const [span] = spansOf(read(otlpRequest([otlpSpan(0, { events: [{ timeUnixNano }] })])));
  expect(span.events()[0].timeMs).toBeCloseTo(timeMs, timeMs < 0 ? 2 : 9);
});

it('skips an event that has no time rather than invent one', () => {
  const input = read(otlpRequest([otlpSpan(0, { events: [{ name: 'first' }] })]));
  expect([spansOf(input)[0].events(), messagesOf(input)]).toEqual([[], [expect.stringMatching(/without a time/)]]);
});

it('has one object for each distinct resource', () => {
  const [a, b, c] = spansOf(
    read(otlpRequest([otlpSpan(1)]), otlpRequest([otlpSpan(2)]), otlpRequest([otlpSpan(3)], 'other')),
  );
  expect([a.resource === b.resource, a.resource === c.resource]).toEqual([true, false]);
});

it('digests strings of any length, asks once for each key, and ignores a digest that throws', () => {
  const asked = [];
  const digests = (key) => (
    asked.push(key),
    { body: (text) => ({ length: text.length, lines: text.split('\n') }), bad: JSON.parse }[key]
  );
  const attributes = [textAttribute('body', 'x\n'.repeat(500)), textAttribute('bad', '{')];
  const events = [{ timeUnixNano: nanosAt(1), attributes: [textAttribute('body', 'abc')] }];
  const chunks = [Buffer.from(JSON.stringify(otlpRequest([otlpSpan(1, { attributes, events })])))];
  const [span] = spansOf(readChunks([{ path: 'spans', chunks }], { digests }));
  expect([span.get('length'), span.events()[0].get('length')]).toEqual([1000, 3]);
  expect(span.get('lines')).toHaveLength(501);
  expect(attributesOf(span)).toEqual({ body: { bytes: 1000 }, bad: '{' });
  expect(asked.filter((key) => key === 'body')).toHaveLength(1);
});

it('links a chain 50,000 spans deep', () => {
  const chain = Array.from({ length: 50_000 }, (_, number) =>
    otlpSpan(number, { spanId: String(1e15 + number), parentSpanId: String(1e15 + number - 1) }),
  );
  expect(spansOf(read(otlpRequest(chain))).every((span) => span.parentRow === span.row - 1)).toBe(true);
});

it('gives each distinct string one number', () => {
  const pool = new StringPool();
  const texts = Array.from({ length: 20_000 }, (_, number) => `é${number}`.repeat(1 + (number % 9)));
  const ids = texts.map((_, id) => id);
  expect([...texts, ...texts].map((text) => pool.intern(text))).toEqual([...ids, ...ids]);
  expect(ids.map((id) => pool.text(id))).toEqual(texts);
});
