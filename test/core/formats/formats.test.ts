import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import {
  attributesOf,
  dump,
  messagesOf,
  namesOf,
  PROMPT,
  read,
  reverseKeys,
  sample,
  sampleJson,
  spansOf,
  TRACE_ID,
} from './support';

// Every sample holds this trace, as far as its format can.
const ROOT = '00f067aa0ba902b7';
const common = {
  traceId: TRACE_ID,
  epochMs: 1_790_000_000_000,
  hasEnd: true,
  resource: { 'service.name': 'api' },
  scope: { name: 'app', version: '1.0' },
  failed: false,
  events: [],
};
const child = { ...common, parentId: ROOT, parentRow: 0, kind: 'client' };
const TRACE = [
  {
    ...common,
    id: ROOT,
    parentId: null,
    parentRow: -1,
    name: 'POST /answer',
    kind: 'server',
    startMs: 0,
    endMs: 900,
    attributes: { 'http.route': '/answer' },
  },
  {
    ...child,
    id: 'b7ad6b7169203331',
    name: 'search',
    startMs: 10,
    endMs: 60,
    failed: true,
    attributes: { cached: false, 'otel.status_description': 'timed out' },
  },
  {
    ...child,
    id: '53995c3f42cd8ad8',
    name: 'chat',
    startMs: 100,
    endMs: 880,
    attributes: { tokens: 42, temperature: 0.5, offsets: [250, 260.5], prompt: { bytes: Buffer.byteLength(PROMPT) } },
    events: [{ name: 'first', timeMs: 350, attributes: { index: 1 } }],
  },
];
const TREE = TRACE.map(({ kind, resource, scope, attributes, events, ...rest }) => rest);

