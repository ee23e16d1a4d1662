import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openSet } from '../../src/backend/open-set';
import { fromAnyValue } from '../../src/core/formats/otlp/json-attributes';
import { requestJson } from '../../src/core/report/json';
import { pulled } from '../backend/pull/pulled';
import { commandLine } from '../cli/run';
import { rowOf } from '../support/stores/clickhouse';
import { expectTraces, PROMPT, request, START_MS, traffic } from '../support/stores/traffic';
import { clickHouseEngine } from './clickhouse-engine';

const { start } = commandLine();
const REPORT_USAGE = join(import.meta.dirname, '../../bench/scale/report-usage.cjs');
const HOUR_MS = 3_600_000;
const MAP = 'Map(LowCardinality(String), String)';

it.each([MAP, 'JSON'])('filters, pages and leaves prompts out in the engine, with attributes as %s', async (type) => {
  const { store, sql, create, insert } = await clickHouseEngine();
  const traces = traffic(600, 99);
  const awkward = "it's \\ a\t'); --\n{x:String} é";
  traces[5][0].attributes[awkward] = awkward;
  traces[5][1].attributes['langfuse.observation.input'] = JSON.stringify({ stream: true, messages: PROMPT });
  const rows = traces.flat().map(rowOf);
  Object.assign(rows[1], {
    StatusCode: 'Error',
    'Events.Timestamp': [rows[1].Timestamp],
    'Events.Name': ['gen_ai.user.message'],
    'Events.Attributes': [{ content: PROMPT }],
  });
  const table = 'my db.my-spans';
  sql('CREATE DATABASE "my db"');
  create('"my db".spans', type);
  sql('USE "my db"');
  await insert('spans', rows);
  sql('RENAME TABLE spans TO "my-spans"');
  sql('USE default');
  const pull = (fields, options) => pulled('clickhouse', store, { table, ...fields }, options);

  const all = await pull({}, { pageSize: 70 });
  const set = await expectTraces(all.path, traces);
  expect([all.warnings, set.problems, set.requests[0].startEpochMs]).toEqual([[], [], START_MS]);
  expect([all.text.includes(PROMPT), all.text.includes('{\\"stream\\":true}')]).toEqual([false, true]);
  expect((await pull({ withPrompts: true })).text).toContain(PROMPT);
  await expectTraces(
    (await pull({ service: 'api', operation: 'ask', tags: { lane: '0' } })).path,
    traces.filter((_, at) => at % 6 === 3),
  );
  await expectTraces((await pull({ tags: { [awkward]: awkward } })).path, [traces[5]]);
  expect((await pull({ tags: { error: 'true' } })).count).toBe(1);
  expect((await pull({ tags: { 'gen_ai.request.model': 'small' } })).count).toBe(600);
  await expectTraces((await pull({ limit: 7 })).path, traces.slice(0, 7));
  await expect(pull({ service: "api' OR '1'='1" })).rejects.toThrow('It has: api');
  await expect(pull({ table: 'numbers(1) --' })).rejects.toThrow('Code: 60');

  // Three standard deviations of 600 draws at a quarter are 32.
  const [tenth, quarter] = [await pull({ sample: 0.1 }), await pull({ sample: 0.25 })];
  expect(Math.abs(quarter.count - 150)).toBeLessThan(32);
  await expectTraces(
    quarter.path,
    traces.filter(([{ traceId }]) => quarter.text.includes(traceId)),
  );
  for (const line of tenth.text.split('\n').slice(1)) expect(quarter.text).toContain(line.slice(0, 100));
});

it("finds all of a long trace through the Collector's table of times", async () => {
  const { store, create, insert, indexTimes } = await clickHouseEngine();
  const traces = [request(1, -5 * HOUR_MS, 5 * HOUR_MS + 5000), request(2, 1000, 30 * HOUR_MS)];
  create('otel_traces');
  await insert('otel_traces', traces.flat().map(rowOf));
  expect((await pulled('clickhouse', store)).warnings).toEqual([expect.stringContaining('may be cut: 2')]);
  indexTimes('otel_traces');
  const { path, warnings } = await pulled('clickhouse', store);
  await expectTraces(path, traces);
  expect(warnings).toEqual([]);
});

