import { inspect } from 'node:util';
import { expect, it } from 'vitest';
import { otlpRequest, otlpSpan, read, spanId, spansOf, TRACE_ID } from './support';

const OTHER_TRACE = '0af7651916cd43dd8448eb211c80319c';
const LINK = { traceId: OTHER_TRACE, spanId: spanId(9) };
const STATE = 'ot=th:8';

const field = (number, ...parts) => {
  const bytes = Buffer.concat(parts);
  const length = bytes.length < 128 ? [bytes.length] : [(bytes.length % 128) | 128, bytes.length >> 7];
  return Buffer.concat([Buffer.from([number * 8 + 2, ...length]), bytes]);
};
const ids = (trace, span) => [field(1, Buffer.from(trace, 'hex')), field(2, Buffer.from(span, 'hex'))];
const protobufSpan = [
  ...ids(TRACE_ID, spanId(1)),
  field(3, Buffer.from(STATE)),
  field(13, ...ids(OTHER_TRACE, spanId(9))),
];

const jaegerSpan = (references, tags = []) => ({
  traceID: TRACE_ID,
  spanID: spanId(1),
  operationName: 'consume',
  references,
  tags,
});
const base64 = (hex) => Buffer.from(hex, 'hex').toString('base64');

it.each(
  Object.entries({
    'OTLP JSON': otlpRequest([otlpSpan(1, { traceState: STATE, links: [LINK, { traceId: '', spanId: '' }, null] })]),
    'OTLP JSON in snake case and base64': otlpRequest([
      otlpSpan(1, { trace_state: STATE, links: [{ trace_id: base64(OTHER_TRACE), span_id: base64(spanId(9)) }] }),
    ]),
    'OTLP protobuf': field(1, field(2, field(2, ...protobufSpan))),
    Jaeger: jaegerSpan(
      [
        { refType: 'CHILD_OF', traceID: OTHER_TRACE, spanID: spanId(9) },
        { refType: 'CHILD_OF', traceID: TRACE_ID, spanID: spanId(2) },
      ],
      [{ key: 'w3c.tracestate', value: STATE }],
    ),
    Zipkin: {
      traceId: TRACE_ID,
      id: spanId(1),
      tags: { 'w3c.tracestate': STATE, 'otlp.link.0': `${OTHER_TRACE}|${spanId(9)}||{}|0` },
    },
    "Python's console": {
      context: { trace_id: `0x${TRACE_ID}`, span_id: `0x${spanId(1)}`, trace_state: "['{key=ot, value=th:8}']" },
      start_time: '2026-09-21T14:00:00Z',
      links: [{ context: { trace_id: `0x${OTHER_TRACE}`, span_id: `0x${spanId(9)}` } }],
    },
    "JavaScript's console": inspect(
      { traceId: TRACE_ID, id: spanId(1), traceState: STATE, kind: 0, status: { code: 0 }, links: [{ context: LINK }] },
      { depth: 3 },
    ),
  }),
)('keeps the links and the trace state of %s', (_, content) => {
  const [{ links, traceState }] = spansOf(read(content));
  expect({ links, traceState }).toEqual({ links: [LINK], traceState: STATE });
});

it("takes Jaeger's FOLLOWS_FROM for a link, also where it stands in for the parent", () => {
  const [span] = spansOf(read(jaegerSpan([{ refType: 'FOLLOWS_FROM', spanID: spanId(2) }])));
  expect([span.parentId, span.links]).toEqual([spanId(2), [{ traceId: TRACE_ID, spanId: spanId(2) }]]);
});

it('gives a repeated span its links once, and none to the span after one that was skipped', () => {
  const linked = otlpSpan(1, { links: [LINK], traceState: STATE });
  const input = read(otlpRequest([linked, linked, { ...linked, spanId: '' }, otlpSpan(2)]));
  expect(spansOf(input).map(({ links, traceState }) => [links, traceState])).toEqual([
    [[LINK], STATE],
    [[], null],
  ]);
  expect(input.counts.traces).toBe(1);
});

it('tells a count of no dropped events from no count', () => {
  const spans = [undefined, null, 0, 7].map((droppedEventsCount, at) => otlpSpan(at + 1, { droppedEventsCount }));
  expect(spansOf(read(otlpRequest(spans))).map((span) => span.droppedEvents)).toEqual([null, null, 0, 7]);
});
