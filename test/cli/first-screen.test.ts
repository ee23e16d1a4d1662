import { expect, it } from 'vitest';
import { traceLine } from '../support/traces';
import { commandLine } from './run';

const { run, pipe } = commandLine();
const simulate = (name, ...flags) => (run('simulate', '--requests', '200', ...flags, '-o', name), name);
const lines = (text) => text.trimEnd().split('\n');

it('opens on an incident, fits a screen, and keeps the rest for --full', () => {
  const path = simulate('window.jsonl', '--fault', 'slow-retrieval', '--hits', 'window');
  const [brief, full] = [run('analyze', path).stdout, run('analyze', path, '--full').stdout];
  expect(lines(brief)[0]).toMatch(/^From \d\d:\d\d:\d\d to \d\d:\d\d:\d\d UTC .* up from/);
  expect(lines(brief).length).toBeLessThanOrEqual(45);
  expect(brief).not.toContain('For: ');
  expect(full).toContain('For: ');
});

it('gives a healthy set no experiment on the screen, but keeps them in the JSON', () => {
  const path = simulate('healthy.jsonl', '--fault', 'slow-auth', '--fault-ms', '1', '--instrumentation', 'app');
  expect(run('analyze', path).stdout).not.toContain('SUGGESTED EXPERIMENTS');
  const { diagnosis, incidents, summary } = JSON.parse(run('analyze', path, '--json').stdout);
  expect(diagnosis.experiments).not.toEqual([]);
  expect(incidents).toEqual([]);
  expect(summary).toContain('Nothing stands out');
});

it('asks for spans where one span is the whole wait', () => {
  const { summary } = JSON.parse(
    pipe(traceLine(0, [{ name: 'POST /answer', ms: [0, 1000] }]), 'analyze', '-', '--json').stdout,
  );
  expect(summary).toMatch(/No step is recorded inside POST \/answer\. Try first: put spans/);
});

it('refuses a what-if with no change, a share without its sign, and an unknown step', () => {
  const path = simulate('any.jsonl', '--fault', 'slow-rerank');
  for (const [flags, words] of [
    [[], 'Give a change'],
    [['--scale', 'rerank=50'], 'such as 50%'],
    [['--remove', 'rernk'], 'nearest names'],
  ])
    expect(run('what-if', path, ...flags)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});
