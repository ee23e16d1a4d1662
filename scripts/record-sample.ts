/** `npm run sample`: records samples/full-chain.otlp.jsonl from the example, in a real Chromium, through a capture. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../src/core/stats/random';
import { startCapture } from '../src/backend/capture';
import { launchBrowser } from '../test/support/browser';
import { build, ROOT } from './lib/run.mjs';

const TURNS = 60;
const QUESTIONS = [
  'What is prefill?',
  'Why does a request wait in a queue?',
  'What does a new connection cost?',
  'Why would a proxy hold the first token back?',
];

build();
// It imports the built probes.
const { startExample } = await import('../examples/rag-chat/example.mjs');
const path = join(ROOT, 'samples', 'full-chain.otlp.jsonl');
writeFileSync(path, '');
const capture = await startCapture({ path, port: 0 });
const example = await startExample({
  otlpUrl: `http://127.0.0.1:${capture.port}`,
  delaysMs: { preflight: 30, render: 60 },
});
const browser = await launchBrowser();
const page = await browser.newPage();
await page.goto(example.url);
await page.locator('button:enabled').waitFor();

const random = seededRandom(1);
const about = (ms: number) => ms * (0.8 + 0.4 * random());
for (let turn = 0; turn < TURNS; turn++) {
  // The story to find: the server sometimes holds the first text back, which the model's own figure does not show.
  const forwarding = turn % 7 === 4 ? about(900) : 0;
  Object.assign(example.delaysMs, { gateway: about(25), retrieval: about(120), model: about(250), forwarding });
  await page.getByLabel('Question').fill(QUESTIONS[turn % QUESTIONS.length]!);
  await page.keyboard.press('Enter');
  await page.locator('.done').nth(turn).waitFor();
}
await sleep(1000);
await browser.close();
await example.stop();
await capture.stop();
console.log(`Wrote ${capture.counts.spans} spans to ${path}.`);
