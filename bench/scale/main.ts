/** `npm run bench [-- PART…]`: what size costs, as ratios within one run. It prints the tables of docs/performance.md. */
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { cpus, loadavg, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { packageExtension, ROOT, which } from '../../scripts/lib/run.mjs';
import { JAEGER } from '../../test/support/jaeger';
import { services } from '../diagnosis/services';
import { costOf, costOfNode, medianCost, type Cost } from './cost';
import { editorTimesMs } from './editor';
import { fileIn, smallFilesIn, type FileName } from './files';
import { reportResponsiveness } from './responsiveness';
import { waterfallTimesMs } from './waterfall';

/** The day's ratio is the figure that is quoted, so it gets more rounds. Both are odd, so that a median is a real run. */
const DAY_ROUNDS = 9;
const ROUNDS = 3;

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
const sizeOf = (name: FileName) => `${Math.round(statSync(file(name)).size / 1e6)} MB`;
const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;

function printTable(headers: string[], rows: string[][]): void {
  console.log(['', ...[headers, headers.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`)].join('\n'));
}

/** The runs alternate, so that a change in the machine's load meets them all. Ratios are to the first. */
function printCosts(runs: Record<string, () => Cost>, { rounds = ROUNDS, withRatios = true } = {}): void {
  const costs = Array.from({ length: rounds }, () => Object.values(runs).map((run) => run()));
  const medians = Object.keys(runs).map((_, at) => medianCost(costs.map((round) => round[at])));
  const rows = Object.keys(runs).map((title, at) => {
    const cell = (key: keyof Cost, text: (value: number) => string) => {
      const value = medians[at][key];
      if (value === undefined) return '';
      return withRatios && at > 0 ? `${text(value)} (${(value / medians[0][key]).toFixed(2)} ×)` : text(value);
    };
    return [title, cell('wallMs', seconds), cell('cpuMs', seconds), cell('peakMB', (mb) => `${Math.round(mb)} MB`)];
  });
  printTable(['Work', 'Time', 'CPU time', 'Peak memory'], rows);
}

function duckDbRun(): Record<string, () => Cost> {
  const program = which('duckdb');
  const query = `select name, quantile_cont(endTimeUnixNano::bigint - startTimeUnixNano::bigint, 0.95) from (
    select unnest(spans, recursive := true) from (select unnest(scopeSpans, max_depth := 2) from (
      select unnest(resourceSpans, max_depth := 2) from read_ndjson('${file('day.jsonl')}', columns = { resourceSpans:
        'struct(scopeSpans struct(spans struct(name text, startTimeUnixNano text, endTimeUnixNano text)[])[])[]' })))) group by name`;
  return program ? { 'DuckDB: only P95 by span name, on JSON lines': () => costOf(program, ['-c', query]) } : {};
}

const PARTS: Record<string, () => unknown> = {
  day: () =>
    printCosts(
      {
        [`\`JSON.parse\` of a day as OTLP JSON, ${sizeOf('day.json')}`]: () => parse('day.json'),
        '`analyze` of that file': () => analyze('day.json'),
      },
      { rounds: DAY_ROUNDS },
    ),
  formats: () =>
    printCosts({
      'A day as OTLP JSON': () => analyze('day.json'),
      'The same with `--sample 10%`': () => analyze('day.json', '--sample', '10%'),
      'A day as JSON lines': () => analyze('day.jsonl'),
      [`A day as protobuf, ${sizeOf('day.pb')}`]: () => analyze('day.pb'),
      [`A day as gzipped JSON lines, ${sizeOf('day.jsonl.gz')}`]: () => analyze('day.jsonl.gz'),
      '`diff` of two days': () => costOfNode(cli, 'diff', file('day.jsonl'), file('next-day.jsonl'), '--json'),
      ...duckDbRun(),
    }),
  metrics() {
    const beside = (title: string, name: FileName) => ({
      [`${title}, ${sizeOf(name)}`]: () => analyze('day.jsonl', file(name)),
    });
    printCosts({
      'A day of traces': () => analyze('day.jsonl'),
      ...beside("With an engine's whole page every 15 s", 'day.prom'),
      ...beside('With 16 engines pulled from Prometheus', 'day-pulled.jsonl'),
      ...beside('With an engine saved by `--scrape`', 'day-scraped.jsonl'),
    });
  },
  har: () =>
    printCosts({
      [`\`JSON.parse\` of a HAR with large bodies, ${sizeOf('session.har')}`]: () => parse('session.har'),
      '`analyze` of that HAR': () => analyze('session.har'),
    }),
  'small-files': () =>
    printCosts({
      [`10,000 traces in one file, ${sizeOf('small-traces.jsonl')}`]: () => analyze('small-traces.jsonl'),
      'The same bytes in 10,000 files': () => costOfNode(cli, 'analyze', smallFilesIn(folder), '--json'),
    }),
  streams: () =>
    printCosts({
      [`\`JSON.parse\` of a HAR of long event streams, ${sizeOf('streams.har')}`]: () => parse('streams.har'),
      '`analyze` of that HAR': () => analyze('streams.har'),
    }),
  services,
  tenfold() {
    // Writing the large file may have pushed it out of the page cache, where the small one is.
    costOfNode('-e', 'fs.createReadStream(process.argv[1]).resume()', file('ten-days.json'));
    printCosts({
      'One day': () => analyze('day.json'),
      [`Ten days, ${sizeOf('ten-days.json')}`]: () => analyze('ten-days.json'),
    });
  },
  shapes: () =>
    printCosts(
      {
        'A chain 100,000 spans deep': () => analyze('chain.jsonl'),
        '200,000 children of one span': () => analyze('fan.jsonl'),
        'An attribute of 40 MB': () => analyze('attribute.jsonl'),
        'A million distinct attribute values': () => analyze('distinct.jsonl'),
      },
      { withRatios: false },
    ),
  async editor() {
    const timesMs = await editorTimesMs(bundle('backend'), file('million.jsonl'));
    printTable(
      ['Step', 'Time', 'Against opening'],
      Object.entries(timesMs).map(([title, ms]) => [
        title,
        ms < 1000 ? `${Math.round(ms)} ms` : seconds(ms),
        (ms / timesMs.Open).toFixed(3),
      ]),
    );
  },
  async responsiveness() {
    packageExtension();
    const rows: string[][] = [];
    await reportResponsiveness(file('million.jsonl'), (title, figure) => rows.push([title, figure]));
    printTable(['Measure', 'Result'], rows);
  },
  async waterfall() {
    if (!JAEGER) return console.log('\nThe waterfall is not timed: set TTFT_JAEGER to a jaeger-all-in-one.');
    packageExtension();
    const { jaegerMs, zipkinMs, otlpMs } = await waterfallTimesMs();
    const row = (title: string, ms: number) => [title, seconds(ms), (ms / jaegerMs).toFixed(2)];
    printTable(
      ['Viewer', 'Time', 'Against Jaeger'],
      [
        row("Jaeger's UI, from entering the trace's id", jaegerMs),
        row('The editor, from the click on a Zipkin file', zipkinMs),
        row('The editor, from the click on an OTLP JSON file', otlpMs),
      ],
    );
  },
};

try {
  console.log(
    `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
  );
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
    if (!Object.hasOwn(PARTS, name)) throw new Error(`The parts are: ${Object.keys(PARTS).join(', ')}.`);
    await PARTS[name]();
    console.log(`\nLoad average after ${name}: ${loadavg()[0].toFixed(1)}`);
  }
} finally {
  if (!kept) rmSync(folder, { recursive: true });
}
