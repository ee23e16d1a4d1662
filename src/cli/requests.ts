/** `ttft-lens requests`: every request with its ledger. */
import type { TraceSet } from '../core/requests/trace-set';
import { milestoneNotes } from '../core/views/milestones';
import type { Command } from 'commander';
import { excerptNotes } from '../core/text/excerpt';
import type { RequestRecord } from '../core/model/request';
import { headlineScope } from '../core/model/scopes';
import { renderDocument, toJson } from '../core/report';
import { csvLines } from '../core/report/csv';
import { requestJson } from '../core/report/json';
import { requestTable } from '../core/report/request-blocks';
import { slowestFirst } from '../core/views/slowest';
import { filtered } from './choose';
import { wholeNumber } from './flag-values';
import { readWaits, withWaitOptions, type WaitOptions } from './milestone';
import { formatOf, styleOf, withOutputOptions, write, type OutputOptions } from './output';

const FORMATS = ['text', 'json', 'csv', 'markdown'] as const;

interface Options extends WaitOptions, OutputOptions<(typeof FORMATS)[number]> {
  limit?: number;
}

function* jsonLines(requests: readonly RequestRecord[], { milestone, input }: TraceSet): Generator<string> {
  const { sample } = input.excerpt;
  for (const request of requests) yield toJson(Object.assign(requestJson(request), { milestone, sample }), 0);
}

export function addRequestsCommand(program: Command): void {
  const command = program
    .command('requests')
    .description('list the requests: slowest first for people, in time order as JSON lines or CSV')
    .argument('<path...>', 'trace files or folders, which make one set')
    .option('--limit <count>', 'only this many of the slowest', wholeNumber(1));
  withOutputOptions(withWaitOptions(command), FORMATS).action(async (paths: string[], options: Options) => {
    const set = await readWaits(paths, options);
    const requests = filtered(set.requests, options);
    const slowest = slowestFirst(requests).slice(0, options.limit);
    const inTimeOrder = slowest.toSorted((a, b) => a.index - b.index);
    const format = formatOf(options, FORMATS);
    const notes = [...milestoneNotes(set), ...excerptNotes(set.input.excerpt)].map((text) => ({
      type: 'note' as const,
      text,
    }));
    if (format === 'json' || format === 'csv')
      await write((format === 'json' ? jsonLines : csvLines)(inTimeOrder, set), options, set);
    else
      await write(
        [renderDocument(format, [...notes, requestTable(slowest, headlineScope(requests))], styleOf(options))],
        options,
        set,
      );
  });
}
