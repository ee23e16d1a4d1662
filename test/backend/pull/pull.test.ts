/** What every store shares. */
import { readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openSet } from '../../../src/backend/open-set';
import { parseAddress } from '../../../src/backend/pull/settings';
import { scratchPath } from '../../support/loopback';
import { clickHouseStandIn } from '../../support/stores/clickhouse';
import { jaegerStandIn } from '../../support/stores/jaeger';
import { langfuseStandIn } from '../../support/stores/langfuse';
import { prometheusStandIn } from '../../support/stores/prometheus';
import { standIn } from '../../support/stores/stand-in';
import { tempoStandIn } from '../../support/stores/tempo';
import { expectTraces, request, START_MS, traffic } from '../../support/stores/traffic';
import { problemsOf, pulled } from './pulled';

const API = { service: 'api' };
const TRACE_STORES = [
  ['jaeger', 'old API', (traces) => jaegerStandIn(traces)],
  ['jaeger', 'v3', (traces) => jaegerStandIn(traces, { api: 'v3' })],
  ['tempo', 'v2', (traces) => tempoStandIn(traces)],
  ['tempo', 'old API', (traces) => tempoStandIn(traces, { hasV2: false })],
  ['langfuse', 'v2', (traces) => langfuseStandIn(traces)],
  ['langfuse', 'old API', (traces) => langfuseStandIn(traces, { api: 'old' })],
  ['clickhouse', 'HTTP', clickHouseStandIn],
];

describe.each(TRACE_STORES)('%s, %s', (name, _, start) => {
  it('saves every trace once, whole, over many pages', async () => {
    const traces = traffic(150, 390);
    const { path, count, warnings } = await pulled(name, await start(traces), API, { pageSize: 25 });
    expect([count, warnings]).toEqual([150, []]);
    const set = await expectTraces(path, traces);
    expect([set.requests[0].labels.service, set.problems]).toEqual(['api', []]);
  });

  it('keeps a trace whole that runs past the end of the range, and leaves out those of other times', async () => {
    const traces = [request(1, -30_000), request(2, 59_990, 5000), request(3, 90_000)];
    await expectTraces((await pulled(name, await start(traces), API)).path, [traces[1]]);
  });

  it('says when the limit cuts the pull short, also to whoever opens the file', async () => {
    const store = await start(traffic(30));
    const { path, count, warnings } = await pulled(name, store, { ...API, limit: 10 });
    expect([count, warnings]).toEqual([10, [expect.stringContaining('limit was reached')]]);
    const set = await openSet([path]);
    expect([set.requests.length, set.input.unreadFiles, problemsOf(set)]).toEqual([
      10,
      [path],
      [expect.stringContaining('did not get all')],
    ]);
    expect(await pulled(name, store, { ...API, limit: 30 })).toMatchObject({ count: 30, warnings: [] });
  });

  it('leaves no file where nothing matches', async () => {
    const path = scratchPath('pulled.jsonl');
    await expect(pulled(name, await start([]), API, { path })).rejects.toThrow(
      'no matching trace from 2026-09-21T14:13:20',
    );
    expect(readdirSync(dirname(path))).toEqual([]);
  });

  it('keeps whole traces under another name when the store fails partway', async () => {
    const traces = traffic(150, 390);
    const store = await start(traces);
    store.before = (response, number) => number > 6 && response.writeHead(500).end('out of memory');
    const path = scratchPath('day.otlp.jsonl');
    const kept = await pulled(name, store, API, { path, pageSize: name === 'tempo' ? 1000 : 25 });
    expect([kept.cause, readdirSync(dirname(path))]).toEqual([
      expect.stringContaining('500: out of memory'),
      ['day.incomplete.otlp.jsonl'],
    ]);
    expect(kept.count).toBeGreaterThan(0);
    const set = await expectTraces(
      kept.path,
      traces.filter(([{ traceId }]) =>
        kept.text.includes(name === 'tempo' ? Buffer.from(traceId, 'hex').toString('base64') : traceId),
      ),
    );
    expect([set.requests.length, set.input.unreadFiles]).toEqual([kept.count, [kept.path]]);
  });

  it.skipIf(name === 'clickhouse')('samples the traces that --sample would read, and says so', async () => {
    const store = await start(traffic(200));
    const [all, some] = [await pulled(name, store, API), await pulled(name, store, { ...API, sample: 0.25 })];
    const idsOf = ({ requests }) => requests.map(({ traceId }) => traceId);
    const set = await openSet([some.path]);
    expect(idsOf(set)).toEqual(idsOf(await openSet([all.path], { excerpt: { sample: 0.25 } })));
    expect([...some.warnings, ...problemsOf(set)]).toEqual(Array(2).fill(expect.stringContaining('a sample of 25%')));
    expect([set.input.hasPulledSample, set.input.unreadFiles]).toEqual([true, []]);
  });
});

