/** `ttft-lens simulate`: writes a sample story, or a service with a chosen fault, as OTLP JSON lines. */
import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import {
  FAULT_NAMES,
  INSTRUMENTATIONS,
  simulate,
  STORIES,
  TRAFFIC,
  type FaultName,
  type Instrumentation,
  type Scenario,
  type Target,
} from '../core/simulate';
import { UsageError } from './exit';
import { wholeNumber } from './flag-values';
import { writeTo } from './output';

interface Options {
  list?: boolean;
  side?: 'before' | 'after';
  fault?: FaultName;
  faultMs: number;
  hits?: Target;
  requests?: number;
  seed?: number;
  instrumentation?: Instrumentation;
  out?: string;
}

const MAX_REQUESTS = 1_000_000;
const HEALTHY: Scenario = { seed: 1, requests: 600, instrumentation: 'full', faults: [] };
const SOME_REQUESTS: Target = { kind: 'random', share: 0.15 };

const NAMED_TARGETS = new Map<string, Target>([
  ['everyone', { kind: 'everyone' }],
  ['some', SOME_REQUESTS],
  ['window', { kind: 'episodes', count: 1, share: 0.15 }],
  ['episodes', { kind: 'episodes', count: 4, share: 0.2 }],
]);

function parseTarget(text: string): Target {
  const named = NAMED_TARGETS.get(text);
  if (named) return named;
  for (const key of Object.keys(TRAFFIC) as (keyof typeof TRAFFIC)[]) {
    const value = Object.keys(TRAFFIC[key]).find((one) => text === `${key}=${one}`);
    if (value) return { kind: 'cohort', key, value };
  }
  throw new InvalidArgumentError('Give everyone, some, window, episodes, or a KEY=VALUE that --list shows.');
}

function listing(): string {
  const cohorts = Object.entries(TRAFFIC).map(([key, shares]) => `  ${key}=${Object.keys(shares).join('|')}`);
  const stories = STORIES.map(
    ({ id, title, sides }) => `  ${id.padEnd(20)}${title}${sides.length > 1 ? ' (--side before|after)' : ''}`,
  );
  const faults = FAULT_NAMES.map((name) => `  ${name}`);
  return ['Stories:', ...stories, '', 'Faults:', ...faults, '', 'Cohorts:', ...cohorts, ''].join('\n');
}

function scenarioFrom(storyId: string | undefined, options: Options): Scenario {
  const sides = STORIES.find(({ id }) => id === storyId)?.sides ?? [{ name: 'traces', scenario: HEALTHY }];
  const base = sides.find(({ name }) => name === (options.side ?? 'traces'))?.scenario;
  if (!base) {
    throw new UsageError(
      options.side
        ? '--side is only for the stories that are pairs; --list shows them.'
        : 'This story is a pair: run it once with --side before, and once with --side after.',
    );
  }
  if (base.service && (options.fault ?? options.instrumentation))
    throw new UsageError('--fault and --instrumentation are for the RAG service, and this story is of another.');
  if (options.hits && !options.fault) throw new UsageError('--hits needs --fault.');
  const added = options.fault
    ? [{ name: options.fault, ms: options.faultMs, target: options.hits ?? SOME_REQUESTS }]
    : [];
  const { requests = base.requests, instrumentation = base.instrumentation } = options;
  // The two sides of a pair keep different seeds, or they would share trace ids.
  const seed = options.seed === undefined ? base.seed : options.seed * 2 + base.seed;
  return { ...base, requests, seed, instrumentation, faults: [...base.faults, ...added] };
}

function* withLineEnds(lines: Iterable<string>): Generator<string> {
  for (const line of lines) yield `${line}\n`;
}

export function addSimulateCommand(program: Command): void {
  program
    .command('simulate')
    .description('write simulated traces of an LLM service as OTLP JSON lines')
    .addArgument(
      new Argument('[story]', 'a sample story; without one, a healthy service').choices(STORIES.map(({ id }) => id)),
    )
    .option('--list', 'list the stories, faults and cohorts')
    .addOption(new Option('--side <side>', 'which side of a story that is a pair').choices(['before', 'after']))
    .addOption(new Option('--fault <name>', 'a fault to add').choices(FAULT_NAMES))
    .option('--fault-ms <ms>', 'about how long the fault takes', wholeNumber(1, 60_000), 800)
    .option('--hits <whom>', 'everyone, some (the default), window, episodes, or KEY=VALUE', parseTarget)
    .option('--requests <count>', "how many requests (default: 600, or the story's)", wholeNumber(1, MAX_REQUESTS))
    .option('--seed <number>', 'the same seed gives the same bytes', wholeNumber(0, 2 ** 30 - 1))
    .addOption(
      new Option(
        '--instrumentation <kind>',
        'all spans, only the application, or that without first-content marks',
      ).choices(INSTRUMENTATIONS),
    )
    .option('-o, --out <file>', 'a new file to write instead of standard output')
    .action(async (storyId: string | undefined, options: Options) => {
      if (options.list) await writeTo(undefined, [listing()]);
      else await writeTo(options.out, withLineEnds(simulate(scenarioFrom(storyId, options))), 'wx');
    });
}
