/** `ttft-lens pull`: saves traces or metrics from a store as a file that opens like any other. */
import { InvalidArgumentError, Option, type Command } from 'commander';
import { printable } from '../core/privacy';
import { english } from '../core/text/message';
import { formatCount, formatMs, formatShare } from '../core/text/numbers';
import { pull } from '../backend/pull';
import {
  checkSearch,
  parseAddress,
  parseTags,
  PULL_DEFAULTS,
  STORE_SETTINGS,
  type StoreField,
} from '../backend/pull/settings';
import { timeOfTraces } from '../backend/pull/time-of-traces';
import { STANDARD_STREAM } from '../backend/input/disk-file';
import { parseLength } from '../core/text/excerpt';
import { STORE_NAMES, type Search, type StoreName, type TimeRange } from '../protocol/pull';
import { warningIfBare } from './bare-timeout';
import { UsageError } from './exit';
import { excerptIn } from './input';
import { interruption } from './interrupt';
import { durationMs, moment, repeated, share, wholeNumber } from './flag-values';
import { statusLine, warn } from './stderr';
import { HOUR_MS } from '../core/stats/hours';

interface Options {
  from: StoreName;
  out: string;
  service?: string;
  operation?: string;
  tag?: string[];
  query?: string[];
  table?: string;
  since?: number;
  until?: number;
  during?: string[];
  sample?: number;
  limit?: number;
  withPrompts?: boolean;
  margin?: number;
  step?: number;
  user?: string;
  tenant?: string;
  tokenEnv?: string;
  pageSize?: number;
  timeout?: number;
}

const FLAGS: Record<StoreField, string> = {
  service: '--service',
  operation: '--operation',
  queries: '--query',
  table: '--table',
  sample: '--sample',
  limit: '--limit',
  withPrompts: '--with-prompts',
  marginMs: '--margin',
  stepMs: '--step',
};

function lengthMs(text: string): number {
  const ms = parseLength(text);
  if (ms) return ms;
  throw new InvalidArgumentError('Give a length of time, such as 15s, 10m or 2h.');
}

function tokenIn({ tokenEnv, from }: Options): string | undefined {
  const token = process.env[tokenEnv ?? STORE_SETTINGS[from].tokenVariable]?.trim();
  if (tokenEnv !== undefined && !token) throw new UsageError('--token-env: that environment variable is not set.');
  return token;
}

async function rangeIn({ during, until = Date.now(), since = until - HOUR_MS }: Options): Promise<TimeRange> {
  if (during) return timeOfTraces(during);
  excerptIn({ since, until });
  return { sinceEpochMs: since, untilEpochMs: until };
}

async function searchIn(address: string, options: Options): Promise<Search> {
  const { from: store, service, operation, query: queries, table, sample, limit, withPrompts, tenant } = options;
  const { fields, userVariable } = STORE_SETTINGS[store];
  const own = {
    service,
    operation,
    queries,
    table,
    sample: sample === 1 ? undefined : sample,
    limit,
    withPrompts,
    marginMs: options.margin,
    stepMs: options.step,
  };
  for (const field of Object.keys(FLAGS) as StoreField[]) {
    if (own[field] === undefined || fields.includes(field)) continue;
    const stores = STORE_NAMES.filter((name) => STORE_SETTINGS[name].fields.includes(field));
    throw new UsageError(`${FLAGS[field]} is not for ${store}. It goes with --from ${stores.join(', ')}.`);
  }
  if (store === 'jaeger' && !service)
    throw new UsageError('Jaeger searches one service at a time. Name it with --service.');
  const user = options.user ?? ((userVariable && process.env[userVariable]?.trim()) || undefined);
  const search = { ...own, store, url: parseAddress(address, store), user, tenant, tags: parseTags(options.tag ?? []) };
  checkSearch(search);
  return { ...search, ...(await rangeIn(options)) };
}

