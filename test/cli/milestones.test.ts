import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { queued } from '../core/requests/shapes';
import { chat, span } from '../core/traces';
import { agentTraces } from '../support/agent';
import { commandLine } from './run';

const { folder, run } = commandLine();
writeFileSync(join(folder, 'agent.json'), agentTraces());
writeFileSync(join(folder, 'slower.json'), agentTraces(5000, 100));

const FINAL = ['--milestone', 'final-answer'];
const json = (...args) => JSON.parse(run(...args, '--json').stdout);

it('gives both waits, and diagnoses the one that is asked for', () => {
  const first = json('analyze', 'agent.json');
  expect(first).toMatchObject({ milestone: 'first-content', ttft: { p50: { ms: 400 } } });
  expect(first.metrics.finalAnswer.p50.minMs).toBe(4100);
  expect(first.headline).toMatch(/400 ms .* final answer begins after at least 4.10 s, in round 2/);

  const final = json('analyze', 'agent.json', ...FINAL);
  expect(final).toMatchObject({ milestone: 'final-answer', ttft: { p50: { minMs: 4100 } } });
  expect(final.diagnosis.hypotheses[0]).toMatchObject({ subject: 'lookup_order', explainsMs: 3000 });
});

it('names each round and tool of one request, with its turn', () => {
  const { stdout } = run('explain', 'agent.json', ...FINAL);
  expect(stdout).toMatch(/turn\s1\s·\s2\srounds[^]*Round 1: chat m[^]*lookup_order[^]*Round 2: /);
  expect(stdout).not.toContain('CANARY');
});

it('compares and checks either', () => {
  expect(json('diff', 'agent.json', 'slower.json').change.totalMs).toBe(0);
  expect(json('diff', 'agent.json', 'slower.json', ...FINAL)).toMatchObject({
    milestone: 'final-answer',
    change: { totalMs: 2000 },
  });
  const check = ['check', 'agent.json', '--limit', '1s', '--metric', 'application'];
  expect([run(...check).status, run(...check, ...FINAL).status]).toEqual([0, 1]);
});

it('adds its CSV columns after the labels', () => {
  const [head, row] = run('requests', 'agent.json', '--format', 'csv', ...FINAL).stdout.split('\r\n');
  expect(head).toMatch(
    /longestStallMaxMs,label\..*,milestone,finalAnswerMs,finalAnswerMinMs,finalAnswerMaxMs,rounds,session,turn,weight$/,
  );
  expect(row).toMatch(/,final-answer,,4100,4500,2,[\da-f]+,1,1$/);
});

it('groups by turn, in order', () => {
  const { stdout, stderr } = run('analyze', 'agent.json', '--group-by', 'turn', '--json');
  expect(JSON.parse(stdout).groups.map(({ value }) => Number(value))).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
  expect(stderr).toBe('');
});

it('does not pass a request that began before its first span', () => {
  const worker = span('process jobs', 5000, 5900, { service: 'worker' }, [chat(5000, 5900, { firstContentMs: 5300 })]);
  const lines = queued({ sentMs: 10, endMs: 6000, worker }).split('\n');
  writeFileSync(join(folder, 'worker.json'), lines.filter((line) => line.includes('"worker"')).join('\n'));
  expect(run('check', 'worker.json', '--limit', '60s', '--metric', 'application').status).toBe(3);
  expect(json('analyze', 'worker.json').diagnosis.missingEvidence.map(({ id }) => id)).toContain('missing.start');
});
