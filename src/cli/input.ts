/** The options that choose what is read, and the reading itself, as every command shares them. */
import { InvalidArgumentError, type Command } from 'commander';
import { applyFilter, filterProblem, parseFilter } from '../core/filter';
import { excerptOf, excerptText, parseMoment, parseShare } from '../core/model/excerpt-text';
import type { RequestRecord } from '../core/model/request';
import type { TraceSet } from '../core/model/trace-set';
import { printable } from '../core/privacy';
import { isWhole, type Excerpt } from '../core/store/excerpt';
import { formatShare } from '../core/text/format';
import { findConfigFile, loadConfigFile } from '../engine/config-file';
import { openSet, type OpenOptions } from '../engine/open-set';
import { UsageError } from './exit';

export interface InputOptions {
  where?: string[];
  config?: string;
  since?: number;
  until?: number;
  sample?: number;
}

const PROBLEMS_SHOWN = 20;
const PROGRESS_EVERY_MS = 200;

const asArgument = (parse: (text: string) => number) => (text: string) => {
  try {
    return parse(text);
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
};

export const moment = asArgument((text) => parseMoment(text, Date.now()));

export function excerptIn(options: Pick<InputOptions, 'since' | 'until' | 'sample'>): Excerpt {
  try {
    return excerptOf(options);
  } catch (error) {
    throw new UsageError(`--since and --until: ${(error as Error).message}`);
  }
}

export const withInputOptions = (command: Command): Command =>
  command
    .option(
      '--where <filter>',
      'only the requests that match, as in "route = /answer ttft > 1s"',
      (text, earlier: string[] = []) => [...earlier, text],
    )
    .option(
      '--since <time>',
      'read only traces that begin then or later: 2026-09-21T14:00 (UTC), or 2h for a while ago',
      moment,
    )
    .option('--until <time>', 'read only traces that begin before then', moment)
    .option('--sample <share>', 'read only this share of the traces, such as 10%, chosen by id', asArgument(parseShare))
    .option(
      '--config <file>',
      'a ttft-lens.json (default: the nearest one above the traces, else above the current folder)',
    );

export const warn = (message: string): void =>
  void process.stderr.write(`${message.split('\n').map(printable).join('\n')}\n`);

/** Only on a terminal, and only once the reading has taken long enough to notice. */
function progressLine(): { show: OpenOptions['onProgress']; clear(): void } {
  let [dueMs, shown] = [performance.now() + PROGRESS_EVERY_MS, false];
  return {
    show({ bytesRead, bytesTotal }) {
      if (!process.stderr.isTTY || performance.now() < dueMs) return;
      [dueMs, shown] = [performance.now() + PROGRESS_EVERY_MS, true];
      process.stderr.write(`\r\x1b[KReading: ${formatShare(bytesRead / bytesTotal)}`);
    },
    clear: () => void (shown && process.stderr.write('\r\x1b[K')),
  };
}

export async function readSet(paths: readonly string[], options: InputOptions): Promise<TraceSet> {
  const config = await loadConfigFile(options.config ?? (await findConfigFile([...paths, '.'])));
  const excerpt = excerptIn(options);
  const progress = progressLine();
  const set = await openSet(paths, { config, excerpt, onProgress: progress.show }).finally(progress.clear);
  if (!isWhole(excerpt)) warn(`note: ${printable(paths.join(', '))}: read only ${excerptText(excerpt)}.`);
  for (const { path, message } of set.problems.slice(0, PROBLEMS_SHOWN))
    warn(`warning: ${printable(path)}: ${message}`);
  const more = set.problems.length - PROBLEMS_SHOWN;
  if (more > 0) warn(`warning: and ${more} more; analyze --json lists them all.`);
  return set;
}

export const filterTextOf = ({ where = [] }: InputOptions): string => where.join(' ');

/** A filter that names no label would silently match nothing, so it is refused. */
export function filtered(requests: readonly RequestRecord[], options: InputOptions): readonly RequestRecord[] {
  const filter = parseFilter(filterTextOf(options));
  const problem = filterProblem(requests, filter);
  if (problem !== null) throw new UsageError(`--where: ${problem}`);
  const matches = applyFilter(requests, filter);
  if (matches.length === 0 && options.where) warn('warning: no request matches --where.');
  return matches;
}
