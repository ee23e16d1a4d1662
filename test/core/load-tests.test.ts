import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { quantile } from 'd3-array';
import { describe, expect, it } from 'vitest';
import { checkBudgets, limitOf } from '../../src/core/budgets';
import { compare } from '../../src/core/compare';
import { rankGroups } from '../../src/core/compare/ranking';
import { readChunks } from '../../src/core/formats';
import { digests } from '../../src/core/producers';
import { renderReport } from '../../src/core/report';
import { renderComparison } from '../../src/core/report/comparison-report';
import { analysisJson } from '../../src/core/report/json';
import { buildSet } from '../../src/core/requests';
import { Recording, whatIf } from '../../src/core/what-if';
import * as write from '../support/load-tests';

const { aiperfLine, guideLlmBenchmark, guideLlmStats, lines, llmperfRequests, sglangLine, steps, vllmRun } = write;

/** Files by their paths: text, or a value to write as JSON. */
function openFiles(files) {
  const sources = Object.entries(files).map(([path, content]) => ({
    path,
    chunks: [Buffer.from(typeof content === 'string' ? content : JSON.stringify(content))],
  }));
  return buildSet(readChunks(sources, { digests }));
}
const open = (content) => openFiles({ 'results.json': content });
const analyze = (content) => analysisJson(open(content));
const observed = ({ diagnosis }) => diagnosis.observations.map(({ text }) => text).join('\n');
const report = (format, set) => [...renderReport(format, set)].join('');

const WAITS_MS = [100, 300, null, 200, null];
const TOOLS = [
  ['vllm-bench', vllmRun(WAITS_MS), 20],
  ['sglang-bench', sglangLine(WAITS_MS), 20],
  ['llmperf', llmperfRequests(WAITS_MS), 10],
  ['aiperf', WAITS_MS.map((ms, at) => aiperfLine(at * 1000, ms)).join(''), 80],
  ...['0.1', '0.3', '0.4'].map((version) => ['guidellm', { benchmarks: [guideLlmBenchmark(version, WAITS_MS)] }, 10]),
];

describe.each(TOOLS)('%s (%#)', (format, content, tokenMs) => {
  it('times the successes at the client, and counts the failures apart', () => {
    const result = analyze(content);
    expect(result.input).toMatchObject({ requests: 5, files: [{ format }], problems: [] });
    expect(result.ttft).toMatchObject({ scope: 'client', n: 3, p50: { basis: 'measured' } });
    expect(result.ttft.p50.ms).toBeCloseTo(200, 2);
    expect(result.metrics.timePerOutputToken.p50.ms).toBeCloseTo(tokenMs, 2);
    expect(result.headline).toContain('2 of 5 requests failed');
    expect(checkBudgets(open(content).requests, [limitOf(500)]).result).not.toBe('met');
  });

  it('keeps no text, and gives no advice on pages or spans', () => {
    const set = open(content);
    const stored = set.requests.flatMap(({ rootRows }) => [...set.input.store.span(rootRows[0]).entries()]);
    const all = ['json', 'text', 'markdown', 'html', 'csv'].map((one) => report(one, set)).join() + stored.join();
    expect(all).not.toMatch(new RegExp(`${write.PRIVATE}|Traceback|browser probe|send traceparent`));
  });
});

