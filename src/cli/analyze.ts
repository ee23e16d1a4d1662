/** `ttft-lens analyze`: the answer, the figures and the diagnosis for a set. */
import type { Command } from 'commander';
import { unknownKeyMessage } from '../core/filter';
import { renderReport } from '../core/report';
import { UsageError } from './exit';
import { requestById } from './explain';
import { filtered, filterTextOf, readSet, withInputOptions, type InputOptions } from './input';
import { formatOf, styleOf, withOutputOptions, write, type OutputOptions } from './output';

const FORMATS = ['text', 'json', 'markdown', 'html', 'csv'] as const;

interface Options extends InputOptions, OutputOptions {
  groupBy?: string;
  waterfall?: string[];
}

export function addAnalyzeCommand(program: Command): void {
  const command = program
    .command('analyze')
    .description('say where the wait for the first token went, and what to try next')
    .argument('<path...>', 'trace files or folders, which make one set')
    .option('--group-by <label>', 'also give P50 and P95 for each value of a label')
    .option('--waterfall <id>', 'a request to draw in the HTML report; may be repeated', (id, ids: string[] = []) => [
      ...ids,
      id,
    ]);
  withOutputOptions(withInputOptions(command), FORMATS).action(async (paths: string[], options: Options) => {
    const set = await readSet(paths, options);
    const { groupBy } = options;
    const problem = groupBy === undefined ? null : unknownKeyMessage(set.requests, groupBy);
    if (problem !== null) throw new UsageError(`--group-by: ${problem}`);
    const report = {
      requests: filtered(set.requests, options),
      filterText: filterTextOf(options),
      groupBy,
      waterfalls: options.waterfall?.map((id) => requestById(set.requests, id)),
    };
    await write(renderReport(formatOf(options, FORMATS), set, report, styleOf(options)), options, set);
  });
}
