/** The options that choose what is read, and the reading itself, as every command shares them. */
import { english } from '../core/text/message';
import type { Command } from 'commander';
import { excerptOf, excerptWords } from '../core/text/excerpt';
import type { TraceSet } from '../core/requests/trace-set';
import { isForSharing } from '../core/report';
import { shareable } from '../core/requests/shareable';
import { printable } from '../core/privacy';
import type { Excerpt } from '../core/model/excerpt';
import { isWhole } from '../core/store/excerpt';
import { formatShare } from '../core/text/numbers';
import { findConfigFile, loadConfigFile } from '../backend/config-file';
import type { Progress } from '../backend/input';
import { openSet } from '../backend/open-set';
import { UsageError } from './exit';
import { moment, repeated, share } from './flag-values';
import { stopIfOutOfMemory } from './memory';
import { formatAskedFor, type OutputOptions } from './output';
import { say, statusLine, warn } from './stderr';

export interface InputOptions {
  where?: string[];
  config?: string;
  since?: number;
  until?: number;
  sample?: number;
}

/** More would push the result off the screen. */
const PROBLEMS_SHOWN = 20;
const PROGRESS_EVERY_MS = 200;

export function excerptIn(options: Pick<InputOptions, 'since' | 'until' | 'sample'>): Excerpt {
  try {
    return excerptOf(options);
  } catch (error) {
    throw new UsageError(`--since and --until: ${(error as Error).message}`);
  }
}

export const withInputOptions = (command: Command): Command =>
  command
    .option('--where <filter>', 'only the requests that match, as in "route = /answer ttft > 1s"', repeated)
    .option(
      '--since <time>',
      'read only traces that begin then or later: 2026-09-21T14:00 (UTC), or 2h for a while ago',
      moment,
    )
    .option('--until <time>', 'read only traces that begin before then', moment)
    .option('--sample <share>', 'read only this share of the traces, such as 10%, chosen by id', share)
    .option(
      '--config <file>',
      'a ttft-lens.json (default: the nearest one above the traces, else above the current folder)',
    );

/** Only once the reading has taken long enough to notice. */
function progressShower(): (progress: Progress) => void {
  let dueMs = performance.now() + PROGRESS_EVERY_MS;
  return ({ bytesRead, bytesTotal }) => {
    if (performance.now() < dueMs) return;
    dueMs = performance.now() + PROGRESS_EVERY_MS;
    statusLine.show(`Reading: ${formatShare(bytesRead / bytesTotal)}`);
  };
}

/** As the report that was asked for may show it. */
export async function readSet(paths: readonly string[], options: InputOptions & OutputOptions): Promise<TraceSet> {
  const config = await loadConfigFile(options.config ?? (await findConfigFile([...paths, '.'])));
  const excerpt = excerptIn(options);
  const set = await openSet(paths, {
    config,
    excerpt,
    leftOut: options.out,
    onProgress: progressShower(),
    onPause: stopIfOutOfMemory,
  }).finally(statusLine.clear);
  if (!isWhole(excerpt)) say(`note: ${printable(paths.join(', '))}: read only ${english(excerptWords(excerpt))}.`);
  for (const { path, message } of set.problems.slice(0, PROBLEMS_SHOWN))
    warn(`${printable(path)}: ${english(message)}`);
  const more = set.problems.length - PROBLEMS_SHOWN;
  if (more > 0) warn(`and ${more} more; analyze --json lists them all.`);
  return isForSharing(formatAskedFor(options)) ? shareable(set) : set;
}