describe('summaries', () => {
  const withoutLists = (run) => Object.fromEntries(Object.entries(run).filter(([, value]) => !Array.isArray(value)));
  const llmperfSummary = (concurrency) => ({
    model: 'm',
    num_concurrent_requests: concurrency,
    results_ttft_s_mean: 1,
  });
  const aiperfSummary = { input_config: { endpoint: { model_names: ['m'] }, loadgen: { request_rate: 7 } } };

  it.each([
    [withoutLists(vllmRun([1])), /vLLM.*--save-detailed/],
    [withoutLists(JSON.parse(sglangLine([1], { request_rate: 1 }))), /SGLang.*--output-details/],
    [{ benchmarks: [guideLlmBenchmark('0.4', [])] }, /GuideLLM.*sample_size/],
    [llmperfSummary(1), /llmperf.*--results-dir/],
    [aiperfSummary, /AIPerf.*--export-level records/],
  ])('are refused by name, with the flag that writes requests (%#)', (content, cause) => {
    expect(() => open(content)).toThrow(cause);
  });

  it('give the model and the load to the requests beside them, and raise no warning there', () => {
    const set = openFiles({
      'a/m_summary.json': llmperfSummary(8),
      'a/m_individual_responses.json': llmperfRequests([100]),
      'b/profile_export.jsonl': aiperfLine(0, 50),
      'b/profile_export_aiperf.json': aiperfSummary,
      'b/inputs.json': { data: [{ session_id: 'a', payloads: [] }] },
      'b/logs/aiperf.log': 'started\n',
    });
    expect(set.requests.map(({ labels }) => `${labels.model} ${labels.load}`)).toEqual(['m concurrency-8', 'm rate-7']);
    expect([set.problems, set.input.unreadFiles]).toEqual([[], []]);
  });

  it("give the load of AIPerf's one profiling phase", () => {
    const phases = [
      { kind: 'warmup', concurrency: 1 },
      { kind: 'profiling', concurrency: 32 },
    ];
    const set = openFiles({
      'p.jsonl': aiperfLine(0, 50),
      'p_aiperf.json': { aiperf_version: '0.12.0', input_config: { phases } },
    });
    expect(set.requests[0].labels.load).toBe('concurrency-32');
  });

  it('are reported where they stand among detailed runs', () => {
    const { input } = analyze(lines([vllmRun([100]), withoutLists(vllmRun([1]))]));
    expect(input.problems[0].message).toMatch(/only a summary.*: 1\./);
  });
});

describe('requests without an answer', () => {
  it('counts an empty success, but never as fast', () => {
    const set = open(vllmRun([0, 0, ...steps(7, 100)]));
    const result = analysisJson(set);
    // vLLM's own median takes them as 0.
    expect(result.ttft).toMatchObject({ n: 9, p50: { minMs: 102, maxMs: 104 } });
    expect(observed(result)).toContain('but empty: 2');
    expect(checkBudgets(set.requests, [limitOf(500)]).result).toBe('undecided');
    expect(rankGroups(set.requests, 'model').groups[0]).toMatchObject({ failed: 2, figure: { ms: Infinity } });
  });

  it('takes empty answers for failures in a comparison, and replays none', () => {
    const side = (waitsMs) => {
      const set = open(vllmRun(waitsMs));
      return { name: 'side', set, requests: set.requests };
    };
    const [before, after] = [side(steps(100, 300)), side(steps(100, 300).map((ms) => (ms > 350 ? 0 : ms)))];
    const text = renderComparison('text', compare({ before, after }), '', undefined, { full: true });
    expect(text.replace(/\s+/g, ' ')).toContain('went from 0% to 49% (an empty answer)');
    expect(new Recording(open(vllmRun([0, 0]))).counted).toEqual([]);
  });

  it('finds a refusal that left no error text, from the count of those completed', () => {
    const { requests } = open(vllmRun([0, 100], { completed: 1 }));
    expect(requests.map(({ status }) => status).sort()).toEqual(['error', 'ok']);
  });

  it('does not hold a request that GuideLLM stopped after its first token against the server', () => {
    const benchmark = guideLlmBenchmark('0.4', [100, 200, 300]);
    benchmark.requests.incomplete = [guideLlmStats(9, 20)];
    const set = open({ benchmarks: [benchmark] });
    expect(analysisJson(set).ttft.n).toBe(3);
    expect(checkBudgets(set.requests, [limitOf(500)]).result).toBe('met');
  });

  it('weighs a sample of each status by the totals', () => {
    const metrics = { request_totals: { successful: 100, errored: 1, incomplete: 0 } };
    const set = open({ benchmarks: [{ ...guideLlmBenchmark('0.4', [100, 200, null]), metrics }] });
    expect(set.requests.map(({ weight }) => weight).sort()).toEqual([1, 50, 50]);
    expect(observed(analysisJson(set))).toContain('Only 3 of the 101');
    expect(analysisJson(set).headline).not.toContain('failed');
  });
});

