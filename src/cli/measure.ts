/** `ttft-lens measure`: sends requests to a model's endpoint, records them, and reports on the file. */
import { InvalidArgumentError, Option, type Command } from 'commander';
import { compare, splitBy } from '../core/compare';
import { KEY_VARIABLES } from '../core/measure/apis';
import {
  addressOf,
  APIS,
  ARM_LABEL,
  DEFAULTS,
  MAX_CONCURRENCY,
  MAX_INPUT_WORDS,
  MAX_REQUESTS,
  planOf,
  rankingKeyOf,
  type MeasureSettings,
  type Plan,
} from '../core/measure/plan';
import { countsOf } from '../core/measure/schedule';
import { failuresText, type Tally } from '../core/measure/tally';
import type { TraceSet } from '../core/requests/trace-set';
import { parseJson } from '../core/formats/json/values';
import { renderReport } from '../core/report';
import { renderComparison } from '../core/report/comparison-report';
import { isLoopback } from '../backend/capture/access';
import { STANDARD_STREAM } from '../backend/input/disk-file';
import { UsageError } from './exit';
import { readSet } from './input';
import { interruption } from './interrupt';
import { timeoutMs, wholeNumber } from './flag-values';
import { warningIfBare } from './bare-timeout';
import { styleOf, write } from './output';
import { scrapeOption, scrapeOptions } from './scrape';
import { say, statusLine, warn } from './stderr';

interface Options extends MeasureSettings {
  out: string;
  timeout?: number;
  /** False after --no-key. */
  key: boolean;
  keyEnv?: string;
  otherKeyEnv?: string;
  scrape?: string[];
  json?: boolean;
}

const BAR_WIDTH = 24;

const requestsText = (count: number) => `${count} ${count === 1 ? 'request' : 'requests'}`;

function jsonObject(text: string): object {
  const value = parseJson(text);
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new InvalidArgumentError('Give a JSON object, such as {"temperature":0}.');
}

/** For each arm, the variable that holds its key, if any does. */
function keyVariablesOf({ arms, varies }: Plan, { key, keyEnv, otherKeyEnv }: Options): (string | undefined)[] {
  if (otherKeyEnv !== undefined && varies !== 'url') throw new UsageError('--other-key-env needs --vary url=OTHER.');
  return arms.map((arm, at) => {
    const named = (at > 0 ? otherKeyEnv : undefined) ?? keyEnv;
    // The name is not repeated, in case the key itself was given in its place.
    if (named !== undefined && !process.env[named]) throw new UsageError('The variable named for the key is not set.');
    return named ?? (key && process.env[KEY_VARIABLES[arm.api]] ? KEY_VARIABLES[arm.api] : undefined);
  });
}

function announce(plan: Plan, variables: readonly (string | undefined)[]): void {
  const targets = plan.arms.map(
    (arm, at) => `${addressOf(arm)} (${variables[at] ? `key from ${variables[at]}` : 'no key'})`,
  );
  const { measured, warmUp } = countsOf(plan);
  const first = warmUp > 0 ? `, after ${warmUp} to warm up,` : '';
  say(`Sending ${requestsText(measured)}${first} to ${[...new Set(targets)].join(' and ')}.`);
  if (plan.arms.length > 2 && (plan.varies === 'url' || plan.varies === 'prompts')) {
    for (const arm of plan.arms) say(`${arm.name} is ${plan.varies === 'url' ? addressOf(arm) : arm.prompts}`);
  }
  if (plan.arms.some(({ url }, at) => variables[at] && url.startsWith('http:') && !isLoopback(new URL(url).host))) {
    warn('the key travels unencrypted. --no-key sends none.');
  }
}

