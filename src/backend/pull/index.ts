/** Saves what matches a search in a store, as a file that opens like any other. */
import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../core/formats/input-error';
import { printable } from '../../core/privacy';
import { momentText, shareText } from '../../core/text/excerpt';
import { message, textOfError, type Text } from '../../core/text/message';
import type { Pulled, Search, StoreName } from '../../protocol/pull';
import { STANDARD_STREAM } from '../input/disk-file';
import { LineFile } from '../line-file';
import { pathBeside } from '../replace-file';
import { StoreClient } from './client';
import { Harvest, LimitReached } from './harvest';
import type { Job, Store } from './job';
import { checkSearch, PULL_DEFAULTS, STORE_SETTINGS } from './settings';
import { clickHouse } from './stores/clickhouse';
import { jaeger } from './stores/jaeger';
import { langfuse } from './stores/langfuse';
import { prometheus } from './stores/prometheus';
import { tempo } from './stores/tempo';

const STORES: Record<StoreName, Store> = { jaeger, tempo, langfuse, clickhouse: clickHouse, prometheus };
const SERVICES_NAMED = 20;

export interface PullOptions {
  readonly path: string;
  readonly token?: string;
  readonly pageSize?: number;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** `waitMs` is a pause that begins now, because the server is busy or limits the rate. */
  onProgress?(progress: { share: number; count: number; waitMs?: number }): void;
}

async function nothingFound(job: Job): Promise<Text> {
  const { store: name, service, sample, sinceEpochMs, untilEpochMs } = job.search;
  const store = STORES[name];
  const { title } = STORE_SETTINGS[name];
  const args = { store: title, since: momentText(sinceEpochMs), until: momentText(untilEpochMs) };
  if (store.nothingFound) return store.nothingFound(job, args);
  const services = (service && (await store.services?.(job).catch(() => []))) || [];
  if (service && services.length > 0 && !services.includes(service)) {
    const names = printable(services.sort().slice(0, SERVICES_NAMED).join(', '));
    return message('{store} has no service named "{service}". It has: {names}.', { store: title, service, names });
  }
  return sample === undefined
    ? message('{store} has no matching trace from {since} to {until} UTC.', args)
    : message('{store} has no matching trace from {since} to {until} UTC in a sample of {share}.', {
        ...args,
        share: shareText(sample),
      });
}

/** `day.otlp.jsonl` becomes `day.incomplete.otlp.jsonl`, or a name that is still free. */
function incompletePath(path: string): string {
  const [, stem, ending] = /^(.+?)((?:\.[a-z]+)*)$/is.exec(basename(path))!;
  for (let number = 1; ; number++) {
    const kept = join(dirname(path), `${stem}.incomplete${number > 1 ? `-${number}` : ''}${ending}`);
    if (!existsSync(kept)) return kept;
  }
}

/** Why the pull ended early, if it did so with something saved. */
async function fill(job: Job, signal: AbortSignal | undefined): Promise<Text | undefined> {
  let cause: Text | undefined;
  try {
    await STORES[job.search.store].pull(job);
  } catch (error) {
    if (job.harvest.count === 0) throw error;
    if (!(error instanceof LimitReached))
      cause = signal?.aborted ? message('The pull was interrupted.') : textOfError(error);
  }
  try {
    job.harvest.writeNote(cause !== undefined);
  } catch (error) {
    // On a full disk, only the file's name can say that it is incomplete.
    cause ??= textOfError(error);
  }
  return cause;
}

/**
 * The file must be new. It appears only once the pull has succeeded, so that part of a range is never taken for all of it.
 * What a failed pull had fetched is kept under another name. With nothing fetched, the failure is thrown.
 */
export async function pull(search: Search, options: PullOptions): Promise<Pulled> {
  const { path, token, signal, onProgress, timeoutMs = PULL_DEFAULTS.timeoutMs } = options;
  const { pageSize = STORE_SETTINGS[search.store].pageSize } = options;
  checkSearch(search);
  const isFile = path !== STANDARD_STREAM;
  const exists = message('{path} exists already, and was left as it is.', { path });
  if (isFile && existsSync(path)) throw new InputError(exists);
  let share = 0;
  const tell = (waitMs?: number) => onProgress?.({ share, count: harvest.count, waitMs });
  const client = new StoreClient(search, { token, signal, timeoutMs, onPause: tell });
  const file = new LineFile(isFile ? pathBeside(path) : path, { append: false });
  const harvest = new Harvest(search, file);
  const progress = (done: number) => {
    share = Math.max(share, Math.min(1, done) || 0);
    tell();
  };
  const job = { search, client, harvest, pageSize, progress };
  try {
    let cause = await fill(job, signal).finally(() => file.close());
    const { count } = harvest;
    const warnings = harvest.warnings();
    if (count === 0) throw new InputError(warnings[0] ?? (await nothingFound(job)));
    if (isFile && existsSync(path)) cause ??= exists;
    const keptPath = isFile && cause ? incompletePath(path) : path;
    if (isFile) renameSync(file.path, keptPath);
    return { count, warnings, ...(cause && { failure: { cause, keptPath } }) };
  } finally {
    if (isFile && harvest.count === 0) rmSync(file.path, { force: true });
  }
}
