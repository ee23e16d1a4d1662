import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { ROOT } from '../../scripts/lib/run.mjs';
import { agentTraces } from '../support/agent';
import { llmperfRequests, steps, vllmSweep } from '../support/load-tests';
import { BURSTS, oneSlot, over, reply, turns } from '../support/metrics';
import { answerLine, CHAT, day, dayWithSpike, fixture, traceLine, twoCalls, wideTrace } from '../support/traces';
import { Workbench } from '../support/workbench';

const numberedLines = (count: number) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join('');

const engine = oneSlot(BURSTS, 400);

/** A test that changes a file, or relies on a page's saved state, has a file of its own. */
const FILES = {
  'agent.otlp.jsonl': agentTraces(),
  'day.otlp.jsonl': dayWithSpike(),
  'day.otlp.jsonl.gz': gzipSync(dayWithSpike()),
  'growing.otlp.jsonl': dayWithSpike(),
  'slowed.otlp.jsonl': day(0, 100) + day(40, 800),
  'hostile.otlp.json': fixture('awkward/hostile-text.json'),
  'login.otlp.json': fixture('awkward/login-page.json'),
  'chat.har': fixture('awkward/role-then-reasoning.har'),
  'two-calls.otlp.json': twoCalls(),
  'unknown-names.otlp.json': traceLine(0, [
    { name: 'visit', ms: [0, 9000] },
    { name: 'exchange', ms: [1000, 1900] },
    { name: 'ponder', ms: [1100, 1900], parent: 1 },
    { name: 'exchange', ms: [5000, 5900] },
    { name: 'ponder', ms: [5100, 5900], parent: 3 },
  ]),
  'unmarked.otlp.json': traceLine(0, [{ name: 'chat small', ms: [0, 900], attributes: CHAT }]),
  'wide.otlp.json': wideTrace(1500),
  'monday.json': answerLine(0, 100),
  'tuesday.json': answerLine(1, 300),
  'v1.json': day(0, 100),
  'v2.json': day(1000, 400),
  'bursts.otlp.jsonl': turns(engine.calls),
  'bursts-metrics.json': reply([
    ['llamacpp:requests_deferred', {}, engine.waiting()],
    ['process_open_fds', {}, over(180, () => 42)],
  ]),
  'sweep.jsonl': vllmSweep(),
  'fast_individual_responses.json': JSON.stringify(llmperfRequests(steps(100, 200))),
  'logs/a.json': answerLine(0, 100),
  'logs/cut.jsonl': answerLine(1, 100) + answerLine(2, 100).slice(0, 90),
  'api/src/rag/rerank-documents.ts': numberedLines(60),
  'api/search.py': numberedLines(9),
};

export let vscode: Workbench;

beforeAll(async () => {
  vscode = await Workbench.start(FILES);
});

afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') {
    await vscode.page.screenshot({ path: join(ROOT, 'test-results', `${task.name.replace(/\W+/g, '-')}.png`) });
  }
  await vscode.closeEditors();
});

afterAll(() => vscode?.close());

/** Polls the text of all that a selector finds in the page, with plain spaces. */
export const textOf = (selector: string) =>
  expect.poll(async () => (await vscode.lens.locator(selector).allInnerTexts()).join(' ').replace(/\s+/g, ' '));

export const button = (name: string | RegExp) => vscode.lens.getByRole('button', { name }).first();
export const spanRow = (name: string) => vscode.lens.locator('.span-tree .row').filter({ hasText: name }).first();

export async function filterBy(text: string) {
  await vscode.lens.getByRole('combobox').fill(text);
  await vscode.lens.getByRole('combobox').press('Enter');
}
