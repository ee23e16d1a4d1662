import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { Xxh64 } from '../../../src/core/formats/bytes/xxh64';
import { attributesOf, cutUp, messagesOf, otlpRequest, otlpSpan, read, spansOf } from './support';

const lines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const treeOf = (input) => spansOf(input).map((span) => [span.name, span.parentRow, span.startMs, span.endMs]);
const TREE = [
  ['answer', -1, 0, 900],
  ['search', 0, 100, 350],
];
const EPOCH_MS = Date.parse('2026-09-21T14:00:00Z');
const iso = (ms) => new Date(EPOCH_MS + ms).toISOString();
const both = (row) => [row('answer', 'a', null, 0, 900), row('search', 'b', 'a', 100, 350)];

describe('flat span rows', () => {
  const SPELLINGS = {
    'snake case and ISO times': (name, span_id, parent_span_id, from, to) => ({
      trace_id: 't',
      span_id,
      parent_span_id,
      name,
      start_time: iso(from),
      end_time: iso(to),
    }),
    'camel case and a named duration': (name, spanId, parentId, from, to) => ({
      traceId: 't',
      spanId,
      parentId,
      spanName: name,
      startTimeMs: EPOCH_MS + from,
      durationUs: 1000 * (to - from),
    }),
    'no trace id, and times from the start': (name, id, parent, from, to) => ({
      id,
      parent,
      operation: name,
      start_ms: from,
      end_ms: to,
    }),
    'a type, as Langfuse has': (name, id, parent_id, from, to) => ({
      id,
      parent_id,
      trace_id: 't',
      type: 'step',
      name,
      start_time: iso(from),
      end_time: iso(to),
    }),
    'a span_kind, as Phoenix has': (name, span_id, parent_id, from, to) => ({
      span_id,
      parent_id,
      trace_id: 't',
      span_kind: 'SERVER',
      name,
      start_time: iso(from),
      duration_ms: to - from,
    }),
    "OTLP's times beside another parent": (name, span_id, parent_id, from, to) => ({
      span_id,
      parent_id,
      trace_id: 't',
      name,
      start_time_unix_nano: `${EPOCH_MS + from}000000`,
      end_time_unix_nano: `${EPOCH_MS + to}000000`,
    }),
    "the JavaScript SDK's objects": (name, spanId, parent, from, to) => ({
      name,
      spanContext: { traceId: 't', spanId },
      parentSpanContext: parent && { spanId: parent },
      startTime: [EPOCH_MS / 1000, from * 1e6],
      endTime: [EPOCH_MS / 1000, to * 1e6],
    }),
  };

  it.each(Object.entries(SPELLINGS))('are read with %s, in a list, under spans, or one a line', (_, row) => {
    for (const file of [both(row), { spans: both(row) }, lines(...both(row).reverse())]) {
      const input = read(file);
      expect([input.files[0].format, treeOf(input), messagesOf(input)]).toEqual(['span-rows', TREE, []]);
    }
  });

  it('take parents that are objects with integer ids', () => {
    const context = (id) => `{"trace_id": ${2n ** 127n}, "span_id": ${2n ** 63n + id}}`;
    const row = (name, id, parent, from, to) =>
      `{"name":"${name}","context":${context(id)},"parent":${parent},"start_time":${EPOCH_MS + from}000000,"end_time":${EPOCH_MS + to}000000}\n`;
    const input = read(row('answer', 1n, null, 0, 900) + row('search', 2n, context(1n), 100, 350));
    expect(treeOf(input)).toEqual(TREE);
    expect(spansOf(input).map((span) => span.id)).toEqual(['8000000000000001', '8000000000000002']);
  });

  it('keep lists apart whose ids start again, and follow nested children', () => {
    const spans = [
      {
        id: 1,
        name: 'answer',
        start_ms: 0,
        end_ms: 900,
        children: [{ id: 2, name: 'search', start_ms: 100, end_ms: 350 }],
      },
    ];
    expect(treeOf(read({ spans }))).toEqual(TREE);
    expect(read([{ spans }, { spans }]).counts).toMatchObject({ traces: 2, spans: 4 });
  });

  it.each([
    ['a duration with no unit', { start: iso(0), duration: 5 }, /Durations that name no unit/],
    ['a time with no zone', { start: '2026-09-21 14:00:00.5', duration_ms: 5 }, /no zone were read as UTC/],
    ['a parent that holds no id', { start: iso(0), end: iso(5), parent: { ref: 'a' } }, /parent cannot be read/],
    ['a parent of an unknown spelling', { start: iso(0), end: iso(5), parent_step: 'a' }, /parent cannot be read/],
  ])('warn of %s', (_, fields, warning) => {
    expect(messagesOf(read([{ trace_id: 't', span_id: 'b', name: 'x', ...fields }]))).toEqual([
      expect.stringMatching(warning),
    ]);
  });

  it('warn where no row has a parent, and refuse a start of no known unit', () => {
    const row = (span_id) => ({ trace_id: 't', span_id, name: 'x', start: iso(0), end: iso(5) });
    expect(messagesOf(read([row('a'), row('b')]))).toEqual([
      expect.stringMatching(/No span in this file names a parent/),
    ]);
    expect(() => read([{ ...row('a'), start: 12, end: 40 }])).toThrow(/name the unit/);
  });

  it('are not seen in log lines or in a calendar', () => {
    const times = { name: 'x', start: iso(0), end: iso(5) };
    expect(() =>
      read([
        { ...times, span_id: 'a', message: 'done' },
        { ...times, id: 1 },
      ]),
    ).toThrow(/no spans/);
  });
});