function showProgress({ done, total, failed }: Tally): void {
  const bar = '█'.repeat(Math.round((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '░');
  statusLine.show(`${bar} ${done}/${total}${failed > 0 ? `, ${failed} failed` : ''}`);
}

function summarise(tally: Tally, out: string): void {
  if (tally.recorded === 0) throw new UsageError('Stopped before any request was measured.');
  say(`Wrote ${requestsText(tally.recorded)} to ${out}.`);
  const failures = failuresText(tally);
  if (failures) warn(failures);
  if (tally.succeeded === 0) throw new UsageError('No request came to its end.');
}

/** Two arms are compared, and more are ranked. A run that was stopped early may hold only some of its arms. */
function reportOf(set: TraceSet, plan: Plan, { arms }: Tally, format: 'text' | 'json'): Iterable<string> {
  if (arms.length !== 2) {
    const groupBy = arms.length > 2 ? rankingKeyOf(plan) : undefined;
    return renderReport(format, set, { requests: set.requests, filterText: '', groupBy }, styleOf({}));
  }
  const [before, after] = arms;
  return [renderComparison(format, compare(splitBy(set, ARM_LABEL, { before, after })), '', styleOf({}))];
}

async function run(options: Options): Promise<void> {
  const plan = planOf({ ...options, timeoutMs: options.timeout });
  const variables = keyVariablesOf(plan, options);
  const keys = variables.map((name) => name && process.env[name]);
  const { signal, release } = interruption();
  const onProgress = (tally: Tally) => {
    if (tally.done === 0) announce(plan, variables);
    showProgress(tally);
  };
  // Node's HTTP modules would slow the start of every other command.
  const { measure } = await import('../backend/measure');
  const tally = await measure(plan, {
    path: options.out,
    keys,
    signal,
    onProgress,
    ...scrapeOptions(options.scrape),
  }).finally(() => {
    statusLine.clear();
    release();
  });
  summarise(tally, options.out);
  if (options.out === STANDARD_STREAM) return;

  const set = await readSet([options.out], {});
  await write(reportOf(set, plan, tally, options.json ? 'json' : 'text'), {});
}

const VARY_HELP = `
--vary runs an arm for each value, in random order. It compares two, and ranks more:
  connection                 a warm connection, and a new one for each request
  input-length[=200,2000]    lengths of prompt, in words
  concurrency[=1,4]          numbers of requests at once
  cache                      one long prefix for all, and a fresh one for each request
  url=OTHER[,OTHER...]       --url, and other addresses, such as a gateway's
  model=OTHER[,OTHER...]     --model, and other models
  prompts=OTHER              --prompts, and another file; repeat --vary for more`;

export function addMeasureCommand(program: Command): void {
  program
    .command('measure')
    .description('time streamed requests to an OpenAI-compatible or Anthropic endpoint')
    .requiredOption('--url <base>', 'the endpoint, such as http://localhost:8000/v1')
    .requiredOption('--model <name>', 'the model to ask for')
    .requiredOption(
      '-o, --out <file>',
      'a new file for the traces, such as run.otlp.jsonl; - prints them instead of a report',
    )
    .option('--requests <count>', 'how many to measure, in each arm', wholeNumber(1, MAX_REQUESTS), DEFAULTS.requests)
    .option('--concurrency <count>', 'how many at once', wholeNumber(1, MAX_CONCURRENCY), DEFAULTS.concurrency)
    .option('--max-tokens <count>', 'the output cap', wholeNumber(1, 1_000_000), DEFAULTS.maxTokens)
    .option(
      '--prompts <file>',
      'text lines, JSON with "prompt" or "messages", or a CSV column "prompt" (default: built in)',
    )
    .option('--input-length <words>', 'put this much filler ahead of each prompt', wholeNumber(0, MAX_INPUT_WORDS))
    .option('--fresh', 'open each prompt of a file with random text, so that no cache has it')
    .option('--vary <what>', 'what differs between the arms; see below', (text, all: string[] = []) => [...all, text])
    .option('--warm-up <count>', 'unrecorded requests on each connection first', wholeNumber(0, 100), DEFAULTS.warmUp)
    .option(
      '--timeout <duration>',
      'for each whole request; a bare number is in seconds (default: 60s)',
      warningIfBare('s', timeoutMs),
    )
    .option('--seed <number>', "for the arms' order and the filler", wholeNumber(0, 2 ** 30 - 1), DEFAULTS.seed)
    .addOption(new Option('--api <kind>', 'the protocol (default: as the address suggests)').choices(APIS))
    .option('--body <json>', "fields to add to each request's body; null removes one", jsonObject)
    .option('--key-env <name>', 'the variable that holds the key (default: OPENAI_API_KEY or ANTHROPIC_API_KEY)')
    .option('--other-key-env <name>', 'the same for the other addresses of --vary url')
    .addOption(new Option('--no-key', 'send no key, even if the default variable is set').conflicts('keyEnv'))
    .addOption(scrapeOption())
    .option('--json', 'print an Analysis, or with two arms a Comparison')
    .addHelpText('after', VARY_HELP)
    .action(run);
}
