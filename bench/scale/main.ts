/** `npm run bench [-- PART…]`: what size costs, as ratios within one run. docs/performance.md explains it. */
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { cpus, loadavg, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { packageExtension, ROOT, which } from '../../scripts/lib/run.mjs';
import { JAEGER } from '../../test/support/jaeger';
import { costOf, costOfNode, medianCost, type Cost } from './cost';
import { editorTimesMs } from './editor';
import { fileIn, type FileName } from './files';
import { reportResponsiveness } from './responsiveness';
import { waterfallTimesMs } from './waterfall';

const ROUNDS = 9;

const kept = process.env.TTFT_BENCH_FOLDER;
const folder = kept ?? mkdtempSync(join(tmpdir(), 'ttft-bench-'));
const file = (name: FileName) => fileIn(folder, name);

function bundle(name: 'cli' | 'backend'): string {
  const outfile = join(folder, `${name}.cjs`);
  buildSync({
    entryPoints: [join(ROOT, 'src', name, 'main.ts')],
    bundle: true,
    platform: 'node',
    target: 'node20',
    outfile,
  });
  return outfile;
}

const cli = bundle('cli');
const analyze = (name: FileName, ...flags: string[]) => costOfNode(cli, 'analyze', file(name), '--json', ...flags);
const parse = (name: FileName) => costOfNode('-e', 'JSON.parse(fs.readFileSync(process.argv[1], "utf8"))', file(name));
const sized = (name: FileName) => `${name}, ${Math.round(statSync(file(name)).size / 1e6)} MB`;

function printRow(title: string, cost: Cost, base?: Cost): void {
  const cell = (key: keyof Cost, text: (value: number) => string) =>
    cost[key] === undefined ? '' : `${text(cost[key])}${base ? ` (${(cost[key] / base[key]).toFixed(2)} ×)` : ''}`;
  const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
  console.log(
    `| ${title} | ${cell('wallMs', seconds)} | ${cell('cpuMs', seconds)} | ${cell('peakMB', (mb) => `${Math.round(mb)} MB`)} |`,
  );
}

/** They take turns, so that a change in the machine's load meets them all. The first is what the others are held against. */
function printAgainstFirst(runs: Record<string, () => Cost>, rounds = ROUNDS): void {
  const costs = Array.from({ length: rounds }, () => Object.values(runs).map((run) => run()));
  const medians = Object.keys(runs).map((_, at) => medianCost(costs.map((round) => round[at])));
  Object.keys(runs).forEach((title, at) => printRow(title, medians[at], at > 0 ? medians[0] : undefined));
}

function duckDbRun(): Record<string, () => Cost> {
  const program = which('duckdb');
  const query = `select name, quantile_cont(endTimeUnixNano::bigint - startTimeUnixNano::bigint, 0.95) from (
    select unnest(spans, recursive := true) from (select unnest(scopeSpans, max_depth := 2) from (
      select unnest(resourceSpans, max_depth := 2) from read_ndjson('${file('day.jsonl')}', columns = { resourceSpans:
        'struct(scopeSpans struct(spans struct(name text, startTimeUnixNano text, endTimeUnixNano text)[])[])[]' })))) group by name`;
  return program ? { 'DuckDB: P95 by span name, day.jsonl': () => costOf(program, ['-c', query]) } : {};
}

const PARTS: Record<string, () => unknown> = {
  day: () =>
    printAgainstFirst({
      [`JSON.parse, ${sized('day.json')}`]: () => parse('day.json'),
      'analyze, day.json': () => analyze('day.json'),
    }),
  formats: () =>
    printAgainstFirst(
      {
        'JSON.parse, day.json': () => parse('day.json'),
        ...Object.fromEntries(
          (['day.jsonl', 'day.pb', 'day.jsonl.gz'] as const).map((name) => [
            `analyze, ${sized(name)}`,
            () => analyze(name),
          ]),
        ),
        'analyze --sample 10%, day.json': () => analyze('day.json', '--sample', '10%'),
        'diff, day.jsonl and another': () =>
          costOfNode(cli, 'diff', file('day.jsonl'), file('next-day.jsonl'), '--json'),
        ...duckDbRun(),
      },
      1,
    ),
  har: () =>
    printAgainstFirst(
      {
        [`JSON.parse, ${sized('session.har')}`]: () => parse('session.har'),
        'analyze, session.har': () => analyze('session.har'),
      },
      1,
    ),
  tenfold() {
    // Writing the large file may have pushed it out of the page cache, where the small one is.
    costOfNode('-e', 'fs.createReadStream(process.argv[1]).resume()', file('ten-days.json'));
    printAgainstFirst(
      {
        'analyze, day.json': () => analyze('day.json'),
        [`analyze, ${sized('ten-days.json')}`]: () => analyze('ten-days.json'),
      },
      3,
    );
  },
  shapes() {
    for (const name of ['chain.jsonl', 'fan.jsonl', 'attribute.jsonl', 'distinct.jsonl'] as const)
      printRow(`analyze, ${sized(name)}`, analyze(name));
  },
  async waterfall() {
    if (!JAEGER) return console.log('| Not run: set TTFT_JAEGER to a jaeger-all-in-one | | | |');
    packageExtension();
    const { jaegerMs, zipkinMs, otlpMs } = await waterfallTimesMs();
    printRow("Jaeger's UI, 80,000 spans", { wallMs: jaegerMs });
    printRow("The editor, in Zipkin's format", { wallMs: zipkinMs }, { wallMs: jaegerMs });
    printRow('The editor, as OTLP JSON', { wallMs: otlpMs }, { wallMs: jaegerMs });
  },
  async editor() {
    const timesMs = await editorTimesMs(bundle('backend'), file('million.jsonl'));
    for (const [title, ms] of Object.entries(timesMs)) console.log(`| ${title} | ${Math.round(ms)} ms | | |`);
  },
  responsiveness() {
    packageExtension();
    return reportResponsiveness(file('million.jsonl'), (title, figure) => console.log(`| ${title} | ${figure} | | |`));
  },
};

try {
  console.log(
    `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
  );
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
    if (!Object.hasOwn(PARTS, name)) throw new Error(`The parts are: ${Object.keys(PARTS).join(', ')}.`);
    console.log(`\n| ${name} | Time | CPU time | Peak memory |\n| --- | --- | --- | --- |`);
    await PARTS[name]();
    console.log(`\nLoad average: ${loadavg()[0].toFixed(1)}`);
  }
} finally {
  if (!kept) rmSync(folder, { recursive: true });
}
