/** What is each store's own. */
import { describe, expect, it } from 'vitest';
import { openSet } from '../../../src/backend/open-set';
import { isPromptKey } from '../../../src/backend/pull/prompts';
import { parseTags } from '../../../src/backend/pull/settings';
import { clickHouseStandIn } from '../../support/stores/clickhouse';
import { jaegerStandIn } from '../../support/stores/jaeger';
import { langfuseStandIn } from '../../support/stores/langfuse';
import { prometheusStandIn, WAITING } from '../../support/stores/prometheus';
import { standIn } from '../../support/stores/stand-in';
import { tempoStandIn } from '../../support/stores/tempo';
import {
  expectTraces,
  numbersBelow,
  PROMPT,
  request,
  START_MS,
  traceIdOf,
  traffic,
} from '../../support/stores/traffic';
import { problemsOf, pulled, seriesIn } from './pulled';

const API = { service: 'api' };
const HOUR_MS = 3_600_000;
const saying = (text) => [expect.stringContaining(text)];

describe('Jaeger', () => {
  it.each(['old', 'v3'])("loses no trace to a server's own cap (%s)", async (api) => {
    const store = await jaegerStandIn(traffic(200), { api, cap: 30 });
    expect(await pulled('jaeger', store, API)).toMatchObject({ count: 200, warnings: [] });
  });

  it('warns where one millisecond fills a reply', async () => {
    const store = await jaegerStandIn(numbersBelow(8).map((number) => request(number, 1234)));
    expect(await pulled('jaeger', store, API, { pageSize: 5 })).toMatchObject({
      count: 5,
      warnings: saying('may be missing'),
    });
  });

  it('asks the old API once, and then v3 for raw traces', async () => {
    const store = await jaegerStandIn(traffic(1), { api: 'v3' });
    await pulled('jaeger', store, { ...API, operation: 'GET /a b', tags: parseTags(['q=a=b&c']) }, { token: 'key' });
    expect(store.seen[0].headers.authorization).toBe('Bearer key');
    expect(store.seen.map(({ query }) => query)).toEqual([
      {
        service: 'api',
        operation: 'GET /a b',
        tags: '{"q":"a=b&c"}',
        limit: '500',
        start: '1790000000000000',
        end: '1790000060000000',
      },
      {
        'query.service_name': 'api',
        'query.operation_name': 'GET /a b',
        'query.attributes': '{"q":"a=b&c"}',
        'query.start_time_min': '2026-09-21T14:13:20.000Z',
        'query.start_time_max': '2026-09-21T14:14:20.000Z',
        'query.num_traces': '500',
        'query.raw_traces': 'true',
      },
    ]);
  });

  it.each(['old', 'v3'])('names the services where the one asked for is unknown (%s)', async (api) => {
    await expect(pulled('jaeger', await jaegerStandIn([], { api }), { service: 'apo' })).rejects.toThrow(
      'no service named "apo". It has: api.',
    );
  });

  it('stops, and says so, where the server ignores the time range', async () => {
    const { url } = await jaegerStandIn(traffic(40));
    const all = await (await fetch(`${url}/api/traces?start=0&end=9e15&limit=40`)).text();
    const store = await standIn(() => all);
    expect(await pulled('jaeger', store, API, { pageSize: 40 })).toMatchObject({
      count: 40,
      warnings: saying('ignores the time range'),
    });
    expect(store.seen.length).toBeLessThan(30);
  });
});

describe('Tempo', () => {
  it('writes the filters as TraceQL, or sends a query as it is', async () => {
    const store = await tempoStandIn(traffic(1));
    await pulled('tempo', store, {
      service: 'a"b',
      operation: 'ask',
      tags: { 'my key': 'x', code: '200', error: 'true' },
    });
    await pulled('tempo', store, { queries: ['{ duration > 1s }'] });
    expect(store.seen.flatMap(({ query }) => query.q ?? [])).toEqual([
      '{resource.service.name = "a\\"b" && name = "ask" && ."my key" = "x" && (.code = "200" || .code = 200) && status = error}',
      '{ duration > 1s }',
    ]);
  });

  it('halves a range that is longer than the server allows, and fetches each trace once', async () => {
    const traces = traffic(20, 2900);
    const store = await tempoStandIn(traces, { longestSeconds: 10 });
    await expectTraces((await pulled('tempo', store)).path, traces);
    expect(store.seen.filter(({ path }) => path.includes('/traces/'))).toHaveLength(20);
  });

  it('says which traces were lost or cut', async () => {
    const store = await tempoStandIn(traffic(4), { lost: [traceIdOf(1)], partial: [traceIdOf(2)] });
    const { count, warnings } = await pulled('tempo', store);
    expect([count, warnings.sort()]).toEqual([3, [...saying('size limit'), ...saying('could not give')]]);
  });
});

