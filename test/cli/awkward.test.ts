import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { admits } from '../core/traces';
import { commandLine } from './run';

const fixtures = join(import.meta.dirname, '../fixtures/awkward');
const { cases } = JSON.parse(readFileSync(join(fixtures, 'expected.json'), 'utf8'));
const { run } = commandLine();

it.each(cases)('$file: $about', ({ file, exit = 0, equals = {}, problems, notInLedger, ...rest }) => {
  const analyzed = run('analyze', join(fixtures, file), '--json');
  expect(analyzed.status).toBe(exit);
  if (exit !== 0) {
    expect(analyzed).toMatchObject({ stdout: '', stderr: expect.stringContaining(file) });
    expect(analyzed.stderr).not.toMatch(/\n\s+at /);
    return;
  }
  const requests = run('requests', join(fixtures, file), '--json').stdout.trim().split('\n').map(JSON.parse);
  const outputs = { analysis: JSON.parse(analyzed.stdout), requests };
  const at = (path) => path.split('.').reduce((value, key) => value[key], outputs);

  for (const [path, expected] of Object.entries(equals)) {
    if (typeof expected === 'number') expect(at(path), path).toBeCloseTo(expected, 0);
    else expect(at(path), path).toBe(expected);
  }
  for (const [path, trueMs] of Object.entries(rest.admits ?? {})) expect(admits(at(path), trueMs), path).toBe(true);
  if (problems)
    expect([outputs.analysis.input.problems.length > 0, analyzed.stderr.includes('warning')]).toEqual([true, true]);
  expect(requests[0].ledger.map(({ label }) => label)).not.toContain(notInLedger);
  for (const { ledger, ttft } of requests) {
    expect(ledger.reduce((sum, { ms }) => sum + ms, 0)).toBeCloseTo(ttft.ms ?? ttft.minMs, 2);
    expect(ledger.every(({ ms }) => ms > 0)).toBe(true);
  }
});
