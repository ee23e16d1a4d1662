import { setImmediate } from 'node:timers/promises';
import { readFiles, scanForLongValue, type Reading, type ReadOptions, type SourceFile } from '../../core/formats';
import { asDamage } from '../../core/formats/damage';
import { InputError } from '../../core/formats/input-error';
import { JsonCursor } from '../../core/formats/json/cursor';
import type { Input } from '../../core/store/types';
import { StoredLongValue } from '../../core/store/values';
import { t } from '../../core/text/translate';
import { DiskFile, fileChanged } from './disk-file';
import { listFiles, type DeadEnd } from './list-files';

/** The longest stretch of work before the event loop gets a turn. */
const TURN_MS = 15;

export interface Progress {
  /** The file being read. The byte counts are of all files together. */
  readonly path: string;
  readonly bytesRead: number;
  readonly bytesTotal: number;
}

export interface InputOptions extends ReadOptions {
  readonly signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

export interface ValueAddress {
  readonly row: number;
  /** An index into the span's `events()`. */
  readonly event?: number;
  readonly resource?: boolean;
  readonly key: string;
}

const origins = new WeakMap<Input, { reading: Reading; files: readonly (DiskFile | DeadEnd)[] }>();

async function runInTurns<Result>(work: Generator<void, Result>, signal?: AbortSignal): Promise<Result> {
  for (let turnStart = performance.now(); ;) {
    signal?.throwIfAborted();
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - turnStart < TURN_MS) continue;
    await setImmediate();
    turnStart = performance.now();
  }
}

const failingSource = ({ path, reason }: DeadEnd): SourceFile => ({
  path,
  chunks: {
    [Symbol.iterator]() {
      throw new InputError(reason);
    },
  },
});

/** Reads files and folders as one set. Throws an `InputError` if nothing is readable, or the signal's reason. */
export async function readInput(paths: readonly string[], options: InputOptions = {}): Promise<Input> {
  const files = await listFiles(paths, options.signal);
  const diskFiles = files.filter((file) => file instanceof DiskFile);
  const bytesTotal = diskFiles.reduce((sum, file) => sum + file.bytes, 0);
  let bytesRead = 0;
  const sources = files.map((file) => {
    if (!(file instanceof DiskFile)) return failingSource(file);
    const onChunk = (bytes: number) => {
      bytesRead += bytes;
      options.onProgress?.({ path: file.path, bytesRead, bytesTotal: Math.max(bytesTotal, bytesRead) });
    };
    return { path: file.path, chunks: file.chunks(0, onChunk) };
  });
  try {
    const reading = await runInTurns(readFiles(sources, options), options.signal);
    origins.set(reading.input, { reading, files });
    return reading.input;
  } finally {
    for (const file of diskFiles) file.close();
  }
}

function readStringAt(file: DiskFile, offset: number): string | undefined {
  const cursor = new JsonCursor(file.chunks(offset));
  try {
    cursor.scanString();
    return cursor.tokenText();
  } catch (thrown) {
    asDamage(thrown);
    return undefined;
  }
}

/** The whole text of an attribute. A long one is read from its file again; a list comes as JSON. */
export async function readLongValue(input: Input, where: ValueAddress, signal?: AbortSignal): Promise<string> {
  const span = input.store.span(where.row);
  const owner = where.resource ? span.resource : where.event === undefined ? span : span.events()[where.event];
  const value = owner?.get(where.key);
  if (value === undefined) throw new InputError(t('There is no such attribute.'));
  if (!(value instanceof StoredLongValue)) return typeof value === 'string' ? value : JSON.stringify(value);

  const origin = origins.get(input);
  if (!origin) throw new InputError(t('This value was not read from a file, so it cannot be read again.'));
  const { source, ordinal, offset } = origin.reading.locateLongValue(value.index);
  const file = (origin.files[source] as DiskFile).again();
  try {
    const text =
      offset === undefined
        ? await runInTurns(scanForLongValue({ path: file.path, chunks: file.chunks() }, ordinal), signal)
        : readStringAt(file, offset);
    if (text === undefined) throw new InputError(`${file.path}: ${fileChanged()}`);
    return text;
  } finally {
    file.close();
  }
}