describe.each(['v2', 'old'])('Langfuse, %s', (api) => {
  it('saves prompts only when asked to', async () => {
    const store = await langfuseStandIn(traffic(3), { api });
    expect((await pulled('langfuse', store)).text).not.toContain(PROMPT);
    expect(store.seen[0].query.fields).not.toMatch(/\bio\b/);
    expect((await pulled('langfuse', store, { withPrompts: true })).text).toContain(PROMPT);
  });

  it("gives each request its trace's release", async () => {
    const { path } = await pulled('langfuse', await langfuseStandIn(traffic(120), { api }), {
      tags: { release: 'r7' },
    });
    expect((await openSet([path])).requests.map(({ labels }) => labels['langfuse.release'])).toEqual(
      Array(120).fill('r7'),
    );
  });

  it('gives whole traces for a filter that one observation meets', async () => {
    const traces = traffic(30);
    const { path } = await pulled('langfuse', await langfuseStandIn(traces, { api }), {
      operation: 'ask',
      tags: { lane: '0', environment: 'prod' },
    });
    await expectTraces(
      path,
      traces.filter((_, number) => number % 6 === 3),
    );
  });

  it('asks by id for a trace that reaches past the margin, on either side', async () => {
    const traces = [request(1, -HOUR_MS, HOUR_MS + 5000), request(2, 1000, HOUR_MS)];
    const { path, warnings } = await pulled('langfuse', await langfuseStandIn(traces, { api }));
    await expectTraces(path, traces);
    expect(warnings).toEqual([]);
  });

  it('puts together a trace whose parts lie further apart than the margin', async () => {
    const traces = [request(99, 0, 50_000), ...traffic(50, 1000)];
    const { path } = await pulled(
      'langfuse',
      await langfuseStandIn(traces, { api }),
      { marginMs: 1000 },
      { pageSize: 5 },
    );
    expect((await expectTraces(path, traces)).problems).toEqual([]);
  });

  it('does not ask for every trace whose parent never reached it, and says that they lack one', async () => {
    const store = await langfuseStandIn(
      traffic(40).map(([, call]) => [call]),
      { api },
    );
    expect(await pulled('langfuse', store)).toMatchObject({ count: 40, warnings: saying('lack a parent span') });
    expect(store.seen.length).toBeLessThan(10);
  });

  it('fetches the answers of a trace with several model calls', async () => {
    const [root, call] = request(99, 0, 30_000);
    const calls = [
      { ...call, output: 'the final answer' },
      { ...call, id: 'd'.repeat(16), startMs: root.startMs + 10, endMs: root.startMs + 900, output: 'a first step' },
    ];
    const { text } = await pulled(
      'langfuse',
      await langfuseStandIn([[root, ...calls], ...traffic(20, 1000)], { api }),
      {},
      { pageSize: 5 },
    );
    expect(['the final answer', 'a first step', PROMPT].map((words) => text.includes(words))).toEqual([
      true,
      true,
      false,
    ]);
  });
});

it('stops where Langfuse repeats a cursor', async () => {
  const store = await standIn(() => ({ data: [], meta: { cursor: 'same' } }));
  await expect(pulled('langfuse', store)).rejects.toThrow('same page twice');
});