describe('one trace in every format', () => {
  it.each([
    ['otlp.json', 'otlp-json'],
    ['otlp.jsonl', 'otlp-jsonl'],
    ['otlp.jsonl.gz', 'otlp-jsonl'],
    ['otlp.jsonl.zst', 'otlp-jsonl'],
    ['otlp.zip', 'otlp-json'],
    ['otlp.pb', 'otlp-protobuf'],
    ['collector.pb', 'otlp-protobuf'],
    ['collector-zstd.pb', 'otlp-protobuf'],
    ['tempo.json', 'tempo'],
    ['jaeger.json', 'jaeger'],
    ['zipkin.json', 'zipkin'],
    ['js-console.log', 'js-console'],
  ])('%s holds all of it', (name, format) => {
    const input = read(sample(name));
    expect(dump(input)).toEqual(TRACE);
    expect(input.files[0].format).toBe(format);
    expect(input.counts).toEqual({ traces: 1, spans: 3, harEntries: 0 });
    expect(input.problems).toHaveLength(name.endsWith('.log') ? 1 : 0);
  });

  it.each([
    ['python-console.log', 'python-console'],
    ['phoenix.jsonl', 'phoenix'],
    ['mlflow-2.json', 'mlflow'],
    ['mlflow-3.json', 'mlflow'],
    ['langfuse.json', 'langfuse'],
    ['langfuse-page.json', 'langfuse'],
    ['langfuse-rows.jsonl', 'langfuse'],
  ])('%s holds its tree', (name, format) => {
    const input = read(sample(name));
    expect(dump(input)).toMatchObject(TREE);
    expect(input.files).toMatchObject([{ format, spans: 3 }]);
  });

  it.each(['otlp.json', 'jaeger.json', 'zipkin.json', 'browser.har'])(
    '%s reads the same with its keys reversed and indented',
    (name) => {
      expect(dump(read(JSON.stringify(reverseKeys(sampleJson(name)), null, '\t')))).toEqual(dump(read(sample(name))));
    },
  );

  it.each([
    ['UTF-8 with a mark', (text) => Buffer.from(`\ufeff${text}`)],
    ['UTF-16LE', (text) => Buffer.from(text, 'utf16le')],
    ['UTF-16BE', (text) => Buffer.from(text, 'utf16le').swap16()],
    ['UTF-16BE with a mark', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
    ['a leading newline', (text) => `\n${text}`],
    ['a container log’s prefixes', (text) => text.replace(/^(?=.)/gm, 'collector-1  | [info] ')],
    ['gzip inside zip', (text) => zipSync({ 'a.gz': gzipSync(text), '__MACOSX/._a.gz': Buffer.from('x') })],
    ['an array', (text) => `[${text.trim().replaceAll('\n', ',')}]`],
    ['a `result` wrapper', (text) => text.replace(/^.+/gm, '{"result":$&}')],
    ['a `trace` wrapper', (text) => text.replace(/^.+/gm, '{"trace":$&,"metrics":{}}')],
  ])('OTLP reads with %s', (_, rewrite) => {
    expect(dump(read(rewrite(sample('otlp.jsonl').toString())))).toEqual(TRACE);
  });
});

describe('logs and metrics', () => {
  it.each(['logs.jsonl', 'logs.pb'])('%s attaches to spans from a later file, and reports the rest', (name) => {
    const input = read(sample(name), sample('otlp.json'));
    const [log, event] = spansOf(input)[2].events();
    expect([log.isLog, log.timeMs, event.isLog]).toEqual([true, 200, false]);
    expect(attributesOf(log)).toEqual({ 'log.body': 'slow', 'log.severity': 'WARN' });
    expect(input.files[0]).toMatchObject({ logs: 2, metrics: 1, spans: 0 });
    expect(messagesOf(input)).toEqual([expect.stringMatching(/^Log records.*: 1, at/)]);
    expect(() => read(sample(name))).toThrow(/only logs and metrics/);
  });
});

describe('Jaeger', () => {
  it('does not await a span that only follows its parent, and keeps ids that are not hex', () => {
    const span = (spanID, references) => ({
      traceID: 'A',
      spanID,
      operationName: spanID,
      startTime: 0,
      duration: 5,
      references,
      process: {},
    });
    const spans = spansOf(
      read({ spans: [span('A', null), span('B', [{ refType: 'FOLLOWS_FROM', traceID: 'A', spanID: 'A' }])] }),
    );
    expect(spans.map(({ id, parentRow, awaited }) => [id, parentRow, awaited])).toEqual([
      ['A', -1, true],
      ['B', 0, false],
    ]);
  });

  it('keeps the complete spans of a trace that is cut off before its processes, and says what they lack', () => {
    const text = sample('jaeger.json').toString();
    const input = read(text.slice(0, text.indexOf('"chat"')));
    expect(namesOf(input)).toEqual(['POST /answer', 'search']);
    expect(messagesOf(input)).toEqual([expect.stringMatching(/cut off/), expect.stringMatching(/no service: 2/)]);
  });
});

describe('Zipkin', () => {
  const record = (id, serviceName, fields) => ({
    traceId: 'a03ee8fff1dcd9b9',
    id,
    localEndpoint: { serviceName },
    ...fields,
  });
  const records = [
    record('1', 'web', { kind: 'CLIENT', name: 'call', timestamp: 1000, duration: 900 }),
    record('1', 'api', { shared: true, name: 'serve', timestamp: 1100, duration: 700 }),
    record('1', 'api', { tags: { late: 'yes' }, annotations: [{ timestamp: 1500, value: 'flushed' }] }),
    record('2', 'api', { parentId: '1', name: 'query', timestamp: 1200, duration: 100 }),
    record('3', 'web', { parentId: '1', name: 'retry', timestamp: 1300, duration: 100 }),
  ];

  it.each([[records], [[records.toReversed()]]])('joins halves and fragments in any order', (list) => {
    const input = read(list);
    expect(dump(input)).toMatchObject([
      { name: 'call', parentRow: -1, traceId: '0000000000000000a03ee8fff1dcd9b9' },
      {
        name: 'serve',
        parentRow: 0,
        kind: 'server',
        attributes: { late: 'yes' },
        events: [{ name: 'flushed', timeMs: 0.5 }],
      },
      { name: 'query', parentRow: 1 },
      { name: 'retry', parentRow: 0 },
    ]);
    expect([input.counts.spans, input.problems]).toEqual([3, []]);
  });

  it.each(['"first":{"index":1}', '{"first":{"index":1}}', 'first|{"index":1}|0', 'first: {"index":1}'])(
    'reads the annotation %s',
    (value) => {
      const [{ events }] = dump(read([{ ...records[0], annotations: [{ timestamp: 1000, value }] }]));
      expect(events).toEqual([{ name: 'first', timeMs: 0, attributes: { index: 1 } }]);
    },
  );

  it('refuses version 1', () =>
    expect(() => read([record('1', 'web', { binaryAnnotations: [] })])).toThrow(/Zipkin v1/));
});

describe('Langfuse', () => {
  it.each(['langfuse.json', 'langfuse-page.json', 'langfuse-rows.jsonl'])(
    '%s gives the SDK’s attribute names',
    (name) => {
      const input = read(sample(name));
      expect(dump(input)[2]).toMatchObject({ resource: common.resource, scope: common.scope });
      expect(dump(input)[2].attributes).toEqual({
        tokens: 42,
        cachedTokens: 0,
        'langfuse.observation.type': 'generation',
        'langfuse.observation.completion_start_time': new Date(1_790_000_000_350).toISOString(),
        'langfuse.observation.model.name': 'm',
        'langfuse.observation.usage_details': '{"input":42,"output":7}',
        'langfuse.observation.input': { bytes: Buffer.byteLength(PROMPT) },
      });
      expect(input.problems).toEqual([]);
    },
  );

  it('puts the trace’s scores and release on its root, in any key order', () => {
    for (const file of [sampleJson('langfuse.json'), reverseKeys(sampleJson('langfuse.json'))]) {
      expect(dump(read(file))[0].attributes).toMatchObject({ 'langfuse.score.helpful': 0.8, 'langfuse.release': 'r7' });
    }
  });

  it('tells a traces-only export to export observations', () => {
    const trace = { ...sampleJson('langfuse.json').trace, observations: ['an-id'] };
    for (const file of [[trace], { data: [trace] }, { trace, observations: [] }]) {
      expect(() => read(file)).toThrow(/Export the Observations table/);
    }
  });
});

describe('Phoenix and MLflow', () => {
  it('flattens Phoenix’s lists into OpenInference names', () => {
    expect(dump(read(sample('phoenix.jsonl')))[2]).toMatchObject({
      attributes: { 'openinference.span.kind': 'LLM', 'llm.input_messages.0.message.role': 'user', tokens: 42 },
      events: TRACE[2].events,
    });
  });

  it('reads a page of Phoenix’s API', () => {
    const span = {
      id: 'U3Bhbjox',
      name: 'chat',
      context: { trace_id: TRACE_ID, span_id: ROOT },
      span_kind: 'LLM',
      start_time: '2026-01-01T00:00:00+00:00',
      end_time: '2026-01-01T01:00:00.000250+01:00',
      attributes: { llm: { token_count: { prompt: 42 } } },
    };
    expect(dump(read({ data: [span], next_cursor: null }))).toMatchObject([
      { id: ROOT, endMs: 0.25, attributes: { 'openinference.span.kind': 'LLM', 'llm.token_count.prompt': 42 } },
    ]);
  });

  it.each(['mlflow-2.json', 'mlflow-3.json'])('%s keeps values encoded and repairs event times', (name) => {
    expect(dump(read(sample(name)))[2]).toMatchObject({
      attributes: { 'mlflow.spanType': '"CHAIN"', tokens: '42' },
      events: TRACE[2].events,
    });
  });

  it('reads a flattened MLflow dump, with every digit of its times', () => {
    const span =
      '{"span_id":"00f067aa0ba902b7","start_time_unix_nano":1790000000000000001,"end_time_unix_nano":1790000000000000101,"attributes":{"mlflow.spanType":"LLM"}}';
    expect(dump(read(`{"spans":[${span}],"trace_id":"tr-${TRACE_ID}"}`))).toMatchObject([
      { traceId: TRACE_ID, endMs: 0.0001, attributes: { 'mlflow.spanType': '"LLM"' } },
    ]);
  });
});

it('stores a beacon as a record of its own, with a time only if it has one', () => {
  const input = read(sample('beacons.json'));
  expect(dump(input)).toMatchObject([
    { traceId: null, epochMs: 1_790_000_000_000, startMs: 0, endMs: 700 },
    { traceId: null, epochMs: null, startMs: 0, endMs: 900, attributes: { sessionId: 's1', dnsTimeMs: 12 } },
  ]);
  expect([spansOf(input)[0].type, input.counts.spans, input.files[0].beacons]).toEqual(['beacon', 0, 2]);
});
