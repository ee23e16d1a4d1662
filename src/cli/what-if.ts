/** `ttft-lens what-if`: what the wait would be with some steps changed, or which changes would reach a target. */
import { InvalidArgumentError, type Command } from 'commander';
import { renderDocument, toJson } from '../core/report';
import { whatIfDocument, whatIfJson } from '../core/report/what-if-report';
import { Recording, whatIf, type Change } from '../core/what-if';
import { filtered, filterTextOf } from './choose';
import { UsageError } from './exit';
import { durationMs, percentile } from './flag-values';
import { readWaits, withWaitOptions, type WaitOptions } from './milestone';
import { formatOf, styleOf, withOutputOptions, write, type OutputOptions } from './output';

const FORMATS = ['text', 'json', 'markdown', 'html'] as const;

interface Options extends WaitOptions, OutputOptions<(typeof FORMATS)[number]> {
  target?: number;
  percentile: number;
}

/** `50%` or `0.5`. A bare 50 would be fifty times as long, which nobody means. */
function shareOf(text: string, most = Infinity): number {
  const [, number, percent] = /^(\d*\.?\d+) ?(%)?$/.exec(text) ?? [];
  const share = Number(number) / (percent ? 100 : 1);
  if (share <= (percent ? most : 1)) return share;
  throw new InvalidArgumentError(
    most === 1 ? 'Give a share up to 100%, such as 60%.' : 'Give a share with its sign, such as 50%.',
  );
}

/** A step's own name may hold an equals sign. */
function stepAnd(text: string, example: string): [step: string, value: string] {
  const at = text.lastIndexOf('=');
  if (at < 1) throw new InvalidArgumentError(`Give a step and a value, such as rerank=${example}.`);
  return [text.slice(0, at).trim(), text.slice(at + 1).trim()];
}

const FLAGS: readonly [flag: string, description: string, read: (text: string) => Change][] = [
  ['--remove <step>', 'take a step out of the wait', (step) => ({ type: 'remove', step })],
  [
    '--scale <step=share>',
    'let a step take a share of its time, such as rerank=50%',
    (text) => {
      const [step, value] = stepAnd(text, '50%');
      return { type: 'scale', step, share: shareOf(value) };
    },
  ],
  [
    '--set <step=duration>',
    'let a step take a fixed time, such as rerank=80ms',
    (text) => {
      const [step, value] = stepAnd(text, '80ms');
      return { type: 'set', step, ms: durationMs(value) };
    },
  ],
  [
    '--parallel <a,b>',
    'run steps together',
    (text) => ({ type: 'parallel', steps: text.split(',').map((step) => step.trim()) }),
  ],
  [
    '--cache <step=share>',
    'answer a share of the requests for a step from a cache, such as embed=60%',
    (text) => {
      const [step, value] = stepAnd(text, '60%');
      return { type: 'cache', step, share: shareOf(value, 1) };
    },
  ],
  [
    '--input-tokens <share>',
    'bring the prompt to a share of its length, such as 50%',
    (text) => ({ type: 'input-tokens', share: shareOf(text) }),
  ],
];

export function addWhatIfCommand(program: Command): void {
  const changes: Change[] = [];
  const command = program
    .command('what-if')
    .description('estimate what changing some steps would save, by replaying the recorded requests')
    .argument('<path...>', 'trace files or folders, which make one set');
  for (const [flag, description, read] of FLAGS)
    command.option(flag, `${description}; may be repeated`, (text) => changes.push(read(text)));
  command
    .option('--target <duration>', 'a wait to reach, such as 800ms; with no change given, find the changes', durationMs)
    .option('--percentile <p>', 'the percentile that the target is for', percentile, 95);
  withOutputOptions(withWaitOptions(command), FORMATS).action(async (paths: string[], options: Options) => {
    if (changes.length === 0 && options.target === undefined)
      throw new UsageError('Give a change, such as --remove STEP, or a --target. "ttft-lens analyze" lists the steps.');
    const set = await readWaits(paths, options);
    const recording = new Recording(set, filtered(set.requests, options));
    const target = options.target === undefined ? undefined : { ms: options.target, percentile: options.percentile };
    const result = whatIf(recording, changes, target);
    const format = formatOf(options, FORMATS);
    const text =
      format === 'json'
        ? toJson(whatIfJson(set, recording, result))
        : renderDocument(format, whatIfDocument(recording, result, filterTextOf(options)), styleOf(options));
    await write([text], options, set);
  });
}