const CLICKHOUSE = lines(
  ...both((SpanName, SpanId, parent, from, to) => ({
    Timestamp: iso(from),
    TraceId: 't',
    SpanId,
    ParentSpanId: parent ?? '',
    SpanName,
    SpanKind: parent ? 'Client' : 'Server',
    ServiceName: 'api',
    SpanAttributes: { 'http.response.status_code': '200' },
    Duration: String(1e6 * (to - from)),
    StatusCode: parent ? 'Error' : 'Unset',
    'Events.Timestamp': parent ? [] : [iso(400)],
    'Events.Name': parent ? [] : ['sent'],
    'Events.Attributes': parent ? [] : [{ n: '1' }],
    'Links.TraceId': ['u'],
    'Links.SpanId': ['z'],
  })),
);

describe('ClickHouse', () => {
  it('has nanoseconds, typed attributes, and parallel lists of events and links', () => {
    const input = read(CLICKHOUSE);
    const [root, child] = spansOf(input);
    expect([input.files[0].format, treeOf(input), messagesOf(input)]).toEqual(['clickhouse', TREE, []]);
    expect([root.kind, root.resource.service, child.failed]).toEqual(['server', 'api', true]);
    expect(attributesOf(root)).toEqual({ 'http.response.status_code': 200 });
    expect(root.events().map((event) => [event.name, event.timeMs, event.get('n')])).toEqual([['sent', 400, 1]]);
    expect(child.links).toEqual([{ traceId: 'u', spanId: 'z' }]);
  });
});

describe('LangSmith runs', () => {
  const run = (name, id, parent_run_id, from, to) => ({
    id,
    name,
    parent_run_id,
    trace_id: 'a',
    run_type: 'chain',
    start_time: iso(from).slice(0, -1),
    end_time: iso(to).slice(0, -1),
  });

  it('are read as a list, nested, and as the halves that the SDK sends', () => {
    const [root, child] = both(run);
    const order = '20260921T140000000000Za.20260921T140000100000Zb';
    const halves = {
      post: [root, { id: 'b', name: 'search', run_type: 'tool', dotted_order: order }],
      patch: [{ id: 'b', dotted_order: order, end_time: child.end_time }],
    };
    for (const file of [{ runs: [root, child] }, { ...root, child_runs: [child] }, halves]) {
      const input = read(file);
      expect([input.files[0].format, treeOf(input), messagesOf(input)]).toEqual(['langsmith', TREE, []]);
    }
  });
});

