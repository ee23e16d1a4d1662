/** Records the example, estimates a change, then makes it and times it from a client that knows nothing of traces. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startExample } from '../../examples/rag-chat/example.mjs';
import { startCapture } from '../../src/backend/capture';
import { openSet } from '../../src/backend/open-set';
import { lowerMs } from '../../src/core/model/measure';
import { mean } from '../../src/core/stats/moments';
import { percentile } from '../../src/core/stats/percentile';
import { changeFlag, Recording, stepCosts, whatIf, type Change, type StepCost } from '../../src/core/what-if';

const DELAYS_MS = { gateway: 150, retrieval: 400, model: 300, forwarding: 200 };
const REQUESTS = 40;
const WARM_UPS = 5;
const SPANS_A_REQUEST = 6;

async function firstTextMs(url: string): Promise<number> {
  const startMs = performance.now();
  const body = JSON.stringify({ question: 'How long is a refund?' });
  const reply = await fetch(`${url}/api/chat`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  let ms = NaN;
  for await (const text of reply.body!.pipeThrough(new TextDecoderStream()))
    if (Number.isNaN(ms) && text.includes('"type":"text"')) ms = performance.now() - startMs;
  return ms;
}

async function timesMs(url: string, count: number): Promise<number[]> {
  const times: number[] = [];
  while (times.length < count) times.push(await firstTextMs(url));
  return times;
}

function changesOf(steps: readonly StepCost[]): [Change, Partial<typeof DELAYS_MS>][] {
  const labelOf = (wanted: StepCost['part']) => steps.find(({ part }) => part === wanted)!.label;
  return [
    [{ type: 'scale', step: 'retrieve_documents', share: 0.25 }, { retrieval: DELAYS_MS.retrieval / 4 }],
    [{ type: 'remove', step: labelOf('gateway-queue') }, { gateway: 0 }],
    [{ type: 'set', step: labelOf('stream-buffering'), ms: 50 }, { forwarding: 50 }],
  ];
}

export async function errorsOnExample(): Promise<{ mean: number; p95: number }[]> {
  const folder = mkdtempSync(join(tmpdir(), 'what-if-'));
  const path = join(folder, 'chat.otlp.jsonl');
  const capture = await startCapture({ path, port: 0 });
  const example = await startExample({ otlpUrl: `http://127.0.0.1:${capture.port}`, delaysMs: DELAYS_MS });
  await timesMs(example.url, WARM_UPS + REQUESTS);
  while (capture.counts.spans < SPANS_A_REQUEST * (WARM_UPS + REQUESTS)) await sleep(100);
  const set = await openSet([path]);
  const recording = new Recording(set, set.requests.slice(WARM_UPS));
  const errors = [];
  for (const [change, delaysMs] of changesOf(stepCosts(recording))) {
    const { after } = whatIf(recording, [change]);
    Object.assign(example.delaysMs, DELAYS_MS, delaysMs);
    const realMs = await timesMs(example.url, REQUESTS);
    const [meanMs, p95Ms, realMeanMs, realP95Ms] = [
      lowerMs(after.mean)!,
      lowerMs(after.p95)!,
      mean(realMs),
      percentile(realMs, 95),
    ];
    console.log(
      `  ${changeFlag(change)}: mean ${meanMs.toFixed(0)} ms, really ${realMeanMs.toFixed(0)}; P95 ${p95Ms.toFixed(0)} ms, really ${realP95Ms.toFixed(0)}`,
    );
    errors.push({ mean: Math.abs(meanMs / realMeanMs - 1), p95: Math.abs(p95Ms / realP95Ms - 1) });
  }
  await example.stop();
  await capture.stop();
  rmSync(folder, { recursive: true });
  return errors;
}