describe('where the definitions differ', () => {
  it("runs to the first text, and gives the tool's median, which counts reasoning", () => {
    const benchmark = guideLlmBenchmark('0.4', []);
    benchmark.requests.successful = [guideLlmStats(0, 50, { first_output_token_iteration: 700 })];
    const aiperf = aiperfLine(0, 50, { time_to_first_output_token: 700, reasoning_token_count: 5 });
    for (const result of [analyze(aiperf), analyze({ benchmarks: [benchmark] })]) {
      expect(result.ttft.p50.ms).toBeCloseTo(700, 2);
      expect(result.metrics.firstOutput.p50.ms).toBeCloseTo(50, 2);
      expect(observed(result)).toContain('the median is 50 ms, against 700 ms here');
    }
  });

  it("gives GuideLLM's median of an even number, which is the lower middle one", () => {
    const result = analyze({ benchmarks: [guideLlmBenchmark('0.4', [100, 200, 300, 400])] });
    expect(observed(result)).toContain('the median is 200 ms, against 250 ms here');
  });

  it('gives no maximum to an answer that never got past reasoning', () => {
    const result = analyze(aiperfLine(0, 50, { reasoning_token_count: 11 }));
    expect(result.ttft.p50).toMatchObject({ minMs: 50, maxMs: null });
  });

  it('times a reply that was not streamed to its end, and says so', () => {
    const result = analyze(aiperfLine(0, undefined));
    expect(result.ttft.p50.ms).toBe(1000);
    expect(observed(result)).toContain('Not streamed');
  });

  it("leaves out AIPerf's warm-up, and reads its units, old names and connections", () => {
    const text =
      aiperfLine(0, 9000, {}, { benchmark_phase: 'warmup' }) +
      aiperfLine(2000, 0.25)
        .replace('"ms"', '"s"')
        .replace('time_to_first_token', 'ttft')
        .replace('request_start_ns', 'timestamp_ns') +
      aiperfLine(4000, 250, { http_req_connecting: 80, http_req_dns_lookup: 30 });
    const { requests } = open(text);
    expect(requests.map((request) => request.metric('client').ms)).toEqual([250, 250]);
    expect(requests[1].connection).toMatchObject({ dnsMs: 30, connectMs: 50 });
    expect(observed(analyze(text))).toContain('Warm-up requests left out: 1');
  });

  it('says when the generator fell behind its rate', () => {
    const benchmark = guideLlmBenchmark('0.4', []);
    benchmark.requests.successful = [guideLlmStats(0, 50, { targeted_start: -400 })];
    expect(observed(analyze({ benchmarks: [benchmark] }))).toContain('fell behind its schedule, by 400 ms');
  });
});

describe('time', () => {
  const slowing = [...steps(100, 100), ...steps(100, 2000)];

  it('is not made up where there are no starts', () => {
    const set = open(vllmRun(slowing));
    expect(set.requests.every(({ startEpochMs }) => startEpochMs === null)).toBe(true);
    expect(analysisJson(set).incidents).toEqual([]);
    const side = (name, own) => ({ name, set: own, requests: own.requests });
    const compared = compare({ before: side('a', set), after: side('b', open(vllmRun(steps(200, 2000)))) });
    const texts = [report('html', set), renderComparison('text', compared, '', undefined, { full: true })];
    expect(texts.join()).not.toMatch(/UTC|1970|NaN/);
  });

  it("keeps vLLM's monotonic starts apart exactly, and ends the run at its date", () => {
    const result = analyze(vllmRun(slowing, { start_times: slowing.map((_, at) => 5000 + at) }));
    // The last request starts 99 s after the first slow one, and lasts 2,063 + 60 ms.
    expect(Date.parse('2026-09-21T14:00Z') - Date.parse(result.incidents[0].from)).toBe(101_123);
    expect(observed(result)).toContain('the time of day is not');
  });
});

