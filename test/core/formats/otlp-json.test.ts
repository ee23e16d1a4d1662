import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readChunks } from '../../../src/core/formats';
import {
  cutUp,
  dump,
  messagesOf,
  otlpRequest,
  otlpSpan,
  read,
  reverseKeys,
  spansOf,
  textAttribute,
  TRACE_ID,
} from './support';

const KINDS = ['unspecified', 'internal', 'server', 'client', 'producer', 'consumer'];
const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii', maxLength: 400, size: 'max' }));
const finite = fc.double({ noNaN: true, noDefaultInfinity: true });
const anyValue = fc.oneof(
  text.map((stringValue) => ({ stringValue })),
  fc.maxSafeInteger().map((value) => ({ intValue: value % 2 ? value : String(value) })),
  finite.map((doubleValue) => ({ doubleValue })),
  fc.boolean().map((boolValue) => ({ boolValue })),
  fc.array(finite).map((list) => ({ arrayValue: { values: list.map((doubleValue) => ({ doubleValue })) } })),
);
const pairs = (key) => fc.array(fc.record({ key, value: anyValue }), { maxLength: 5 });
// Keys that repeat, with values of any type, make the reader expect what it saw before, rightly and wrongly.
const attributes = fc.oneof(
  pairs(fc.string({ unit: 'binary', maxLength: 4 })),
  pairs(fc.constantFrom('url.path', 'url.patH', 'é"')),
  text.map((stringValue) => ['a', 'b', 'a', 'b'].map((key) => ({ key, value: { stringValue } }))),
);
const spanFields = fc.record({
  name: text,
  kind: fc.nat(5),
  attributes,
  status: fc.record({ code: fc.nat(2) }),
  unknownMember: fc.jsonValue({ maxDepth: 3 }),
  events: fc.array(fc.record({ name: text, timeUnixNano: fc.constant('1790000000000000007'), attributes }), {
    maxLength: 2,
  }),
});

function plainValue({ stringValue, intValue, doubleValue, boolValue, arrayValue }) {
  if (stringValue !== undefined && Buffer.byteLength(stringValue) > 256)
    return { bytes: Buffer.byteLength(stringValue) };
  return stringValue ?? doubleValue ?? boolValue ?? arrayValue?.values.map(plainValue) ?? Number(intValue);
}
const plain = (list) => Object.fromEntries(list.map(({ key, value }) => [key, plainValue(value)]));
const escapeNonAscii = (json) =>
  json.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