describe.each([
  ['jaeger', () => jaegerStandIn(traffic(3))],
  ['tempo', () => tempoStandIn(traffic(3))],
  ['langfuse', () => langfuseStandIn(traffic(3))],
  ['clickhouse', () => clickHouseStandIn(traffic(3))],
  ['prometheus', () => prometheusStandIn([[START_MS, 1]])],
])('%s', (name, start) => {
  const BASIC = btoa('me:CANARY');

  it('sends the credentials with every request, and writes them nowhere', async () => {
    const store = await start();
    const { text } = await pulled(name, store, { ...API, user: 'me', tenant: 'team' }, { token: 'CANARY' });
    for (const { headers, query } of store.seen) {
      expect(headers).toMatchObject({ authorization: `Basic ${BASIC}`, 'x-scope-orgid': 'team' });
      expect(JSON.stringify(query)).not.toContain('CANARY');
    }
    expect(text.replaceAll('PROMPT-CANARY', '')).not.toContain('CANARY');
  });

  it.each([
    ['silence', () => {}, /did not answer within 0.3 s/],
    ['a body that stalls', (response) => response.write('{"data":['), /did not answer within 0.3 s/],
    ['a dropped connection', (response) => response.destroy(), /gave no answer/],
    ['a refusal', (response) => response.writeHead(401).end('who is CANARY?'), /refused access \(401\).*who is •••/],
    ['an error', (response) => response.writeHead(400).end(`{"error":"${BASIC} is bad"}`), /400: ••• is bad/],
    ['a web page', (response) => response.end('<html>'), /did not answer as \w+ does/],
    ['a quota that has run out', (response) => response.writeHead(429, { 'retry-after': 3600 }).end(), /60 minutes/],
  ])('explains %s', async (_, fail, message) => {
    const store = await start();
    store.before = (response) => (fail(response), true);
    const path = scratchPath('pulled.jsonl');
    await expect(
      pulled(name, store, { ...API, user: 'me' }, { path, timeoutMs: 300, token: 'CANARY' }),
    ).rejects.toThrow(message);
    expect(readdirSync(dirname(path))).toEqual([]);
  });

  it('follows no redirect', async () => {
    const [store, other] = [await start(), await standIn(() => '')];
    store.before = (response) => response.writeHead(307, { location: other.url }).end();
    await expect(pulled(name, store, { ...API, user: 'me' }, { token: 'CANARY' })).rejects.toThrow('redirects (307)');
    expect(other.seen).toEqual([]);
  });
});

it('waits as long as a rate limit asks, in seconds or until a date, and then goes on', async () => {
  const store = await jaegerStandIn(traffic(3));
  const refusals = [
    [429, { 'retry-after': '0.05' }],
    [429, { date: 'Mon, 21 Sep 2026 14:00:00 GMT', 'retry-after': 'Mon, 21 Sep 2026 14:00:01 GMT' }],
  ];
  store.before = (response, number) => number <= 2 && response.writeHead(...refusals[number - 1]).end();
  const pauses = [];
  const { count } = await pulled('jaeger', store, API, { onProgress: ({ waitMs }) => waitMs && pauses.push(waitMs) });
  expect([count, pauses]).toEqual([3, [50, 1000]]);
});

it('gives up on a rate limit that never ends', async () => {
  const store = await jaegerStandIn([]);
  store.before = (response) => response.writeHead(429, { 'retry-after': 0 }).end();
  await expect(pulled('jaeger', store, API)).rejects.toThrow('status 429');
});

it('can be interrupted in a pause, keeps what it has, and overwrites nothing', async () => {
  const store = await jaegerStandIn(traffic(50));
  store.before = (response, number) => number > 1 && response.writeHead(429, { 'retry-after': 200 }).end();
  const controller = new AbortController();
  const path = scratchPath('day.jsonl');
  writeFileSync(path.replace('day.jsonl', 'day.incomplete.jsonl'), 'mine');
  const options = {
    path,
    pageSize: 20,
    signal: controller.signal,
    onProgress: ({ waitMs }) => waitMs && controller.abort(),
  };
  expect(await pulled('jaeger', store, API, options)).toMatchObject({
    count: 20,
    cause: 'The pull was interrupted.',
    path: expect.stringMatching(/day\.incomplete-2\.jsonl$/),
  });
  writeFileSync(path, 'mine');
  await expect(pulled('jaeger', store, API, { path })).rejects.toThrow('exists already');
});

it('is not blocked by what a killed pull left', async () => {
  const path = scratchPath('pulled.jsonl');
  writeFileSync(`${path}.partial`, 'half');
  expect((await pulled('jaeger', await jaegerStandIn(traffic(1)), API, { path })).count).toBe(1);
});

it('says which traces may still be running', async () => {
  const nowMs = Date.now();
  const [, call] = request(1, nowMs - START_MS - 2000);
  const { warnings } = await pulled('jaeger', await jaegerStandIn([[call]]), {
    ...API,
    sinceEpochMs: nowMs - 9000,
    untilEpochMs: nowMs,
  });
  expect(warnings).toEqual([expect.stringContaining('may still be running: 1')]);
});

it.each([
  ['jaeger', 'http://localhost:16686/jaeger/search?service=api', 'http://localhost:16686/jaeger'],
  ['tempo', 'https://traces.example/tempo/', 'https://traces.example/tempo'],
  ['langfuse', 'https://langfuse.example/project/abc/traces?peek=1', 'https://langfuse.example'],
  ['clickhouse', 'http://localhost:8123/play?password=x', 'http://localhost:8123'],
  ['prometheus', 'http://localhost:9090/graph?g0.expr=up', 'http://localhost:9090'],
])("takes an address of %s as it stands in the browser's bar", (store, text, address) => {
  expect(parseAddress(text, store)).toBe(address);
  expect(() => parseAddress('localhost:16686', store)).toThrow('Give the address');
  expect(() => parseAddress('http://me:secret@localhost', store)).toThrow('use a token');
});