describe('sweeps', () => {
  it('are also made by three arms of measure --vary concurrency', () => {
    const text = gunzipSync(readFileSync('examples/recordings/concurrency.otlp.jsonl.gz')).toString();
    const waitsMs = (arm) =>
      text
        .split('\n')
        .filter((line) => line.includes(`"${arm}"`))
        .map((line) => JSON.parse(line).resourceSpans[0].scopeSpans[0].spans[0])
        .map(({ startTimeUnixNano, events }) => {
          const { timeUnixNano } = events.find(({ name }) => name === 'ttft.first_content.received');
          return Number(BigInt(timeUnixNano) - BigInt(startTimeUnixNano)) / 1e6;
        });
    expect(Math.max(...waitsMs('concurrency-8'))).toBeLessThan(500);
    expect(quantile(waitsMs('concurrency-16'), 0.75)).toBeGreaterThan(500);

    const { sweeps, summary } = analyze(text);
    expect(sweeps).toMatchObject([{ holdsAt: 'concurrency-8', brokenAt: 'concurrency-16' }]);
    expect(sweeps[0].levels.map(({ concurrency }) => concurrency)).toEqual([1, 2, 4, 8, 16]);
    for (const { load, p50Ms } of sweeps[0].levels) expect(p50Ms).toBeCloseTo(quantile(waitsMs(load), 0.5), 1);
    expect(summary).toContain('stops holding between concurrency 8 and concurrency 16');
  });

  const resultsOf = (content) => analyze(content).sweeps[0].levels.map(({ load, result }) => `${load} ${result}`);

  it('orders the loads, and says between which two the budget stops holding', () => {
    const { sweeps, summary, diagnosis } = analyze(write.vllmSweep());
    expect(resultsOf(write.vllmSweep())).toEqual(['rate-2 met', 'rate-4 met', 'rate-8 broken', 'rate-16 broken']);
    expect(sweeps[0].levels[0]).toMatchObject({ p50Ms: 149.5, p95Ms: 194.05 });
    expect(sweeps[0].levels[3]).toMatchObject({ failed: 20, p50Ms: 2049.5, p95Ms: null });
    expect(summary).toContain('stops holding between 4 req/s and 8 req/s');
    expect(diagnosis.hypotheses[0].cause).toBe('load');
    expect(report('html', open(write.vllmSweep())).match(/<circle/g)).toHaveLength(8);
  });

  it('breaks on quick failures, and leaves few or close requests undecided', () => {
    const runs = [steps(10, 100), steps(100, 406), [...steps(80, 100), ...Array(20).fill(null)]];
    const text = runs.map((waitsMs, at) => sglangLine(waitsMs, { max_concurrency: 4 ** at })).join('');
    expect(resultsOf(text)).toEqual(['concurrency-1 undecided', 'concurrency-4 undecided', 'concurrency-16 broken']);
    expect(analyze(text).summary).toContain('broken at concurrency 16, and undecided below that');
  });

  it("places GuideLLM's synchronous run first and its throughput run last, and finds no incident between runs", () => {
    const strategies = [{ type_: 'synchronous' }, { type_: 'throughput' }, { type_: 'constant', rate: 2.5 }];
    const benchmarks = strategies.map((strategy, at) =>
      guideLlmBenchmark('0.3', steps(100, [100, 900, 200][at]), strategy),
    );
    expect(resultsOf({ benchmarks })).toEqual(['concurrency-1 met', 'rate-2.5 met', 'unlimited broken']);
    expect(analyze({ benchmarks }).incidents).toEqual([]);
  });

  it("works out AIPerf's load from its times, and names runs by their folders", () => {
    const run = (startOf) => Array.from({ length: 40 }, (_, at) => aiperfLine(startOf(at), 50)).join('');
    const { requests } = openFiles({
      'out/held/profile_export.jsonl': run((at) => Math.floor(at / 4) * 1001),
      'out/paced/profile_export.jsonl': run((at) => 1e5 + at * 200),
    });
    const labels = new Set(requests.map(({ labels: { run: name, load } }) => `${name} ${load}`));
    expect([...labels]).toEqual(['held concurrency-4', 'paced rate-5']);
  });

  it('shortens long file names to the words that differ', () => {
    const pathOf = (rate) => `openai-chat-${rate}qps-concurrency64-Acme-Large-70B-Instruct-FP8-20260921.json`;
    const { requests } = openFiles({ [pathOf(1)]: vllmRun([100]), [pathOf(2)]: vllmRun([100]) });
    expect(requests.map(({ labels }) => labels.run).sort()).toEqual(['1qps', '2qps']);
  });

  it('keeps models apart, and warns of runs with other prompts', () => {
    const runs = ['a', 'b'].flatMap((model) =>
      [1, 2].map((rate) => vllmRun([100], { model_id: model, request_rate: rate, input_lens: [rate * 500] })),
    );
    const { sweeps } = analyze(lines(runs));
    expect(sweeps.map(({ subject }) => subject)).toEqual(['a', 'b']);
    expect(sweeps[0].notes[0]).toContain('from 500 to 1,000 tokens');
  });
});

it('estimates a shorter prompt from the slope', () => {
  const tokens = steps(100, 10).map((count) => count * 20);
  const waitsMs = tokens.map((count, at) => 50 + count / 4 + (at % 3));
  const estimate = whatIf(new Recording(open(vllmRun(waitsMs, { input_lens: tokens }))), [
    { type: 'input-tokens', share: 0.5 },
  ]);
  // The mean prompt has 1,190 tokens.
  expect(estimate.savedMs).toBeCloseTo(1190 / 2 / 4, 0);
});
