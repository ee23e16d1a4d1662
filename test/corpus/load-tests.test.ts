/** Real results of load generators, against the median that each tool's own rule gives. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'd3-array';
import { describe, expect, it } from 'vitest';
import { openSet } from '../../src/backend/open-set';
import { lowerMs } from '../../src/core/model/measure';
import { analysisJson } from '../../src/core/report/json';

const corpus = process.env.TTFT_CORPUS;
const folderOf = (tool) => join(corpus, 'field/public', tool);

/** For each request in a file's text, the tool's first token in ms, or null where it does not count it. */
const WAITS_MS = {
  llmperf: (text) => JSON.parse(text).map((one) => (one.error_code === null ? one.ttft_s * 1000 : null)),
  aiperf: (text) =>
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).metrics.time_to_first_token?.value ?? null),
  'vllm-bench': (text) => {
    const { ttfts, errors } = JSON.parse(text);
    return ttfts.map((seconds, at) => (errors[at] ? null : seconds * 1000));
  },
  guidellm: (text) =>
    JSON.parse(text).benchmarks.flatMap(({ requests: { successful, errored, incomplete } }) => [
      ...successful.map((one) => one.time_to_first_token_ms),
      ...[...errored, ...incomplete].map(() => null),
    ]),
};

const files = corpus
  ? Object.keys(WAITS_MS).flatMap((tool) => readdirSync(folderOf(tool)).map((name) => [tool, name]))
  : [];

describe.skipIf(!corpus)('real load tests', () => {
  it.each(files)("%s/%s has its tool's median", async (tool, name) => {
    const path = join(folderOf(tool), name);
    const waitsMs = WAITS_MS[tool](readFileSync(path, 'utf8'));
    if (waitsMs.length === 0) return expect(openSet([path])).rejects.toThrow(/only a summary/);
    const { input, ttft } = analysisJson(await openSet([path]));
    const counted = waitsMs.filter((ms) => ms !== null);
    expect([input.requests, input.problems, ttft.scope, ttft.n]).toEqual([
      waitsMs.length,
      [],
      'client',
      counted.length,
    ]);
    expect(lowerMs(ttft.p50)).toBeCloseTo(median(counted), 2);
  });

  it("finds the concurrency that each of AIPerf's runs is named for", async () => {
    const { requests } = await openSet([folderOf('aiperf')]);
    expect(requests).toHaveLength(30);
    for (const { labels } of requests) expect(labels.load.replace('-', '')).toBe(labels.run);
  });
});
