/** `ttft-lens pull`: saves traces from Jaeger as a file that opens like any other. */
import type { Command } from 'commander';
import { printable } from '../core/privacy';
import { formatCount, formatShare } from '../core/text/numbers';
import { pull, PULL_DEFAULTS } from '../backend/pull';
import { parseAddress, parseTags, TOKEN_VARIABLE } from '../backend/pull/settings';
import { STANDARD_STREAM } from '../backend/input/disk-file';
import { warningIfBare } from './bare-timeout';
import { UsageError } from './exit';
import { excerptIn } from './input';
import { interruption } from './interrupt';
import { durationMs, moment, repeated, wholeNumber } from './flag-values';
import { statusLine, warn } from './stderr';

const HOUR_MS = 3_600_000;

interface Options {
  service: string;
  out: string;
  operation?: string;
  tag?: string[];
  since?: number;
  until?: number;
  tokenEnv?: string;
  pageSize?: number;
  timeout?: number;
}

function tokenIn({ tokenEnv }: Options): string | undefined {
  const token = process.env[tokenEnv ?? TOKEN_VARIABLE]?.trim();
  if (tokenEnv !== undefined && !token) throw new UsageError('--token-env: that environment variable is not set.');
  return token;
}

async function run(address: string, options: Options): Promise<void> {
  const { service, operation, out: path, pageSize, timeout, until = Date.now(), since = until - HOUR_MS } = options;
  excerptIn({ since, until });
  const search = {
    url: parseAddress(address),
    service,
    operation,
    tags: parseTags(options.tag ?? []),
    sinceEpochMs: since,
    untilEpochMs: until,
  };
  const token = tokenIn(options);
  const { signal, release } = interruption();
  try {
    const { traces, warnings } = await pull(search, {
      path,
      token,
      pageSize,
      timeoutMs: timeout,
      signal,
      onProgress: ({ share, traces }) =>
        statusLine.show(`Pulling: ${formatShare(share)}, traces: ${formatCount(traces)}`),
    }).finally(statusLine.clear);
    for (const warning of warnings) warn(warning);
    if (path !== STANDARD_STREAM) process.stdout.write(`Traces saved in ${printable(path)}: ${formatCount(traces)}\n`);
  } catch (error) {
    throw signal.aborted ? new UsageError('The pull was interrupted, and nothing was saved.') : error;
  } finally {
    release();
  }
}

export function addPullCommand(program: Command): void {
  program
    .command('pull')
    .description('save the traces that match a search in Jaeger')
    .argument('<url>', "the address of Jaeger's UI, such as http://localhost:16686")
    .requiredOption('--service <name>', 'a service that the traces pass through')
    .requiredOption('-o, --out <file>', 'the new file, or - for standard output')
    .option('--operation <name>', 'the name of a span of that service')
    .option('--tag <key=value>', 'a tag of that span; may be repeated', repeated)
    .option('--since <time>', '2026-09-21T14:00 (UTC), or 2h for a while ago (default: an hour before --until)', moment)
    .option('--until <time>', 'the end of the range (default: now)', moment)
    .option('--token-env <name>', `the environment variable that holds a bearer token (default: ${TOKEN_VARIABLE})`)
    .option(
      '--page-size <count>',
      `traces to ask for at a time (default: ${PULL_DEFAULTS.pageSize})`,
      wholeNumber(2, 100_000),
    )
    .option(
      '--timeout <duration>',
      `for each reply; a bare number is in ms (default: ${PULL_DEFAULTS.timeoutMs / 1000}s)`,
      warningIfBare('ms', durationMs),
    )
    .action(run);
}
