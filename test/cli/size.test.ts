import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { otlpRequest, otlpSpan, textAttribute } from '../core/formats/support';
import { answerLine } from '../support/traces';
import { commandLine } from './run';

const { folder, run } = commandLine();
const lines = (count) => Array.from({ length: count }, (_, number) => answerLine(number, 100 + number)).join('');
const lineWith = (value) =>
  `${JSON.stringify(otlpRequest([otlpSpan(1, { attributes: [textAttribute('text', value)] })]))}\n`;
const MIB = 2 ** 20;

/** The heap is capped. Typed arrays are outside it, so the peak of the whole process is checked too. */
function runCapped(name, content, limits, ...args) {
  mkdirSync(join(folder, name));
  writeFileSync(join(folder, name, 'traces'), content);
  writeFileSync(join(folder, name, 'ttft-lens.json'), JSON.stringify({ limits }));
  const peak = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`;
  const command = [
    '--max-old-space-size=64',
    '--import',
    peak,
    join('.bin', 'cli.cjs'),
    'analyze',
    name,
    '--json',
    ...args,
  ];
  // A child's peak starts at that of its parent, so a small process stands between.
  const relay = `process.exitCode = child_process.spawnSync(process.execPath, ${JSON.stringify(command)}, { stdio: 'inherit' }).status`;
  const result = spawnSync(process.execPath, ['-e', relay], { cwd: folder, encoding: 'utf8' });
  expect(Number(/peak (\d+)/.exec(result.stderr)[1]) * 1024).toBeLessThan(220 * MIB);
  return result;
}

describe('limits', { timeout: 60_000 }, () => {
  const manyMib = (byte, count) => Buffer.concat(Array(count).fill(gzipSync(Buffer.alloc(MIB, byte))));

  it('refuses a file that unpacks to 4 GiB', () => {
    const { status, stderr } = runCapped('unpacked', manyMib(' ', 4096), { unpackedMiB: 8 });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/traces: .* more than 8 MiB.*limits\.unpackedMiB/)]);
  });

  it('gives up on compressed data with no record in it', () => {
    const { status, stderr } = runCapped('barren', manyMib(0, 4096), {});
    expect([status, stderr]).toEqual([2, expect.stringContaining('512 MiB of unpacked data with no record')]);
  });

  it('skips a record of 256 MiB, and reads the next line', () => {
    const [head, tail] = lineWith('@').split('@');
    const content = Buffer.concat([gzipSync(head), manyMib('a', 256), gzipSync(tail + lines(2))]);
    const { stdout, stderr } = runCapped('record', content, { recordMiB: 4 });
    expect(stderr).toMatch(/more than 4 MiB were skipped.*line 1 .*limits\.recordMiB/);
    expect(JSON.parse(stdout).input.requests).toBe(2);
  });

  it('refuses endless nesting', () => {
    const { status, stderr } = runCapped('nesting', '{"a":'.repeat(200_000), {});
    expect([status, stderr]).toEqual([2, expect.stringMatching(/more than 200 levels.*limits\.nesting/)]);
  });

  it('refuses too many spans, and reads a sample of them', () => {
    const { status, stderr } = runCapped('spans', lines(200), { spans: 300 });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/more than 300 spans.*--sample.*limits\.spans/)]);
    expect(run('analyze', 'spans', '--sample', '10%').status).toBe(0);
  });

  it('says what to do when the heap is too small, and that works', () => {
    writeFileSync(join(folder, 'many.jsonl'), lines(20_000));
    const runWith = (heap, ...args) =>
      spawnSync(process.execPath, [join('.bin', 'cli.cjs'), 'analyze', 'many.jsonl', ...args], {
        cwd: folder,
        encoding: 'utf8',
        env: { ...process.env, NODE_OPTIONS: `--max-old-space-size=${heap}` },
      });
    expect(runWith(32)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^error: .*32 MiB.*--sample or --since.*NODE_OPTIONS=--max-old-space-size=64/),
    });
    expect([runWith(32, '--sample', '10%').status, runWith(256).status]).toEqual([0, 0]);
  });

  it('reads an attribute of 40 MB', () => {
    const { stdout } = runCapped('attribute', lineWith('a'.repeat(40e6)), {});
    expect(JSON.parse(stdout).input).toMatchObject({ spans: 1, problems: [] });
  });
});

describe('part of the traces', { timeout: 60_000 }, () => {
  writeFileSync(join(folder, 'day.jsonl'), lines(60));

  it.each([['analyze'], ['analyze', '--format', 'html'], ['requests'], ['explain'], ['check'], ['diff', 'day.jsonl']])(
    '%s says that it rests on a sample',
    (...command) => {
      const { stdout, stderr } = run(...command, 'day.jsonl', '--sample', '50%');
      for (const text of [stdout, stderr]) expect(text.replace(/\s+/g, ' ')).toContain('a sample of 50% of the traces');
    },
  );

  it('is named in JSON', () => {
    const json = (...command) => JSON.parse(run(...command, 'day.jsonl', '--sample', '0.5', '--json').stdout);
    const inputs = [
      json('analyze').input,
      json('check').input,
      json('explain'),
      json('diff', 'day.jsonl').sides.after.input,
    ];
    expect(inputs.map(({ sample }) => sample)).toEqual([0.5, 0.5, 0.5, 0.5]);
  });

  it('is named in every row of CSV and of JSON lines', () => {
    const rows = (format) =>
      run('requests', 'day.jsonl', '--sample', '0.5', '--format', format).stdout.trim().split(/\r?\n/);
    const cells = rows('csv').map((row) => row.split(','));
    const fromEnd = cells[0].indexOf('sample') - cells[0].length;
    expect(new Set(cells.map((row) => row.at(fromEnd)))).toEqual(new Set(['sample', '0.5']));
    expect(new Set(rows('json').map((row) => JSON.parse(row).sample))).toEqual(new Set([0.5]));
  });

  it('is chosen by time', () => {
    const starts = run('requests', 'day.jsonl', '--json')
      .stdout.trim()
      .split('\n')
      .map((line) => JSON.parse(line).startTime);
    const [since, until] = [starts[10], starts[25]];
    const { input } = JSON.parse(run('analyze', 'day.jsonl', '--json', '--since', since, '--until', until).stdout);
    expect(input).toMatchObject({ requests: 15, traces: 15, since, until });
    expect(run('analyze', 'day.jsonl', '--since', until, '--until', since).status).toBe(2);
  });
});
