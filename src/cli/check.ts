/** `ttft-lens check`: holds a set against its budgets. */
import { Option, type Command } from 'commander';
import { checkBudgets, limitOf, limitsFor, presetLimits, type Limit } from '../core/budgets';
import { BUDGET_PRESETS, type Config } from '../core/config/schema';
import { METRIC_KEYS, type MetricKey, type RequestRecord } from '../core/model/request';
import { isFirstToken } from '../core/model/scopes';
import { renderCheck } from '../core/report/check-report';
import { filtered, filterTextOf } from './choose';
import { EXIT, UsageError } from './exit';
import { readWaits, withWaitOptions, type WaitOptions } from './milestone';
import { durationMs, percentile } from './flag-values';
import { formatOf, styleOf, withOutputOptions, write, type OutputOptions } from './output';

const FORMATS = ['text', 'json', 'markdown', 'html'] as const;
const STATUSES = { met: EXIT.done, broken: EXIT.failed, undecided: EXIT.undecided };

interface Options extends WaitOptions, OutputOptions<(typeof FORMATS)[number]> {
  preset?: Config['preset'];
  limit?: number;
  metric?: MetricKey;
  percentile?: number;
  hourly: boolean;
}

function limitsOf(
  { preset, limit, metric, percentile }: Options,
  config: Config,
  requests: readonly RequestRecord[],
): Limit[] {
  const target = { metric, percentile };
  if (limit !== undefined) return [limitOf(limit, target)];
  if (metric && !isFirstToken(metric))
    throw new UsageError(`A preset's limit is for the first token. Give --limit for ${metric}.`);
  if (preset !== undefined) return presetLimits(preset, target);
  if (config.budgets.length > 0 && (metric ?? percentile) !== undefined) {
    throw new UsageError(
      '--metric and --percentile do not change the budgets in ttft-lens.json. Add --limit or --preset.',
    );
  }
  return limitsFor(config, requests, target);
}

export function addCheckCommand(program: Command): void {
  const command = program
    .command('check')
    .description('hold a set against its budgets; exits 1 if one is broken, and 3 if the data cannot decide')
    .argument('<path...>', 'trace files or folders, which make one set')
    .addOption(
      new Option('--preset <name>', "this preset, in place of ttft-lens.json's budgets").choices(BUDGET_PRESETS),
    )
    .addOption(
      new Option('--limit <duration>', "this limit, such as 800ms, in place of ttft-lens.json's budgets")
        .argParser(durationMs)
        .conflicts('preset'),
    )
    .addOption(
      new Option('--metric <metric>', 'what the limit or preset is held against (default: client)').choices(
        METRIC_KEYS,
      ),
    )
    .option('--percentile <number>', 'the percentile that must be within it (default: 95)', percentile)
    .option('--no-hourly', 'judge the whole set only, so that one bad hour does not fail the check');
  withOutputOptions(withWaitOptions(command), FORMATS).action(async (paths: string[], options: Options) => {
    const set = await readWaits(paths, options);
    const requests = filtered(set.requests, options);
    const check = checkBudgets(requests, limitsOf(options, set.config, requests), {
      hourly: options.hourly,
      unreadFiles: set.input.unreadFiles,
    });
    await write(
      [renderCheck(formatOf(options, FORMATS), check, set, filterTextOf(options), styleOf(options), requests)],
      options,
      set,
    );
    process.exitCode = STATUSES[check.result];
  });
}
