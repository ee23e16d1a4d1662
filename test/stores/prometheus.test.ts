import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { openSet } from '../../src/backend/open-set';
import { pulled, seriesIn } from '../backend/pull/pulled';
import { freeAddresses } from '../support/jaeger';
import { scratchPath, serve } from '../support/loopback';
import { otlpGroup, request, START_MS } from '../support/stores/traffic';
import { tool } from './tools';

const SCRAPE_MS = 500;

async function startPrometheus(target) {
  const config = scratchPath('prometheus.yml');
  const jobs = [{ job_name: 'vllm', static_configs: [{ targets: [new URL(target).host] }] }];
  writeFileSync(config, JSON.stringify({ global: { scrape_interval: `${SCRAPE_MS}ms` }, scrape_configs: jobs }));
  const [address] = await freeAddresses(1);
  const flags = [`--config.file=${config}`, `--storage.tsdb.path=${config}.data`, `--web.listen-address=${address}`];
  const child = spawn(tool('TTFT_PROMETHEUS'), flags, { stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { url: `http://${address}`, child };
}

it('pulls what a real Prometheus scraped, and nothing for the time in which it did not', async () => {
  /** Each scrape's value is its index here. */
  const scrapedMs = [];
  const engine = await serve((_, response) => {
    const value = scrapedMs.push(Date.now()) - 1;
    response.end(`vllm:num_requests_waiting{model_name="m"} ${value}\nsomething_else 1\n`);
  });
  const store = await startPrometheus(engine);
  const untilScrapes = (count) => expect.poll(() => scrapedMs.length, { timeout: 60_000 }).toBeGreaterThan(count);
  await untilScrapes(8);
  // A server that stands still writes no stale marker, so a range query fills this gap.
  await sleep(SCRAPE_MS / 2);
  store.child.kill('SIGSTOP');
  const gapMs = Date.now();
  await sleep(4000);
  store.child.kill('SIGCONT');
  await untilScrapes(scrapedMs.length + 8);
  // Three hours are 21,600 scrape intervals.
  const range = { sinceEpochMs: Date.now() - 3 * 3_600_000, untilEpochMs: Date.now() - 1000 };
  const pointsIn = ({ text }) =>
    seriesIn(text).flatMap(({ values }) => values.map(([seconds, value]) => [Math.round(seconds * 1000), +value]));

  const raw = await pulled('prometheus', store, { ...range, service: 'vllm', tags: { model_name: 'm' } });
  expect([raw.count, raw.warnings, seriesIn(raw.text)[0].metric.__name__]).toEqual([
    1,
    [],
    'vllm:num_requests_waiting',
  ]);
  expect(pointsIn(raw).map(([, value]) => value)).toEqual(scrapedMs.slice(0, pointsIn(raw).length).map((_, at) => at));
  expect(pointsIn(raw).length).toBeGreaterThan(14);
  for (const [ms, value] of pointsIn(raw)) expect(Math.abs(ms - scrapedMs[value])).toBeLessThan(SCRAPE_MS);

  const traces = scratchPath('traces.otlp.json');
  writeFileSync(traces, JSON.stringify({ resourceSpans: [otlpGroup(request(1, scrapedMs[2] - START_MS))] }));
  const { series, problems } = await openSet([traces, raw.path]);
  expect([series.map(({ use }) => use), problems]).toEqual([['waiting'], []]);
  expect(Math.abs(series[0].fromEpochMs - scrapedMs[0])).toBeLessThan(SCRAPE_MS);

  const query = 'sum by (job) (vllm:num_requests_waiting{model_name!="x"} offset 1ms) * 2';
  const summed = await pulled('prometheus', store, { ...range, queries: [query] });
  const times = pointsIn(summed).map(([ms]) => ms);
  expect([seriesIn(summed.text)[0].metric.__name__, times[1] - times[0]]).toEqual([query, SCRAPE_MS]);
  expect(times.length).toBeGreaterThan(12);
  expect(times.filter((ms) => ms > gapMs + 1000 && ms < gapMs + 3900)).toEqual([]);

  const named = await pulled('prometheus', store, { ...range, queries: [`my:queue=${query}`, 'up'], stepMs: 1000 });
  expect(new Set(seriesIn(named.text).map(({ metric }) => metric.__name__))).toEqual(new Set(['my:queue', 'up']));
  await expect(pulled('prometheus', store, { ...range, queries: ['sum(up'] })).rejects.toThrow('parse error');
  await expect(pulled('prometheus', store, { ...range, queries: ['sum(typo)'] })).rejects.toThrow('Check its names');
});