it('sends only the sample, however large the table is', async () => {
  const { store, sql, sent, create, indexTimes } = await clickHouseEngine();
  const costs = [];
  for (const spans of (process.env.TTFT_TABLE_SPANS ?? '1e4,1e5,1e6').split(',').map(Number)) {
    const table = `spans_${spans}`;
    create(table);
    sql(`INSERT INTO ${table} (Timestamp, TraceId, SpanId, ParentSpanId, SpanName, ServiceName, Duration, SpanAttributes)
      SELECT fromUnixTimestamp64Milli(toInt64(${START_MS} + intDiv(number, 5) * ${(5 * HOUR_MS) / spans})), lower(hex(sipHash128(intDiv(number, 5)))),
        leftPad(toString(number % 5 + 1), 16, 'b'), if(number % 5 = 0, '', 'bbbbbbbbbbbbbbb1'), 'step', 'api', 1e8, map('input.value', repeat('x', 100))
      FROM numbers(${spans})`);
    indexTimes(table);
    const [sentBefore, askedBefore] = [sent.bytes, store.seen.length];
    const range = ['--since', new Date(START_MS).toISOString(), '--until', new Date(START_MS + HOUR_MS).toISOString()];
    const args = [
      'pull',
      store.url,
      '--from',
      'clickhouse',
      '--table',
      table,
      '--sample',
      (5000 / spans).toFixed(9),
      ...range,
    ];
    const { stdout, stderr } = await start([...args, '-o', `${table}.jsonl`], {
      NODE_OPTIONS: `--require "${REPORT_USAGE}"`,
    }).ended;
    const traces = Number(stdout.split(': ')[1].replaceAll(',', ''));
    const usage = JSON.parse(/^usage (.*)/m.exec(stderr)[1]);
    costs.push({ spans, traces, queries: store.seen.length - askedBefore, bytes: sent.bytes - sentBefore, ...usage });
    sql(`DROP TABLE ${table} SYNC`);
  }
  console.table(costs);
  for (const { traces, queries, bytes } of costs) {
    expect(Math.abs(traces - 1000)).toBeLessThan(100);
    expect(queries).toBe(costs[0].queries);
    expect(bytes / traces / (costs[0].bytes / costs[0].traces)).toBeCloseTo(1, 1);
  }
});

/** As the Collector's exporter writes OTLP JSON lines. */
function rowsIn(path) {
  const isoOf = (nanos) =>
    new Date(Number(BigInt(nanos) / 1_000_000n)).toISOString().replace('Z', `${String(nanos).slice(-6)}Z`);
  const textOf = (value) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));
  const mapOf = (pairs = []) => Object.fromEntries(pairs.map(({ key, value }) => [key, textOf(fromAnyValue(value))]));
  const text = readFileSync(path, 'utf8');
  const groups = text
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line).resourceSpans ?? []);
  return groups.flatMap(({ resource, scopeSpans }) =>
    scopeSpans.flatMap(({ scope, spans }) =>
      spans.map(({ events = [], links = [], ...span }) => ({
        Timestamp: isoOf(span.startTimeUnixNano),
        Duration: Number(BigInt(span.endTimeUnixNano) - BigInt(span.startTimeUnixNano)),
        TraceId: span.traceId,
        SpanId: span.spanId,
        ParentSpanId: span.parentSpanId,
        TraceState: span.traceState,
        SpanName: span.name,
        SpanKind: ['Unspecified', 'Internal', 'Server', 'Client', 'Producer', 'Consumer'][span.kind] ?? span.kind,
        StatusCode: ['Unset', 'Ok', 'Error'][span.status?.code] ?? span.status?.code,
        StatusMessage: span.status?.message,
        ServiceName: mapOf(resource.attributes)['service.name'],
        ResourceAttributes: mapOf(resource.attributes),
        ScopeName: scope?.name,
        ScopeVersion: scope?.version,
        SpanAttributes: mapOf(span.attributes),
        'Events.Timestamp': events.map(({ timeUnixNano }) => isoOf(timeUnixNano)),
        'Events.Name': events.map(({ name }) => name),
        'Events.Attributes': events.map(({ attributes }) => mapOf(attributes)),
        'Links.TraceId': links.map(({ traceId }) => traceId),
        'Links.SpanId': links.map(({ spanId }) => spanId),
        'Links.TraceState': links.map(() => ''),
        'Links.Attributes': links.map(() => ({})),
      })),
    ),
  );
}

const captured = join(process.env.TTFT_CORPUS ?? '', 'captured');
const recordings = process.env.TTFT_CORPUS
  ? readdirSync(captured).filter((name) => existsSync(join(captured, name, 'traces.otlp.jsonl')))
  : [];

it.each(recordings)('gives the recording %s the figures of its own file, without its prompts', async (name) => {
  const { store, create, insert } = await clickHouseEngine();
  const original = join(captured, name, 'traces.otlp.jsonl');
  create('otel_traces');
  await insert('otel_traces', rowsIn(original));
  const { path } = await pulled('clickhouse', store, { sinceEpochMs: 0, untilEpochMs: 4e12 });
  const figuresOf = async (file) => (await openSet([file])).requests.map(requestJson);
  expect(await figuresOf(path)).toEqual(await figuresOf(original));
});
