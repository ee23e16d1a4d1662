/** `ttft-lens diff`: what changed between two sets, or between two parts of one. */
import { Option, type Command } from 'commander';
import { bySide, compare, sideNames, splitAt, splitBy, SplitError, type BySide, type Side } from '../core/compare';
import { INPUT_SIZE } from '../core/compare/grouping';
import { renderComparison } from '../core/report/comparison-report';
import { comparisonCsvLines } from '../core/report/csv';
import { filtered, filterTextOf, checkLabel } from './choose';
import { EXIT, UsageError } from './exit';
import { readWaits, withWaitOptions, type WaitOptions } from './milestone';
import { durationMs, percent } from './flag-values';
import { formatOf, styleOf, withOutputOptions, write, type OutputOptions } from './output';

const FORMATS = ['text', 'json', 'markdown', 'html', 'csv'] as const;

interface Options extends WaitOptions, OutputOptions<(typeof FORMATS)[number]> {
  splitBy?: string;
  before?: string;
  after?: string;
  splitAt?: string;
  groupBy?: string[];
  minChange?: number;
  minChangePercent?: number;
  failOnRegression?: boolean;
  failOnInconclusive?: boolean;
  full?: boolean;
}

async function readParts(paths: string[], options: Options): Promise<BySide<Side>> {
  const set = await readWaits(paths, options);
  if (options.splitBy !== undefined) checkLabel('--split-by', set.requests, options.splitBy);
  try {
    return options.splitBy === undefined ? splitAt(set, options.splitAt!) : splitBy(set, options.splitBy, options);
  } catch (error) {
    const flag = options.splitBy === undefined ? '--split-at' : '--split-by';
    throw error instanceof SplitError ? new UsageError(`${flag}: ${error.message}`) : error;
  }
}

async function readSides(paths: string[], options: Options): Promise<BySide<Side>> {
  if (options.splitBy === undefined && (options.before ?? options.after) !== undefined) {
    throw new UsageError('--before and --after name values of the label given with --split-by.');
  }
  if ((options.splitBy ?? options.splitAt) !== undefined) return readParts(paths, options);
  const [before, after, extra] = paths;
  if (before === undefined || after === undefined || extra !== undefined) {
    throw new UsageError(
      'Give two paths, BEFORE and AFTER, or split one set with --split-by or --split-at. A side with several files, such as traces and metrics, is a folder.',
    );
  }
  const sets = { before: await readWaits([before], options), after: await readWaits([after], options) };
  const names = sideNames({ before, after });
  return bySide((side) => ({ name: names[side], set: sets[side], requests: sets[side].requests }));
}

function groupKeys({ groupBy }: Options, sides: BySide<Side>): string[] | undefined {
  const keys = groupBy?.filter((key) => key !== 'none');
  const requests = [...sides.before.requests, ...sides.after.requests];
  for (const key of keys ?? []) if (key !== INPUT_SIZE) checkLabel('--group-by', requests, key);
  return keys;
}

async function diff(paths: string[], options: Options): Promise<void> {
  const whole = await readSides(paths, options);
  // A label may be on one side only, so the filter is checked against both together.
  const kept = new Set(filtered([...whole.before.requests, ...whole.after.requests], options));
  const sides = bySide((side) => ({
    ...whole[side],
    requests: whole[side].requests.filter((request) => kept.has(request)),
  }));
  const { minChange: minChangeMs, minChangePercent } = options;
  const compared = compare(sides, { groupBy: groupKeys(options, whole), minChangeMs, minChangePercent });
  const format = formatOf(options, FORMATS);
  const report =
    format === 'csv'
      ? comparisonCsvLines(sides)
      : [renderComparison(format, compared, filterTextOf(options), styleOf(options), { full: options.full === true })];
  await write(report, options, sides.before.set, sides.after.set);
  if (options.failOnRegression && compared.hasRegression) process.exitCode = EXIT.failed;
  else if (options.failOnInconclusive && compared.verdict === 'inconclusive') process.exitCode = EXIT.undecided;
}

export function addDiffCommand(program: Command): void {
  const command = program
    .command('diff')
    .description('say what changed between two sets, for whom, and whether it is real')
    .usage(
      '[options] <before> <after>\n       ttft-lens diff [options] <path...> --split-by <label> | --split-at <time>',
    )
    .argument('<path...>', 'trace files or folders')
    .option('--split-by <label>', 'compare two values of a label: the last two to appear, the earlier as "before"')
    .option('--before <value>', "the label's value on the earlier side")
    .option('--after <value>', "the label's value on the later side")
    .addOption(
      new Option('--split-at <time>', 'compare until and from a moment, such as 2026-09-21T14:00 (UTC)').conflicts(
        'splitBy',
      ),
    )
    .option(
      '--group-by <labels>',
      'labels that make like-for-like groups, with commas between, or "none" (default: chosen)',
      (text, keys: string[] = []) => [...keys, ...text.split(',').map((key) => key.trim())],
    )
    .option('--min-change <duration>', 'a smaller change does not count (default: 20ms)', durationMs)
    .option('--min-change-percent <number>', 'nor does one below this share of the mean before (default: 5)', percent)
    .option('--fail-on-regression', 'exit 1 if the first token, output speed or total time regressed')
    .option('--fail-on-inconclusive', 'exit 3 if the data cannot decide')
    .option('--full', 'all figures, evidence and advice, and not only the verdict and the steps');
  withOutputOptions(withWaitOptions(command), FORMATS).action(diff);
}
