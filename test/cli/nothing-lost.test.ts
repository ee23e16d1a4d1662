import { copyFileSync, linkSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { replaceFile } from '../../src/backend/replace-file';
import { commandLine } from './run';

const { folder, run, pipe } = commandLine();
const at = (name) => join(folder, name);
const fixture = (name) => join(import.meta.dirname, '../fixtures/formats', name);
copyFileSync(fixture('otlp.jsonl'), at('a.jsonl'));
copyFileSync(fixture('otlp.jsonl'), at('b.jsonl'));
copyFileSync(fixture('otlp.zip'), at('archive.bak'));
linkSync(at('a.jsonl'), at('link.md'));

it.each([
  ['a hard link to the input', 'link.md', 'a.jsonl'],
  ['an archive with another ending', 'archive.bak', 'archive.bak'],
  ['traces that are no input, as after -o *.jsonl', 'a.jsonl', 'b.jsonl'],
])('writes no report over %s', (_, out, input) => {
  const before = readFileSync(at(out));
  expect(run('analyze', '-o', out, input)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('left as it is'),
  });
  expect(readFileSync(at(out))).toEqual(before);
});

it('reads a folder as before once reports lie in it', () => {
  mkdirSync(at('run'));
  copyFileSync(fixture('otlp.jsonl'), at('run/a.jsonl'));
  const { stdout } = run('analyze', 'run');
  const reports = [
    ['analyze', 'r.json'],
    ['analyze', 'r.json'],
    ['analyze', 'r.csv'],
    ['analyze', 'r.md'],
    ['analyze', 'r.html'],
    ['explain', 'e.json'],
    ['requests', 'q.jsonl'],
    ['analyze', 'r.txt'],
    ['analyze', 'r.txt'],
  ];
  for (const [command, name] of reports)
    expect(run(command, 'run', '-o', `run/${name}`)).toMatchObject({ status: 0, stderr: '' });
  expect(readFileSync(at('run/r.txt'), 'utf8')).toBe(stdout);
}, 60_000);

it('takes - for standard input and output', () => {
  const { stdout } = pipe(readFileSync(fixture('otlp.jsonl.gz')), 'requests', '-', '--json', '-o', '-');
  expect(stdout).toBe(run('requests', 'a.jsonl', '--json').stdout);
  expect(readdirSync(folder)).not.toContain('-');
});

it('keeps the old report, and nothing else, when a write fails', async () => {
  mkdirSync(at('failing'));
  writeFileSync(at('failing/report.md'), 'old');
  function* halfway() {
    yield 'new';
    throw new Error('full');
  }
  await expect(replaceFile(at('failing/report.md'), halfway())).rejects.toThrow('full');
  expect([readdirSync(at('failing')), readFileSync(at('failing/report.md'), 'utf8')]).toEqual([['report.md'], 'old']);
});

it('says how it reads a bare --timeout', () => {
  expect(run('pull', 'nowhere', '--service', 's', '-o', 'p.jsonl', '--timeout', '30').stderr).toContain('read as 30ms');
  expect(run('measure', '--url', 'nowhere', '--model', 'm', '-o', 'm.jsonl', '--timeout', '30').stderr).toContain(
    'read as 30s',
  );
});