async function run(address: string, options: Options): Promise<void> {
  const { from, out: path, pageSize, timeout } = options;
  const token = tokenIn(options);
  const search = await searchIn(address, options);
  const { holds } = STORE_SETTINGS[from];
  const savedIn = (place: string, count: number) =>
    `${holds === 'traces' ? 'Traces' : 'Series'} saved in ${printable(place)}: ${formatCount(count)}`;
  const { signal, release } = interruption();
  const { count, warnings, failure } = await pull(search, {
    path,
    token,
    pageSize,
    timeoutMs: timeout,
    signal,
    onProgress: ({ share, count, waitMs }) =>
      statusLine.show(
        `Pulling: ${formatShare(share)}, ${holds}: ${formatCount(count)}${waitMs ? `; the server asks for a pause of ${formatMs(waitMs)}` : ''}`,
      ),
  })
    .catch((error: unknown) => {
      throw signal.aborted ? new UsageError('The pull was interrupted, and nothing was saved.') : error;
    })
    .finally(() => {
      statusLine.clear();
      release();
    });
  for (const warning of warnings) warn(warning);
  if (failure) {
    const place = path === STANDARD_STREAM ? 'the output' : failure.keptPath;
    throw new UsageError(`${english(failure.cause)}\nWhat had come by then is kept. ${savedIn(place, count)}`);
  }
  if (path !== STANDARD_STREAM) process.stdout.write(`${savedIn(path, count)}\n`);
}

export function addPullCommand(program: Command): void {
  const tokenVariables = STORE_NAMES.map((name) => STORE_SETTINGS[name].tokenVariable).join(', ');
  program
    .command('pull')
    .description('save traces from Jaeger, Tempo, Langfuse or ClickHouse, or metrics from Prometheus')
    .argument('<url>', `the address of the store, such as ${STORE_SETTINGS.jaeger.usualUrl}`)
    .addOption(new Option('--from <store>', 'the kind of store').choices(STORE_NAMES).default('jaeger'))
    .requiredOption('-o, --out <file>', 'the new file, or - for standard output')
    .option('--service <name>', "a service that the traces pass through, which Jaeger requires; Prometheus's job")
    .option('--operation <name>', 'the name of a span of that service')
    .option('--tag <key=value>', 'a tag of that span, or a label of the series; may be repeated', repeated)
    .option(
      '--query <text>',
      'TraceQL for Tempo; for Prometheus, PromQL or NAME=PromQL, which may be repeated',
      repeated,
    )
    .option('--since <time>', '2026-09-21T14:00 (UTC), or 2h for a while ago (default: an hour before --until)', moment)
    .option('--until <time>', 'the end of the range (default: now)', moment)
    .addOption(
      new Option('--during <path>', 'the time of the traces in this file or folder; may be repeated')
        .argParser<string[] | undefined>(repeated)
        .conflicts(['since', 'until']),
    )
    .option('--sample <share>', 'only this share of the traces, such as 1%, chosen by id', share)
    .option('--limit <count>', 'stop after this many traces', wholeNumber(1))
    .option('--table <name>', `ClickHouse's TABLE or DATABASE.TABLE (default: ${PULL_DEFAULTS.table})`)
    .option('--with-prompts', 'also save the prompts, from ClickHouse or Langfuse')
    .option(
      '--margin <length>',
      `how far around the range ClickHouse or Langfuse is searched for the rest of a trace (default: ${PULL_DEFAULTS.marginMs / 60_000}m)`,
      lengthMs,
    )
    .option(
      '--step <length>',
      'the time between the points of a PromQL query (default: that between its scrapes)',
      lengthMs,
    )
    .option(
      '--token-env <name>',
      `the environment variable that holds a bearer token, or the password of --user (default, by store: ${tokenVariables})`,
    )
    .option(
      '--user <name>',
      'the user for basic authentication (default: LANGFUSE_PUBLIC_KEY or CLICKHOUSE_USER, for those stores)',
    )
    .option('--tenant <id>', 'sent as X-Scope-OrgID, for Tempo or Mimir')
    .option(
      '--page-size <count>',
      `traces, or Langfuse's observations, to ask for at a time (default: ${STORE_SETTINGS.jaeger.pageSize} for Jaeger, more for the others)`,
      wholeNumber(2, 100_000),
    )
    .option(
      '--timeout <duration>',
      `for each reply; a bare number is in ms (default: ${PULL_DEFAULTS.timeoutMs / 1000}s)`,
      warningIfBare('ms', durationMs),
    )
    .action(run);
}
