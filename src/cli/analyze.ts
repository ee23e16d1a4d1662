/** `ttft-lens analyze`: the answer, the figures and the diagnosis for a set. */
import type { Command } from 'commander';
import { renderReport } from '../core/report';
import { filtered, filterTextOf, requestById, checkLabel } from './choose';
import { repeated } from './flag-values';
import { readWaits, withWaitOptions, type WaitOptions } from './milestone';
import { formatOf, styleOf, withOutputOptions, write, type OutputOptions } from './output';
import { warn } from './stderr';

const FORMATS = ['text', 'json', 'markdown', 'html', 'csv'] as const;

interface Options extends WaitOptions, OutputOptions {
  groupBy?: string;
  full?: boolean;
  waterfall?: string[];
}

export function addAnalyzeCommand(program: Command): void {
  const command = program
    .command('analyze')
    .description('say where the wait for the first token went, and what to try next')
    .argument('<path...>', 'trace files or folders, which make one set')
    .option('--full', 'all figures, evidence and advice, and not only the first screen')
    .option('--group-by <label>', 'also give P50 and P95 for each value of a label')
    .option('--waterfall <id>', 'a request to draw in the HTML report; may be repeated', repeated);
  withOutputOptions(withWaitOptions(command), FORMATS).action(async (paths: string[], options: Options) => {
    const set = await readWaits(paths, options);
    const { groupBy } = options;
    if (groupBy !== undefined) checkLabel('--group-by', set.requests, groupBy);
    const format = formatOf(options, FORMATS);
    if (options.waterfall && format !== 'html')
      warn('--waterfall is for the HTML report. "ttft-lens explain --request ID" prints one.');
    const report = {
      requests: filtered(set.requests, options),
      filterText: filterTextOf(options),
      groupBy,
      isBrief: !options.full,
      waterfalls: options.waterfall?.map((id) => requestById(set.requests, id)),
    };
    await write(renderReport(format, set, report, styleOf(options)), options, set);
  });
}