it('reads what JSON.parse reads, however it is printed and cut into chunks', () => {
  const style = fc.record({ indent: fc.nat(2), reversed: fc.boolean(), ascii: fc.boolean() });
  const sizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });
  const property = fc.property(
    fc.array(spanFields, { minLength: 1, maxLength: 4 }),
    style,
    sizes,
    (list, { indent, reversed, ascii }, chunkSizes) => {
      const request = otlpRequest(list.map((fields, index) => otlpSpan(index, fields)));
      const printed = JSON.stringify(reversed ? reverseKeys(request) : request, null, indent);
      const json = ascii ? escapeNonAscii(printed) : printed;
      const expected = JSON.parse(json).resourceSpans[0].scopeSpans[0].spans.map((span, index) => ({
        traceId: span.traceId,
        epochMs: 1_790_000_000_000,
        id: span.spanId,
        parentId: null,
        parentRow: -1,
        name: span.name,
        kind: KINDS[span.kind],
        failed: span.status.code === 2,
        startMs: index,
        endMs: index + 10,
        hasEnd: true,
        resource: { 'service.name': 'api' },
        scope: { name: '', version: '' },
        attributes: plain(span.attributes),
        events: span.events.map((event) => ({
          name: event.name,
          timeMs: 0.000007,
          attributes: plain(event.attributes),
        })),
      }));
      const input = readChunks([{ path: 'spans', chunks: cutUp(Buffer.from(json), chunkSizes) }]);
      expect(dump(input)).toEqual(expected);
      expect(input.problems).toEqual([]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('reads values that repeat, that begin alike, and that all differ', () => {
  const valuesOf = (number) => ({
    few: ['', 'a', 'ab', 'a"b', 'eu-west-1', 'eu-west-10'][number % 6],
    many: `tenant-${number % 40}`,
    each: `id-${number}`,
    [`key-${number}`]: 'x',
  });
  const numbers = Array.from({ length: 5000 }, (_, number) => number);
  const spans = numbers.map((number) =>
    otlpSpan(number, {
      spanId: (number + 1).toString(16).padStart(16, '0'),
      name: `step ${number % 30}`,
      attributes: Object.entries(valuesOf(number)).map(([key, value]) => textAttribute(key, value)),
    }),
  );
  const found = dump(read(otlpRequest(spans))).map(({ name, attributes }) => [name, attributes]);
  expect(found).toEqual(numbers.map((number) => [`step ${number % 30}`, valuesOf(number)]));
});

it('takes the last of a repeated member, also the second time', () => {
  const pair = '{"key":"first","value":{"stringValue":"x"},"key":"last"}';
  const json = JSON.stringify(otlpRequest([1, 2].map((number) => otlpSpan(number, { attributes: ['PAIR'] }))));
  const found = dump(read(json.replaceAll('"PAIR"', pair))).map(({ attributes }) => attributes);
  expect(found).toEqual([{ last: 'x' }, { last: 'x' }]);
});

it('counts the lines inside attributes that it has seen before', () => {
  const attributes = ['a', 'b'].map((key) => textAttribute(key, 'x'));
  const spans = [1, 2, 3].map((number) => otlpSpan(number, { attributes }));
  const json = JSON.stringify(otlpRequest([...spans, { name: 'no ids' }]), null, 2);
  const line = json.split('\n').findIndex((text) => text.includes('no ids'));
  expect(messagesOf(read(json))).toEqual([expect.stringContaining(`at line ${line} (`)]);
});

it('reads the rarer kinds of value', () => {
  const values = {
    big: { intValue: '9007199254740993' },
    nan: { doubleValue: 'NaN' },
    empty: {},
    map: { kvlistValue: { values: [{ key: 'inner', value: { bool_value: true } }] } },
    words: { arrayValue: { values: [{ stringValue: 'stop' }] } },
    nested: { arrayValue: { values: [{ arrayValue: { values: [{ intValue: '1' }] } }] } },
  };
  const span = otlpSpan(1, {
    attributes: Object.entries(values).map(([key, value]) => ({ key, value })),
    droppedEventsCount: 3,
    links: null,
    status: null,
    parentSpanId: null,
  });
  const input = read(otlpRequest([span]));
  expect(dump(input)[0].attributes).toEqual({
    big: '9007199254740993',
    nan: NaN,
    'map.inner': true,
    words: ['stop'],
    nested: '[[1]]',
  });
  expect(spansOf(input)[0].droppedEvents).toBe(3);
});

it('reads ids in upper case and in base64, and zeros as no parent', () => {
  const span = otlpSpan(1, {
    traceId: TRACE_ID.toUpperCase(),
    spanId: 'C63A3gAAAAE=',
    parentSpanId: '0000000000000000',
  });
  expect(dump(read(otlpRequest([span])))).toMatchObject([
    { traceId: TRACE_ID, id: '0badc0de00000001', parentId: null },
  ]);
});

it('reads what Python writes: whole numbers with a point, and a bare NaN', () => {
  const attributes = [
    { key: 'score', value: { doubleValue: 0.5 } },
    { key: 'note', value: { stringValue: 'NaN' } },
  ];
  const text = JSON.stringify(otlpRequest([otlpSpan(1, { kind: 2, status: { code: 2 }, attributes })]));
  const [span] = dump(read(text.replaceAll('":2', '":2.0').replace('0.5', 'NaN')));
  expect([span.kind, span.failed, span.attributes]).toEqual(['server', true, { note: 'NaN' }]);
});
