import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { simulateText } from '../../src/core/simulate';
import { commandLine } from './run';

const { folder, run } = commandLine();
const HOSTILE = '<img>|[x](y)';

function record(name, seed, faults, version) {
  const adjust = (turn) => {
    turn.attributes['service.version'] = version;
    turn.app.steps[3].name = HOSTILE;
  };
  writeFileSync(
    join(folder, name),
    simulateText({ seed, day: seed, requests: 80, instrumentation: 'app', faults, adjust }),
  );
}
record('mon.jsonl', 0, [], '2.9');
record('tue.jsonl', 1, [{ name: 'slow-retrieval', ms: 300, target: { kind: 'everyone' } }], '2.10');
const diff = (...args) => JSON.parse(run('diff', '--json', ...args).stdout);

describe('diff', () => {
  it('keeps to the contract, and gives the same bytes twice', () => {
    const result = diff('mon.jsonl', 'tue.jsonl');
    expect(result).toMatchObject({
      schemaVersion: 1,
      verdict: 'regressed',
      otherVerdicts: { timePerOutputToken: 'unchanged' },
      change: { scope: 'application', likeForLikeMs: expect.closeTo(300, -2) },
    });
    expect(result.diagnosis.hypotheses[0]).toMatchObject({
      question: 'change',
      cause: 'app-step',
      subject: 'retrieve_documents',
    });
    expect(run('diff', 'mon.jsonl', 'tue.jsonl').stdout).toBe(run('diff', 'mon.jsonl', 'tue.jsonl').stdout);
  });

  it('fails only when asked to, and only on a regression', () => {
    const statusOf = (...args) => run('diff', ...args).status;
    expect(statusOf('mon.jsonl', 'tue.jsonl')).toBe(0);
    expect(statusOf('mon.jsonl', 'tue.jsonl', '--fail-on-regression')).toBe(1);
    expect(statusOf('tue.jsonl', 'mon.jsonl', '--fail-on-regression')).toBe(0);
    expect(statusOf('mon.jsonl', 'tue.jsonl', '--fail-on-regression', '--min-change', '2s')).toBe(0);
  });

  it('can refuse to pass what it could not decide', () => {
    const few = ['mon.jsonl', 'tue.jsonl', '--where', 'ttft < 1ms'];
    expect([[], ['--fail-on-inconclusive']].map((flags) => run('diff', ...few, ...flags).status)).toEqual([0, 3]);
    expect(run('diff', 'mon.jsonl', 'tue.jsonl', '--fail-on-inconclusive').status).toBe(0);
  });

  it('writes a comment that fits a screen: the verdict, one interval and the steps', () => {
    const markdown = (...flags) => run('diff', 'mon.jsonl', 'tue.jsonl', '--format', 'markdown', ...flags).stdout;
    const comment = markdown();
    expect(comment).toMatch(/^## Regressed[^]*\| retrieve_documents \| slower \|/);
    expect(comment.match(/99%/g)).toHaveLength(1);
    expect(comment.split('\n').length).toBeLessThan(20);
    expect(markdown('--full')).toContain('### Hypotheses');
  });

  it('splits one set by a label or at a moment, and says which side is which', () => {
    const both = ['tue.jsonl', 'mon.jsonl'];
    const { change } = diff('mon.jsonl', 'tue.jsonl');
    expect(diff(...both, '--split-by', 'service.version')).toMatchObject({
      change,
      sides: { before: { name: 'service.version = 2.9' } },
    });
    expect(diff(...both, '--split-at', '2026-01-13T00:00').change).toEqual(change);
    expect(diff(...both, '--split-by', 'service.version', '--before', '2.10').verdict).toBe('improved');
  });

  it('filters both sides, and groups as asked', () => {
    const result = diff('mon.jsonl', 'tue.jsonl', '--where', 'tenant.id != acme', '--group-by', 'tenant.id');
    expect(result.groups.map(({ name }) => name).sort()).toEqual(['globex', 'hooli', 'initech', 'umbrella']);
  });

  it.each(['report.md', 'report.html'])('keeps text from a trace as text in %s', (name) => {
    run('diff', 'mon.jsonl', 'tue.jsonl', '--full', '-o', name);
    const report = readFileSync(join(folder, name), 'utf8');
    expect(report).toMatch(/&(lt|#60);img/);
    expect(report).not.toContain('<img>');
  });

  it.each([
    [['mon.jsonl'], 'Give two paths'],
    [['mon.jsonl', 'gone.jsonl'], 'gone.jsonl'],
    [['mon.jsonl', '--split-by', 'service.version'], 'Two different values'],
    [['mon.jsonl', 'tue.jsonl', '--group-by', 'colour'], 'No request has the label "colour"'],
  ])('refuses %j', (args, message) => {
    expect(run('diff', ...args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});
