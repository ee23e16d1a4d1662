import { existsSync, writeFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { startCapture } from '../../src/backend/capture';
import { measure } from '../../src/backend/measure';
import { openSet } from '../../src/backend/open-set';
import { planOf } from '../../src/core/measure/plan';
import { english } from '../../src/core/text/message';
import { endpoint } from '../support/endpoint';
import { scratchPath, serve } from '../support/loopback';
import { turns } from '../support/metrics';

function engine(waiting) {
  const page = `# TYPE llamacpp:requests_deferred gauge\nllamacpp:requests_deferred ${waiting}\nx_bucket{le="1"} 1\n`;
  return serve((request, response) => response.writeHead(request.url === '/metrics' ? 200 : 501).end(page));
}

const pointsOf = (set) => set.series.map((one) => [one.use, one.labels.instance, [...one.points().values]]);

it('saves each engine before and after a measurement, into the file of the traces', async () => {
  const [path, { url }, ...scrape] = [
    scratchPath('run.otlp.jsonl'),
    await endpoint(),
    await engine(2),
    await engine(5),
  ];
  await measure(planOf({ url, model: 'm', requests: 3, warmUp: 0 }), { path, keys: [], scrape });
  const set = await openSet([path]);
  expect([set.requests.length, set.problems]).toEqual([3, []]);
  expect(pointsOf(set).sort((a, b) => a[2][0] - b[2][0])).toEqual(
    [2, 5].map((value, at) => ['waiting', new URL(scrape[at]).host, expect.arrayContaining([value])]),
  );
});

it('goes on while a capture runs, says once why a page fails, and takes OTLP metrics too', async () => {
  const [path, url, failures] = [scratchPath('capture.otlp.jsonl'), await engine(4), []];
  const onScrapeFailure = (reason) => failures.push(english(reason));
  const capture = await startCapture({ path, port: 0, scrape: [url, `${url}/other?key=hidden`], onScrapeFailure });
  onTestFinished(capture.stop);
  const dataPoints = [{ timeUnixNano: `${Date.now()}000000`, asDouble: 0.25 }];
  const metrics = [{ name: 'nodejs.eventloop.delay.p99', gauge: { dataPoints } }];
  const body = JSON.stringify({ resourceMetrics: [{ scopeMetrics: [{ metrics }] }] });
  expect((await fetch(`http://127.0.0.1:${capture.port}/v1/metrics`, { method: 'POST', body })).status).toBe(200);
  await expect.poll(() => capture.scraped.pages, { timeout: 10_000 }).toBeGreaterThan(1);
  await capture.stop();

  const traces = scratchPath('traces.jsonl');
  writeFileSync(traces, turns([{ atMs: 0, firstMs: 100 }]));
  expect(pointsOf(await openSet([path, traces]))).toEqual([
    ['waiting', new URL(url).host, Array(capture.scraped.pages).fill(4)],
    ['event-loop-delay', undefined, [0.25]],
  ]);
  expect(failures).toEqual([expect.stringMatching(/\/other were not saved.*501.*--metrics/)]);
  await (await startCapture({ path, port: 0 })).stop();
});

it.each(['localhost:8000', 'http://me:hunter2@127.0.0.1:1/metrics'])(
  'refuses %s before it makes a file',
  async (address) => {
    const path = scratchPath('capture.otlp.jsonl');
    await expect(startCapture({ path, port: 0, scrape: [address] })).rejects.toThrow(
      /^To scrape metrics, give an address/,
    );
    expect(existsSync(path)).toBe(false);
  },
);
