import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { manifestTools } from '../../scripts/lib/manifest-tools';
import { MOST_EVIDENCE_CHARACTERS } from '../../src/core/report/evidence';
import { agentTraces } from '../support/agent';
import { traceIdOf, traceLine } from '../support/traces';
import { commandLine } from './run';

const { folder, run } = commandLine();
const project = join(folder, 'project');
const write = (name, text) => writeFileSync(join(project, name), text);
const madeIn = (path, line) => ({ 'code.file.path': path, 'code.line.number': line });

/** History (100 ms) runs beside the reranker. The model's first content comes 300 ms after both have ended. */
function request(number, rerankMs) {
  const readyMs = Math.max(100, rerankMs) + (number % 5);
  return traceLine(number, [
    {
      name: 'POST /answer',
      ms: [0, readyMs + 900],
      attributes: { 'app.topic': `CANARY-${number % 2}`, 'user.email': 'CANARY@example.com' },
      events: { 'ttft.first_content.forwarded': readyMs + 300 },
    },
    { name: 'rerank', ms: [0, readyMs], attributes: madeIn('/home/CANARY/shop/src/rerank.ts', 41) },
    { name: 'load_history', ms: [0, 100], attributes: { 'code.filepath': 'src/history.py', 'code.lineno': 7 } },
    { name: 'query_store', ms: [10, 60], parent: 2 },
    {
      name: 'chat',
      ms: [readyMs, readyMs + 900],
      attributes: { 'gen_ai.operation.name': 'chat', 'gen_ai.prompt': 'CANARY', 'gen_ai.request.model': 'small' },
      events: { 'ttft.first_content.received': readyMs + 300 },
    },
  ]);
}
const requests = (first, count, rerankMs) =>
  Array.from({ length: count }, (_, at) => request(first + at, rerankMs)).join('');

async function connect(cwd, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [join(folder, '.bin', 'cli.cjs'), 'mcp', ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd }));
  return client;
}

let client;
const call = async (name, input, through = client) => {
  const { content, isError } = await through.callTool({ name, arguments: input });
  return { text: content[0].text, isError: isError === true };
};
async function ask(name, input, through = client) {
  const { text, isError } = await call(name, input, through);
  expect(isError, text).toBe(false);
  expect(text).not.toContain('CANARY');
  expect(text.length).toBeLessThanOrEqual(MOST_EVIDENCE_CHARACTERS);
  return JSON.parse(text);
}

beforeAll(async () => {
  mkdirSync(project);
  write('before.jsonl', requests(0, 60, 600));
  write('after.jsonl', requests(60, 60, 200));
  write('agent.jsonl', agentTraces());
  write('notes.txt', 'not a trace');
  writeFileSync(join(folder, 'beside.jsonl'), requests(0, 3, 600));
  client = await connect(project);
});
afterAll(() => client.close());

