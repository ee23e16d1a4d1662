/** Real runs of vLLM, whose true queue times are known, as an application and a Prometheus would have seen them. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openSet } from '../../src/backend/open-set';
import { setFromText } from '../../src/core/open';
import { analysisJson } from '../../src/core/report/json';
import { reply, turns } from '../support/metrics';

const corpus = process.env.TTFT_CORPUS;
const meanOf = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function readRun(name) {
  const linesOf = (file) =>
    readFileSync(join(corpus, 'field/public/vllm-queue-truth', name, file), 'utf8')
      .trim()
      .split(/\r?\n/);
  const requests = linesOf('requests.jsonl').map((line) => JSON.parse(line));
  const [header, ...rows] = linesOf('timeseries.csv').map((line) => line.split(','));
  const startS = Math.min(...requests.map((request) => request.arrival_time));
  const calls = requests.map((request) => ({
    atMs: 1000 * (request.arrival_time - startS),
    firstMs: 1000 * (request.first_token_ts - request.queued_ts),
    queuedMs: 1000 * (request.scheduled_ts - request.queued_ts),
  }));
  // Its rows are a second apart, from the first second on.
  return {
    calls: calls.sort((a, b) => a.atMs - b.atMs),
    waiting: rows.map((row) => Number(row[header.indexOf('waiting')])),
  };
}

const setOf = (calls, waiting) =>
  setFromText([turns(calls), reply([['vllm:num_requests_waiting', {}, waiting]], { fromS: 1 })]);

function expectQueue({ engineQueue }, calls) {
  const trueMs = meanOf(calls.map(({ queuedMs }) => queuedMs));
  expect(Math.abs(engineQueue.meanMs / trueMs - 1)).toBeLessThan(0.1);
  expect(engineQueue.intervalMs[0]).toBeLessThanOrEqual(trueMs);
  expect(engineQueue.intervalMs[1]).toBeGreaterThanOrEqual(trueMs);
}

describe.skipIf(!corpus)("the engine's queue", () => {
  describe.each(['RTX4090-Llama-3.1-8B', 'RTXPRO6000-Qwen3-30B-A3B-Instruct-2507'])('in %s', (name) => {
    it('is named, and estimated within 10%', () => {
      const { calls, waiting } = readRun(name);
      const analysis = analysisJson(setOf(calls, waiting));
      expectQueue(analysis, calls);
      expect(analysis.diagnosis.hypotheses[0].cause).toBe('engine-queue');
      expect(analysis.summary).toContain("engine's queue");
    });

    it('is estimated as well for the last third of the requests', () => {
      const { calls, waiting } = readRun(name);
      const set = setOf(calls, waiting);
      expectQueue(analysisJson(set, { requests: set.requests.slice(200) }), calls.slice(200));
    });

    it('is not named where the gauge shows none waiting', () => {
      const { calls, waiting } = readRun(name);
      const { summary, engineQueue, diagnosis } = analysisJson(setOf(calls, waiting.fill(0)));
      expect(summary).not.toMatch(/queue/i);
      expect(engineQueue.meanMs).toBe(0);
      expect(diagnosis.hypotheses.map(({ cause }) => cause)).not.toContain('engine-queue');
      expect(diagnosis.hypotheses[0].evidenceAgainst[0].id).toBe('series.waiting');
    });
  });

  it('of a llama-server with one slot explains its bursts', async () => {
    const paths = ['one-slot.otlp.jsonl.gz', 'one-slot.prom'].map((name) => join(corpus, 'field/evidence', name));
    const { input, series, diagnosis } = analysisJson(await openSet(paths));
    expect([input.problems, series[0]]).toMatchObject([[], { meaning: 'waiting', max: 4 }]);
    expect(diagnosis.hypotheses[0]).toMatchObject({ question: 'tail', cause: 'engine-queue' });
  });
});