describe('tables', () => {
  const LANGFUSE = [
    'id,traceId,type,name,startTime,endTime,parentObservationId,input,usageDetails,helpfulness',
    `"""a""","""t""","""SPAN""","""answer""","""${iso(0)}""","""${iso(900)}""",null,"two\nlines, one cell",{},[0.9]`,
    `b,t,GENERATION,search,${iso(100)},${iso(350)},a,,"{""input"":12}",`,
  ];

  it.each([
    ['as exported', LANGFUSE.join('\n')],
    ['from a spreadsheet', `\ufeffObservations\r\n\r\n${LANGFUSE.join('\r\n')}\r\n,,,,,,,,,\r\n`],
    ['with quotes escaped as in JSON', LANGFUSE.join('\n').replace('two\nlines,', String.raw`\"two\", lines,`)],
    ['in UTF-16', Buffer.from(`\ufeff${LANGFUSE.join('\n')}`, 'utf16le')],
  ])("read Langfuse's %s", (_, file) => {
    const input = read(file);
    expect([input.files[0].format, treeOf(input), messagesOf(input)]).toEqual(['langfuse', TREE, []]);
    const [root, child] = spansOf(input);
    expect(root.get('langfuse.score.helpfulness')).toBe(0.9);
    expect(child.get('langfuse.observation.usage_details')).toBe('{"input":12}');
  });

  it('read decimal commas between semicolons, and warn of what may be thousands', () => {
    expect(messagesOf(read('id;parent;name;start_ms;duration_ms\na;;answer;0;1.200'))).toEqual([
      expect.stringMatching(/thousands/),
    ]);
    expect(treeOf(read('id;parent;name;start_ms;duration_ms\na;;answer;0;900,5\n'))).toEqual([
      ['answer', -1, 0, 900.5],
    ]);
  });

  it("read Phoenix's, whose lists are as Python prints them", () => {
    const time = (ms) => `${iso(ms).replace('T', ' ').slice(0, -1)}+00:00`;
    const input = read(
      [
        'context.span_id;name;span_kind;parent_id;start_time;end_time;events;context.trace_id;attributes.llm.token_count.prompt',
        `a;answer;CHAIN;;${time(0)};${time(900)};[];t;`,
        `b;search;LLM;a;${time(100)};${time(350)};[{'name': "it's None", 'timestamp': '${iso(200)}', 'attributes': {'ok': True}}];t;12`,
        'c;short row',
      ].join('\n'),
    );
    const child = spansOf(input)[1];
    expect([input.files[0].format, treeOf(input)]).toEqual(['phoenix', TREE]);
    expect(child.get('llm.token_count.prompt')).toBe(12);
    expect(child.events().map((event) => [event.name, event.timeMs, event.get('ok')])).toEqual([
      ["it's None", 200, true],
    ]);
    expect(messagesOf(input)).toEqual([expect.stringMatching(/do not fit the header.*line 4/)]);
  });
});

it.each([
  [
    'Sentry',
    {
      event_id: 'e',
      start_timestamp: 1,
      timestamp: 2,
      spans: [{ span_id: 'a', op: 'db', start_timestamp: 1, timestamp: 2 }],
    },
  ],
  [
    'Datadog',
    [[{ trace_id: 1, span_id: 2, name: 'web', resource: 'GET /', service: 'api', start: 1.79e18, duration: 5 }]],
  ],
  ['Datadog', { trace: { root_id: '2', spans: { 2: { span_id: '2' } } } }],
  ['X-Ray', { Traces: [{ Id: '1-a', Segments: [{ Id: 'a', Document: '{}' }] }] }],
  ['k6', lines({ type: 'Point', metric: 'http_req_waiting', data: { time: iso(0), value: 5 } })],
  ['k6', 'metric_name,timestamp,metric_value,scenario\nhttp_reqs,1790000000,1,default\n'],
  ['Parquet', 'PAR1\0\0'],
])('%s is refused by its name, with what to do instead', (name, file) => {
  expect(() => read(file)).toThrow(new RegExp(`${name}.*(Export|exporter)`));
});

describe('checksums', () => {
  it.each([
    ['', 0x51d8e999],
    ['Nobody inspects the spammish repetition', 0x8a378bf1],
  ])('XXH64 of "%s" is the published one, however it is cut', (text, low) => {
    const hash = new Xxh64();
    for (const chunk of cutUp(Buffer.from(text), [7])) hash.add(chunk);
    expect(hash.low32()).toBe(low);
  });

  it('show a changed digit in zstd', () => {
    const content = Buffer.from(lines(otlpRequest([otlpSpan(1)])));
    const hash = new Xxh64();
    hash.add(content);
    // A frame of one block that is stored as it is, with a checksum.
    const frame = Buffer.concat([Buffer.from('28b52ffd0450000000', 'hex'), content, Buffer.alloc(4)]);
    frame.writeUIntLE((content.length << 3) | 1, 6, 3);
    frame.writeUInt32LE(hash.low32(), frame.length - 4);
    expect(messagesOf(read(frame))).toEqual([]);
    frame[frame.indexOf('1790') + 18] ^= 1;
    expect(messagesOf(read(frame))).toEqual([expect.stringMatching(/damaged/)]);
  });

  it('show a changed digit in zip, and in which file', () => {
    const file = (number) => Buffer.from(lines(otlpRequest([otlpSpan(number)])));
    const zip = Buffer.from(zipSync({ 'a.json': file(1), 'b.json': file(2) }, { level: 0 }));
    expect(messagesOf(read(zip))).toEqual([]);
    zip[zip.indexOf('"1790') + 19] ^= 1;
    expect(read(zip).problems.map(({ path }) => path)).toEqual(['file-0/a.json']);
  });
});
