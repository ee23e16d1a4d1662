import { describe, expect, it } from 'vitest';
import { compare } from '../../../src/core/compare';
import { diagnoseSelection } from '../../../src/core/diagnosis';
import { setFromText } from '../../../src/core/open';
import { renderReport } from '../../../src/core/report';
import { PLAIN_STYLE } from '../../../src/core/report/document';
import { analysisJson } from '../../../src/core/report/json';
import { shareable } from '../../../src/core/requests/shareable';
import { lineOf, seriesGroups } from '../../../src/core/views/series';
import { BURSTS, oneSlot, over, reply, START_MS, turns } from '../../support/metrics';

const WAITING = 'vllm:num_requests_waiting';
const analyse = (...files) => analysisJson(setFromText(files));
const idsOf = (findings) => findings.map(({ id }) => id).filter((id) => id.startsWith('series.'));
const textsOf = (findings) => findings.map(({ text }) => text).join(' ');

describe("an engine's queue under bursts", () => {
  const engine = oneSlot(BURSTS, 400);
  const traces = turns(engine.calls);
  const gauge = (values = engine.waiting(), labels = {}) => [WAITING, labels, values];
  const expectWithin = ({ intervalMs }, trueMs) =>
    expect([...intervalMs, trueMs].sort((a, b) => a - b)[1]).toBe(trueMs);
  const expectNear = (estimate, trueMs) => {
    expect(Math.abs(estimate.meanMs / trueMs - 1)).toBeLessThan(0.1);
    expectWithin(estimate, trueMs);
  };

  it('is estimated, named, and no longer asked for', () => {
    expect(textsOf(analyse(traces).diagnosis.missingEvidence)).toContain('--from prometheus');
    const { engineQueue, summary, diagnosis } = analyse(traces, reply([gauge()]));
    expectNear(engineQueue, engine.meanQueuedMs);
    expect(engineQueue.assumptions).toEqual([expect.stringContaining("all of that engine's traffic")]);
    expect(summary).toMatch(/engine's queue takes an estimated/);
    expect(diagnosis.hypotheses[0].cause).toBe('engine-queue');
    expect(textsOf(diagnosis.missingEvidence)).not.toContain('--from prometheus');
  });

  it("takes the count from the engine's counter where the traces are a part of its traffic", () => {
    const third = turns(engine.calls.filter((_, at) => at % 5 === 0));
    const counter = ['vllm:time_to_first_token_seconds_count', {}, engine.admitted];
    expectNear(analyse(third, reply([gauge(), counter])).engineQueue, engine.meanQueuedMs);
    expect(analyse(third, reply([gauge()])).engineQueue).toBeUndefined();
  });

  it("adds up instances, and leaves out another model's", () => {
    const halves = [Math.floor, Math.ceil].map((round, at) =>
      gauge(
        engine.waiting().map((count) => round(count / 2)),
        { instance: `gpu-${at}`, model_name: 'org/local' },
      ),
    );
    const other = gauge(
      over(180, () => 50),
      { model_name: 'other' },
    );
    expectNear(analyse(traces, reply([...halves, other])).engineQueue, engine.meanQueuedMs);
  });

  it('is not estimated from a gauge that shows a queue while no call waited', () => {
    const { engineQueue, diagnosis } = analyse(traces, reply([gauge()], { fromS: 15 }));
    expect(engineQueue).toBeUndefined();
    expect(textsOf(diagnosis.observations)).toContain("the metrics' clock may be off");
    expectNear(analyse(traces, reply([gauge()], { fromS: 2 })).engineQueue, engine.meanQueuedMs);
  });

  it('is no surer for a query that repeats each scrape', () => {
    const widthOf = (metrics) => {
      const [low, high] = analyse(traces, metrics).engineQueue.intervalMs;
      return high - low;
    };
    const repeated = engine.waiting(3).flatMap((count) => [count, count, count]);
    const scraped = reply([gauge(engine.waiting(3))], { stepS: 3 });
    expect(widthOf(reply([gauge(repeated)]))).toBeGreaterThan(0.8 * widthOf(scraped));
  });

  it('does not take a gap for an empty queue', () => {
    const withGap = engine.waiting().map((count, second) => (second >= 35 && second < 90 ? null : count));
    const { engineQueue } = analyse(traces, reply([gauge(withGap)]));
    expectNear(engineQueue, engine.meanQueuedMs);
    expect(engineQueue.assumptions[1]).toContain('has no value for');
    const line = lineOf(seriesGroups(setFromText([traces, reply([gauge(withGap)])]).series, [], [0, Infinity])[0], [
      START_MS,
      START_MS + 180_000,
    ]);
    const valueAt = (second) => line.values[Math.floor((second / 180) * line.values.length)];
    expect([valueAt(25), valueAt(60), valueAt(115)]).toEqual([0, null, 0]);
  });

  it('is not judged by a series that is much coarser than the bursts', () => {
    const { diagnosis, summary } = analyse(traces, reply([gauge(engine.waiting(60))], { stepS: 60 }));
    const [tail] = diagnosis.hypotheses;
    expect(idsOf([...tail.evidenceFor, ...tail.evidenceAgainst, ...diagnosis.observations])).toEqual([]);
    expect(summary).not.toContain('queue');
    expect(diagnosis.missingEvidence.map(({ id }) => id)).toContain('missing.finer-series');
  });

  it('is that of the selection, or of the time that a filter leaves', () => {
    const set = setFromText([traces, reply([gauge()])]);
    const between = (fromS, untilS) =>
      set.requests.filter(({ startEpochMs: ms }) => ms >= START_MS + fromS * 1000 && ms < START_MS + untilS * 1000);
    const quiet = analysisJson(set, { requests: between(25, 37) });
    expect([quiet.engineQueue.meanMs, quiet.series[0].max]).toEqual([0, 0]);

    const burst = between(40, 48);
    const { engineQueue, hypotheses } = diagnoseSelection(set, burst, between(25, 37));
    const queuedMs = burst.map(({ index }) => engine.calls[index].queuedMs);
    // Five points on one burst are too few for 10%.
    expectWithin(engineQueue, queuedMs.reduce((a, b) => a + b) / burst.length);
    expect(hypotheses[0].cause).toBe('engine-queue');
  });

  it('explains a comparison of two runs that each have their own metrics', () => {
    const calm = oneSlot(
      over(120, (at) => at * 1000 + 600_000),
      400,
    ).calls;
    const before = setFromText([turns(calm), reply([gauge(over(122, () => 0))], { fromS: 600 })]);
    const after = setFromText([traces, reply([gauge()])]);
    const sides = {
      before: { set: before, requests: before.requests },
      after: { set: after, requests: after.requests },
    };
    expect(compare(sides).diagnosis.hypotheses[0].cause).toBe('engine-queue');

    const bare = setFromText([turns(calm)]);
    const isWarned = (some) => compare(some).cautions.some(({ id }) => id === 'change.unused-metrics');
    expect([sides, { ...sides, before: { set: bare, requests: bare.requests } }].map(isWarned)).toEqual([false, true]);
  });

  it('is drawn in the HTML report, and adds a few lines to the first screen', () => {
    const set = setFromText([traces, reply([gauge()])]);
    const report = (format, options = {}) => [...renderReport(format, set, options, PLAIN_STYLE)].join('');
    expect(report('html')).toMatch(/aria-label="Waiting in the engine(&#39;|')s queue"/);
    expect(report('text')).toMatch(/METRICS\n.*\n *Waiting in the engine's queue/);
    expect(report('text', { isBrief: true }).split('\n').length).toBeLessThan(46);
  });
});

describe('an incident from the 100th second on', () => {
  const stepped = (before, during) => over(201, (second) => (second < 100 ? before : during));
  const counter = (before, during) =>
    over(201, (second) => before * Math.min(second, 100) + during * Math.max(0, second - 100));
  const traces = (slow) =>
    turns(
      over(200, (at) => ({
        atMs: at * 1000,
        firstMs: 200 + (at % 7),
        stepMs: 50 + (at % 5),
        ...(at >= 100 && slow(at)),
      })),
    );
  const slowModel = traces((at) => ({ firstMs: 800 + (at % 7) }));
  const slowSearch = traces((at) => ({ stepMs: 650 + (at % 5) }));
  const pool = (duringS) => [
    ['db_client_connection_wait_time_seconds_sum', {}, counter(0.001, duringS)],
    ['db_client_connection_wait_time_seconds_count', {}, counter(1, 1)],
  ];
  const engine = (cache, preemptions, hits) => [
    ['vllm:kv_cache_usage_perc', {}, stepped(0.3, cache)],
    ['vllm:num_preemptions_total', {}, counter(0, preemptions)],
    ['vllm:prefix_cache_hits_total', {}, counter(80, hits)],
    ['vllm:prefix_cache_queries_total', {}, counter(100, 100)],
  ];

  it.each([
    ['a full cache and preemptions', engine(0.98, 2, 80), ['kv-cache', 'preemptions'], ['prefix-cache']],
    ['misses of the prefix cache', engine(0.3, 0, 10), ['prefix-cache'], ['kv-cache', 'preemptions']],
  ])('in the model call has %s for it, and what stayed the same against it', (_, series, pro, con) => {
    const { diagnosis, incidents } = analyse(slowModel, reply(series));
    const [{ evidenceFor, evidenceAgainst }] = diagnosis.hypotheses;
    expect([idsOf(evidenceFor), idsOf(evidenceAgainst)]).toEqual(
      [pro, con].map((uses) => uses.map((use) => `series.${use}`)),
    );
    expect(incidents[0].alongside).toHaveLength(pro.length);
  });

  it('in a step is advice about the pool where its wait grew as much', () => {
    const { diagnosis, incidents, summary } = analyse(slowSearch, reply(pool(0.58)));
    expect(incidents[0].alongside).toEqual(['db_client_connection_wait_time_seconds went from 1 ms to 580 ms then.']);
    expect(idsOf(diagnosis.hypotheses[0].evidenceFor)).toEqual(['series.pool-wait']);
    expect(summary).toContain('Enlarge the pool');
    expect(analyse(slowSearch, reply(pool(0.002))).summary).not.toMatch(/pool|connection/);
  });

  it("in a step is host contention where that service's event loop was held up, but not another's", () => {
    const causeWith = (service) =>
      analyse(
        slowSearch,
        reply([['nodejs_eventloop_delay_p99_seconds', { service_name: service }, stepped(0.011, 0.6)]]),
      ).diagnosis.hypotheses[0].cause;
    expect([causeWith('app'), causeWith('billing')]).toEqual(['host-contention', 'app-step']);
  });

  it('says whose event loop it was, where the traces do not name that job', () => {
    const said = (job) => {
      const { diagnosis, incidents } = analyse(
        slowSearch,
        reply([['nodejs_eventloop_lag_seconds', { job }, stepped(0.011, 0.6)]]),
      );
      return [textsOf(diagnosis.hypotheses[0].evidenceFor), incidents[0].alongside[0]];
    };
    for (const text of said('billing')) expect(text).toContain('lag_seconds{job=billing}');
    for (const text of said('app')) expect(text).toContain('lag_seconds ');
  });

  it('has any series that moved with it alongside, but none that stayed, scatters or only ticks', () => {
    const series = [
      ['disk_queue', { instance: 'db-1' }, stepped(1, 1)],
      ['disk_queue', { instance: 'db-2' }, stepped(1, 9)],
      ['scatter', {}, over(201, (second) => (second * 37) % 11)],
      ['uptime_seconds', {}, over(201, (second) => second)],
    ];
    expect(analyse(slowSearch, reply(series)).incidents[0].alongside).toEqual([
      'disk_queue{instance=db-2} went from 1 to 9 then.',
    ]);
  });

  it('names no legend and no unknown label in a report that is shared', () => {
    const rows = stepped(1, 9).map((value, second) => `${START_MS + second * 1000},${value}`);
    const labelled = reply(['falcon', 'heron'].map((desk, at) => ['jobs', { desk }, stepped(1, 1 + 9 * at)]));
    const set = setFromText([slowSearch, `Time,Okafor Ltd\n${rows.join('\n')}\n`, labelled]);
    const html = (one) => [...renderReport('html', one, {}, PLAIN_STYLE)].join('');
    expect(html(set)).toMatch(/Okafor[^]*heron/);
    expect(html(shareable(set))).not.toMatch(/Okafor|heron|falcon/);
    expect(analysisJson(shareable(set)).headline).toBe(analysisJson(set).headline);
  });
});
