import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { chat, otlp, server, span } from '../core/traces';
import { commandLine } from './run';

const { folder, run } = commandLine();
const idOf = (number) => String(number).padEnd(32, 'a');

/** Four requests, a second apart, whose first content is forwarded after 400, 500, 600 and 700 ms. */
const traces = [4, 5, 6, 7].map((tenths) => {
  const [t0, t5] = [tenths * 1000, tenths * 1100];
  const options = {
    attributes: { 'tenant.id': tenths < 6 ? 'small' : 'large' },
    events: [['ttft.first_content.forwarded', t5]],
  };
  return otlp(
    server('POST /answer', t0, t0 + 900, options, [
      span('look', t0, t0 + 100),
      chat(t0 + 100, t0 + 900, { firstContentMs: t5 }),
    ]),
    idOf(tenths),
  );
});
writeFileSync(join(folder, 'day.jsonl'), traces.join('\n'));
const analyze = (...args) => JSON.parse(run('analyze', 'day.jsonl', '--json', ...args).stdout);

describe('analyze', () => {
  it('keeps to the contract, with percentiles between ranks, and gives the same bytes twice', () => {
    expect(analyze()).toMatchObject({
      schemaVersion: 1,
      input: {
        files: [{ path: 'day.jsonl', format: 'otlp-jsonl' }],
        traces: 4,
        spans: 12,
        harEntries: 0,
        requests: 4,
        llmRequests: 4,
        problems: [],
      },
      ttft: {
        scope: 'application',
        n: 4,
        p50: { ms: 550 },
        p90: { ms: 670 },
        p95: { ms: 685 },
        p99: { ms: 697 },
        mean: { ms: 550 },
      },
      metrics: { modelCall: { p50: { ms: 450 } }, client: { n: 0, p50: { basis: 'unknown', ms: null } } },
      diagnosis: {
        hypotheses: expect.arrayContaining([
          expect.objectContaining({ question: 'typical', cause: 'model-call', where: [] }),
        ]),
      },
    });
    expect(run('analyze', 'day.jsonl').stdout).toBe(run('analyze', 'day.jsonl').stdout);
  });

  it('filters and groups', () => {
    expect(analyze('--where', 'ttft > 0.45s', '--where', 'tenant.id != large').ttft).toMatchObject({
      n: 1,
      p50: { ms: 500 },
    });
    expect(analyze('--group-by', 'tenant.id').groups).toMatchObject([
      { value: 'large', ttft: { p50: { ms: 650 } } },
      { value: 'small', ttft: { p50: { ms: 450 } } },
    ]);
  });

  it("takes a report's form from its file name, and never writes over an input", () => {
    expect(run('analyze', 'day.jsonl', '--out', 'report.html')).toMatchObject({ status: 0, stdout: '' });
    expect(readFileSync(join(folder, 'report.html'), 'utf8')).toMatch(/^<!doctype html>/);
    expect(run('analyze', 'day.jsonl', '--out', './day.jsonl').status).toBe(2);
    expect(readFileSync(join(folder, 'day.jsonl'), 'utf8')).toBe(traces.join('\n'));
  });

  it('warns of what it was asked for and cannot write', () => {
    expect(run('requests', 'day.jsonl', '--out', 'list.html').stderr).toMatch(
      /^warning: .*no html.*list\.html gets text/,
    );
    expect(run('analyze', 'day.jsonl', '--waterfall', '5a').stderr).toMatch(/^warning: --waterfall/);
  });

  it('finds ttft-lens.json above the traces, and refuses one with a mistake', () => {
    mkdirSync(join(folder, 'team/traces'), { recursive: true });
    writeFileSync(join(folder, 'team/traces/day.jsonl'), traces[0]);
    const withSettings = (settings) => {
      writeFileSync(join(folder, 'team/ttft-lens.json'), JSON.stringify(settings));
      return run('analyze', 'team/traces', '--json');
    };
    expect(JSON.parse(withSettings({ names: { spans: { look: 'retrieval' } } }).stdout).metrics.retrieval.p50.ms).toBe(
      100,
    );
    expect(withSettings({ names: { span: {} } })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/ttft-lens\.json.*names\.span/),
    });
  });
});

describe('requests and explain', () => {
  it('list in time order for programs, and slowest first for people', () => {
    const ids = run('requests', 'day.jsonl', '--json')
      .stdout.trim()
      .split('\n')
      .map((line) => JSON.parse(line).id);
    expect(ids).toEqual([4, 5, 6, 7].map(idOf));
    expect(run('requests', 'day.jsonl', '--limit', '2').stdout.match(/\d+ ms {2}application/g)).toEqual([
      '700 ms  application',
      '600 ms  application',
    ]);
  });

  it('explain the slowest request, or one named by the start of its id', () => {
    expect(JSON.parse(run('explain', 'day.jsonl', '--json').stdout).request.id).toBe(idOf(7));
    expect(run('explain', 'day.jsonl', '--request', '5a').stdout).toMatch(/^POST \/answer: 500 ms/);
  });
});

it.each([
  [['analyze'], /missing required argument/],
  [['frobnicate'], /unknown command/],
  [[], /Usage/],
  [['analyze', 'absent.json'], /absent\.json/],
  [['analyze', 'day.jsonl', '--where', 'tenant = small'], /"tenant".*tenant\.id/],
  [['analyze', 'day.jsonl', '--where', 'ttft > fast'], /number/],
  [['analyze', 'day.jsonl', '--group-by', 'colour'], /colour/],
  [['diff', 'day.jsonl', '--split-by', 'T3'], /a figure, not a label/],
  [['simulate', '--out', 'day.jsonl'], /^error: day\.jsonl exists already/],
  [['simulate', 'template-change'], /^error: .*--side before/],
  [['analyze', 'day.jsonl', '--out', 'no/such/folder.md'], /Cannot write/],
  [['explain', 'day.jsonl', '--request', 'zz'], /No request/],
])('refuses %j with status 2 and a reason', (args, reason) => {
  expect(run(...args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(reason) });
});

it.each([
  ['analyze', 'day.jsonl', '--group-by', 'inputTokens'],
  ['diff', 'day.jsonl', 'day.jsonl', '--group-by', 'ttft'],
])('warns where %s is to group by a figure', (...args) => {
  expect(run(...args)).toMatchObject({ status: 0, stderr: expect.stringMatching(/a figure, not a label/) });
});