describe('ttft-lens mcp', () => {
  const paths = ['before.jsonl'];
  const rerank = { path: '~/shop/src/rerank.ts', line: 41 };

  it("offers the editor's tools, with the same inputs", async () => {
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(['diagnose', 'explain_request', 'compare', 'what_if']);
    const listed = manifest.contributes.languageModelTools;
    expect(listed, 'run "npm run schemas"').toEqual(manifestTools(listed));
    expect(tools.map(({ inputSchema }) => inputSchema.properties)).toEqual(
      listed.map(({ inputSchema }) => inputSchema.properties),
    );
  });

  it('leads from the diagnosis to the code, to an estimate, and to a verdict', async () => {
    const diagnosis = await ask('diagnose', { paths });
    expect(diagnosis.ttft.mean).toMatchObject({ basis: 'measured', ms: 902 });
    const codeOf = (label) => diagnosis.steps.find((step) => step.label === label).code;
    expect(codeOf('rerank')).toEqual(rerank);
    expect(codeOf('load_history')).toEqual({ path: 'src/history.py', line: 7 });
    expect(codeOf('query_store')).toEqual({ path: 'src/history.py', line: 7, within: 'load_history' });
    expect(diagnosis.diagnosis.hypotheses.find(({ subject }) => subject === 'rerank').code).toEqual(rerank);

    // Without the reranker, the history still takes 100 ms.
    const estimate = await ask('what_if', { paths, remove: ['rerank'] });
    expect(estimate.savedMs).toBeCloseTo(502, 0);
    expect(estimate.changes[0].steps).toEqual([{ label: 'rerank', code: rerank }]);

    const verdict = await ask('compare', { before: paths, after: ['after.jsonl'] });
    expect([verdict.verdict, verdict.change.totalMs]).toEqual(['improved', -400]);
    expect(verdict.steps).toMatchObject([{ label: 'rerank', change: 'faster', code: rerank }]);
  });

  it.each([
    [{ scale: [{ step: 'rerank', percent: 50 }] }, 301],
    [{ set: [{ step: 'rerank', ms: 200 }] }, 402],
    [{ remove: ['load_history'] }, 0],
  ])('estimates %j', async (change, savedMs) => {
    expect((await ask('what_if', { paths, ...change })).savedMs).toBeCloseTo(savedMs, 0);
  });

  it('finds the changes for a target', async () => {
    const found = await ask('what_if', { paths, targetMs: 700 });
    expect([found.reachesTarget, found.changes[0].steps[0].label]).toEqual([true, 'rerank']);
  });

  it('explains a request, at either milestone', async () => {
    const { request: one, ledgerLongestFirst } = await ask('explain_request', { paths, requestId: traceIdOf(3) });
    expect(one.ttft.ms).toBe(903);
    expect(ledgerLongestFirst[0]).toMatchObject({ label: 'rerank', ms: 603, code: rerank });
    const waitOf = async (milestone) =>
      (await ask('explain_request', { paths: ['agent.jsonl'], milestone })).request.metrics.application;
    expect((await waitOf('first-content')).ms).toBe(400);
    const final = await waitOf('final-answer');
    expect(final.ms ?? final.minMs).toBe(4100);
  });

  it('sees a file grow, and answers calls that come together', async () => {
    write('live.jsonl', requests(0, 5, 600));
    const count = async () => (await ask('diagnose', { paths: ['live.jsonl'] })).ttft.n;
    expect(await count()).toBe(5);
    appendFileSync(join(project, 'live.jsonl'), requests(5, 4, 600));
    expect(await Promise.all([count(), count(), count()])).toEqual([9, 9, 9]);
  });

  it('gives no location that is private, or that would be a guess', async () => {
    mkdirSync(join(project, 'private'));
    write('private/t.jsonl', requests(0, 5, 600));
    write('private/ttft-lens.json', JSON.stringify({ names: { attributes: { 'code.file.path': 'private' } } }));
    expect((await call('diagnose', { paths: ['private/t.jsonl'] })).text).not.toContain('rerank.ts');

    write('two.jsonl', requests(0, 5, 600) + requests(5, 5, 600).replaceAll('rerank.ts', 'other.ts'));
    const { steps } = await ask('diagnose', { paths: ['two.jsonl'] });
    expect(steps.find(({ label }) => label === 'rerank')).not.toHaveProperty('code');
  });

  it.each([
    ['diagnose', {}, /Give "paths"/],
    ['diagnose', { paths: ['gone.jsonl'] }, /There is no "gone.jsonl". Give a path from/],
    ['diagnose', { paths: ['-'] }, /There is no "-"/],
    ['diagnose', { paths: ['notes.txt'] }, /notes\.txt/],
    ['diagnose', { paths, where: 'colour = red' }, /colour/],
    ['diagnose', { paths, where: 'ttft > 100s' }, /Widen "where"/],
    ['diagnose', { paths, milestone: 'last' }, /first-content/],
    ['explain_request', { paths, requestId: 'nope' }, /none for the slowest/],
    ['compare', { before: paths }, /Give "after"/],
    ['what_if', { paths }, /Give a change/],
    ['what_if', { paths, remove: ['reranker'] }, /nearest names are "rerank"/],
  ])('says what to try after %s %j', async (name, input, advice) => {
    expect(await call(name, input)).toEqual({ isError: true, text: expect.stringMatching(advice) });
  });

  it('reads nothing outside its roots', async () => {
    mkdirSync(join(project, 'linked'));
    symlinkSync(folder, join(project, 'linked', 'up'), 'junction');
    for (const path of ['../beside.jsonl', '../gone', join(folder, 'beside.jsonl'), 'linked/up/beside.jsonl', 'linked'])
      expect((await call('diagnose', { paths: [path] })).text, path).toMatch(/^Only files under .*--root/);

    const wider = await connect(project, '--root', '.', '--root', folder);
    expect((await ask('diagnose', { paths: ['beside.jsonl'] }, wider)).ttft.n).toBe(3);
    await wider.close();
    expect(run('mcp', '--root', 'nowhere')).toMatchObject({ status: 2, stderr: expect.stringContaining('nowhere') });
  });

  it('ends when its input does', () => {
    expect(run('mcp')).toMatchObject({ status: 0, stdout: '' });
  });
});
