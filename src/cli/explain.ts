/** `ttft-lens explain`: one request against its peers. */
import type { Command } from 'commander';
import { diagnoseRequest } from '../core/diagnosis';
import { excerptJson } from '../core/text/excerpt';
import { renderDocument, toJson } from '../core/report';
import { diagnosisJson, requestJson } from '../core/report/json';
import { requestDocument } from '../core/report/request-blocks';
import { slowestFirst } from '../core/views/slowest';
import { filtered, requestById } from './choose';
import { UsageError } from './exit';
import { readWaits, withWaitOptions, type WaitOptions } from './milestone';
import { formatOf, styleOf, withOutputOptions, write, type OutputOptions } from './output';

const FORMATS = ['text', 'json', 'markdown', 'html'] as const;

interface Options extends WaitOptions, OutputOptions<(typeof FORMATS)[number]> {
  request?: string;
}

export function addExplainCommand(program: Command): void {
  const command = program
    .command('explain')
    .description("show one request's critical path and waterfall, and how it differs from like requests")
    .argument('<path...>', 'trace files or folders, which make one set')
    .option('--request <id>', "the request's id, or its start (default: the slowest)");
  withOutputOptions(withWaitOptions(command), FORMATS).action(async (paths: string[], options: Options) => {
    const set = await readWaits(paths, options);
    const peers = filtered(set.requests, options);
    const request = options.request === undefined ? slowestFirst(peers)[0] : requestById(set.requests, options.request);
    if (!request) throw new UsageError('There is no request to explain.');
    const format = formatOf(options, FORMATS);
    const asJson = () => ({
      schemaVersion: 1,
      milestone: set.milestone,
      ...excerptJson(set.input.excerpt),
      request: requestJson(request),
      diagnosis: diagnosisJson(diagnoseRequest(set, request, peers), (index) => set.requests[index]!.id),
    });
    const text =
      format === 'json'
        ? toJson(asJson())
        : renderDocument(format, requestDocument(set, request, peers), styleOf(options));
    await write([text], options, set);
  });
}