describe('ClickHouse', () => {
  it('sends what was typed as parameters, and never in the SQL', async () => {
    const store = await clickHouseStandIn(traffic(3));
    const typed = {
      service: "TYPED's",
      operation: 'TYPED\\',
      tags: { 'TYPED]': 'TYPED\n' },
      table: 'TYPED.otel_traces',
      sample: 0.5,
    };
    await pulled('clickhouse', store, typed, { token: 'key' });
    for (const { query } of store.seen) expect(query.query).not.toMatch(/TYPED|otel_traces|1790/);
    expect(store.seen[0].headers.authorization).toBe(`Basic ${btoa('default:key')}`);
    expect(store.seen[1].query).toMatchObject({
      param_database: 'TYPED',
      param_operation: 'TYPED\\\\',
      param_value0: 'TYPED\\n',
      param_threshold: `${2 ** 31}`,
    });
  });

  it('says which traces may reach past the margin, which a longer one mends', async () => {
    const traces = [request(1, -HOUR_MS, HOUR_MS + 5000), request(2, 1000, HOUR_MS), request(3, 0)];
    const store = await clickHouseStandIn(traces);
    const { path, warnings } = await pulled('clickhouse', store);
    expect([warnings, problemsOf(await openSet([path])).slice(0, 1)]).toEqual([
      saying('may be cut: 2'),
      saying('when they were pulled: 2'),
    ]);
    await expectTraces((await pulled('clickhouse', store, { marginMs: 2 * HOUR_MS })).path, traces);
  });

  it('notices an error that follows rows under status 200', async () => {
    const store = await standIn(() => '{"TraceId":"1","firstMs":1}\nCode: 241. DB::Exception: Memory limit exceeded\n');
    await expect(pulled('clickhouse', store)).rejects.toThrow('partway through a reply: Code: 241');
  });

  it('tells prompts from their counts, and from answers', () => {
    const keys = [
      'llm.openai.messages',
      'gen_ai.prompt.0.content',
      'llm.token_count.prompt',
      'gen_ai.prompt.name',
      'gen_ai.output.messages',
      'input_value',
    ];
    expect(keys.filter(isPromptKey)).toEqual(keys.slice(0, 2));
  });
});

describe('Prometheus', () => {
  const samples = numbersBelow(3 * 240 + 1).flatMap((at) =>
    at > 100 && at < 120 ? [] : [[START_MS + at * 15_000, at % 9]],
  );
  const range = { untilEpochMs: START_MS + 3 * HOUR_MS };

  it.each([Infinity, 100])(
    'saves each sample once at its own time, from a server that loads %d at most',
    async (mostSamples) => {
      const { text, count, warnings } = await pulled(
        'prometheus',
        await prometheusStandIn(samples, { mostSamples }),
        range,
      );
      expect([count, warnings, seriesIn(text)[0].metric]).toEqual([1, [], WAITING]);
      expect(seriesIn(text).flatMap(({ values }) => values)).toEqual(
        samples.map(([ms, value]) => [ms / 1000, `${value}`]),
      );
    },
  );

  it('opens beside the traces, also where the pull failed after an hour', async () => {
    const traces = await pulled('jaeger', await jaegerStandIn(traffic(5)), API);
    const store = await prometheusStandIn(samples);
    const whole = await openSet([traces.path, (await pulled('prometheus', store, range)).path]);
    expect([whole.series.map(({ use, stepMs }) => [use, stepMs]), whole.problems]).toEqual([[['waiting', 15_000]], []]);
    const { epochMs, values } = whole.series[0].points();
    expect([...epochMs].map((ms, at) => [ms, values[at]]).filter(([, value]) => !Number.isNaN(value))).toEqual(samples);

    const asked = store.seen.length;
    store.before = (response, number) => number > asked + 1 && response.writeHead(500).end();
    const part = await openSet([traces.path, (await pulled('prometheus', store, range)).path]);
    expect([part.series[0].untilEpochMs, problemsOf(part), part.input.unreadFiles]).toEqual([
      START_MS + HOUR_MS,
      saying('did not get all'),
      [],
    ]);
  });

  it('turns the service and the tags into label matchers', async () => {
    const store = await prometheusStandIn(samples);
    await pulled('prometheus', store, { service: 'vllm', tags: { 'k8s.pod': 'a"b' } });
    expect(store.seen[0].query.query).toMatch(/^\{__name__=~"[\w:|]+",job="vllm",k8s_pod="a\\"b"\}\[61s\]$/);
  });

  it('passes on what the server says of a malformed query', async () => {
    const store = await standIn(() => [400, { status: 'error', error: '1:5: parse error: unclosed left parenthesis' }]);
    await expect(pulled('prometheus', store, { queries: ['sum('] })).rejects.toThrow('unclosed left parenthesis');
  });

  it('says which query gave nothing', async () => {
    const store = await prometheusStandIn(samples);
    await expect(pulled('prometheus', await prometheusStandIn([]))).rejects.toThrow('no matching metric');
    await expect(pulled('prometheus', store, { queries: ['typo'] })).rejects.toThrow('query gives no series');
    expect((await pulled('prometheus', store, { queries: [WAITING.__name__, 'typo{a="}"}'] })).warnings).toEqual(
      saying('typo'),
    );
  });
});
