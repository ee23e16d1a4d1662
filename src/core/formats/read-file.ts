/** Takes off one layer after another, each recognised by its first bytes, until records appear. */
import { cached } from '../lists';
import type { StoreBuilder } from '../store/builder';
import type { FileReport } from '../store/file-report';
import { LimitExceeded, MIB } from '../store/limits';
import { message } from '../text/message';
import { findCompression } from './bytes/compression';
import { findUtf16, toUtf8 } from './bytes/encoding';
import { ByteWindow, type Chunks } from './bytes/window';
import { isZip, unzip } from './bytes/zip';
import { findTable, readTable } from './csv/table';
import { Damage } from './damage';
import { InputError } from './input-error';
import { readText, type ResumePoint } from './json/text-reader';
import { FIXED_LIMITS } from './limits';
import { readSeriesTable, seriesDelimiter } from './metrics/grafana-csv';
import { headLines } from './metrics/lines';
import { arePages, readPages } from './metrics/saved-pages';
import { isFramed, readFrames } from './otlp/collector-frames';
import { isProtobuf, readProtobuf } from './otlp/protobuf';
import { isOwnReport } from './own-reports';
import { describeUnreadable } from './refusal';
import { SKIPPED_NAMES } from './skipped-names';

/** Enough to tell the formats apart, and UTF-16 without a byte order mark by its zeros. */
const HEAD_BYTES = 1024;

export interface SourceFile {
  readonly path: string;
  /** May throw an `InputError`, which becomes this file's problem. */
  readonly chunks: Chunks;
}

/** How a file's reading ended. */
export interface ReadOutcome {
  /** The content was plain UTF-8, so offsets in the text are offsets in the file. */
  readonly isPlain: boolean;
  readonly resumePoint?: ResumePoint;
}

const NOT_PLAIN: ReadOutcome = { isPlain: false };

function* limited(chunks: Chunks, builder: StoreBuilder): Chunks {
  const { limits } = builder;
  let bytes = 0;
  let last = { records: -1, bytes };
  for (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > limits.unpackedMiB * MIB) {
      throw new LimitExceeded(
        message('The file unpacks to more than {size} MiB. The setting is limits.unpackedMiB in ttft-lens.json.', {
          size: limits.unpackedMiB,
        }),
      );
    }
    if (builder.file.records !== last.records) last = { records: builder.file.records, bytes };
    else if (bytes - last.bytes > FIXED_LIMITS.recordlessMiB * MIB) {
      throw new InputError(
        message('Reading stopped after {size} MiB of unpacked data with no record in it.', {
          size: FIXED_LIMITS.recordlessMiB,
        }),
      );
    }
    yield chunk;
  }
}

function noteDamagedArchive({ file }: StoreBuilder, offset: number): void {
  file.problems.note('damagedArchive', { line: 0, offset });
}

/** Each file in the archive counts as a file of its own, with a path below the archive's. */
function* readArchive(window: ByteWindow, builder: StoreBuilder, depth: number): Generator<void> {
  const archive = builder.file;
  const reports = new Map<string, FileReport>();
  const entries = unzip(
    window,
    (offset) => noteDamagedArchive(builder, offset),
    (name) => reports.get(name)?.problems.note('checksum', { line: 0, offset: 0 }),
  );
  for (const { name, chunks } of entries) {
    if (name.endsWith('/') || name.split('/').some((part) => SKIPPED_NAMES.has(part))) continue;
    const path = `${archive.path}/${name.replace(/\p{C}/gu, '?')}`;
    const reading = readFile({ path, chunks: limited(chunks, builder) }, builder, depth);
    reports.set(name, builder.file);
    yield* reading;
    yield;
  }
  if (builder.file === archive && !archive.problems.has('damagedArchive'))
    archive.failure = message('The archive has no files to read.');
}

/** The files of a set follow one another through one window. What is unpacked from them needs another beside it. */
const outerWindows = new WeakMap<StoreBuilder, ByteWindow>();

function windowOn(chunks: Chunks, builder: StoreBuilder, depth: number): ByteWindow {
  const create = () => new ByteWindow([], builder.limits.recordMiB * MIB);
  const window = depth === 0 ? cached(outerWindows, builder, create) : create();
  window.restart(chunks);
  return window;
}

function* readContent(chunks: Chunks, builder: StoreBuilder, depth: number): Generator<void, ReadOutcome> {
  if (depth > FIXED_LIMITS.packingDepth)
    throw new InputError(message('The file has too many archives inside one another.'));
  const { file } = builder;
  const window = windowOn(chunks, builder, depth);
  const head = window.look(HEAD_BYTES).slice();

  const unpack = findCompression(head);
  const utf16 = findUtf16(head);
  file.isBinary ||= unpack !== undefined || isZip(head) || (!utf16 && head.includes(0));
  let outcome = NOT_PLAIN;
  if (unpack)
    yield* readContent(
      limited(
        unpack(window, (offset) => noteDamagedArchive(builder, offset)),
        builder,
      ),
      builder,
      depth + 1,
    );
  else if (isZip(head)) yield* readArchive(window, builder, depth + 1);
  else if (isFramed(head)) yield* readFrames(window, builder);
  else if (isProtobuf(head)) yield* readProtobuf(window, builder);
  else if (utf16) yield* readContent(toUtf8(window.rest(), utf16), builder, depth + 1);
  else {
    const table = findTable(window);
    const lines = table ? [] : headLines(window);
    const delimiter = seriesDelimiter(lines);
    if (table) yield* readTable(window, table, builder);
    else if (delimiter) yield* readSeriesTable(window, delimiter, builder);
    else if (arePages(lines)) yield* readPages(window, builder);
    else outcome = yield* readPlain(window.rest(), builder);
  }
  if (builder.file === file && file.records === 0) {
    file.isReport = file.format === '' && isOwnReport(head);
    file.failure ??= describeUnreadable(file, head);
  }
  return outcome;
}

function* counted(chunks: Chunks, file: FileReport): Chunks {
  for (const chunk of chunks) {
    file.bytes += chunk.length;
    yield chunk;
  }
}

/** A file that cannot be read is that file's problem. A limit that is passed is the whole set's. */
function* noteFailure(reading: Generator<void, ReadOutcome>, file: FileReport): Generator<void, ReadOutcome> {
  try {
    return yield* reading;
  } catch (error) {
    if (error instanceof InputError) file.failure = error.text;
    else if (error instanceof Damage)
      file.failure = message(
        'Reading stopped at a record that is too large. The setting is limits.recordMiB in ttft-lens.json.',
      );
    else throw error;
    return NOT_PLAIN;
  }
}

/** Reads one file into the store, yielding now and then. */
export function readFile({ path, chunks }: SourceFile, builder: StoreBuilder, depth = 0): Generator<void, ReadOutcome> {
  const file = builder.beginFile(path);
  return noteFailure(readContent(counted(chunks, file), builder, depth), file);
}

function* readPlain(chunks: Chunks, builder: StoreBuilder, from?: ResumePoint): Generator<void, ReadOutcome> {
  return { isPlain: true, resumePoint: yield* readText(chunks, builder, from) };
}

/** Reads what has been appended to the builder's current file. */
export const readAppended = (chunks: Chunks, builder: StoreBuilder, from: ResumePoint): Generator<void, ReadOutcome> =>
  noteFailure(readPlain(counted(chunks, builder.file), builder, from), builder.file);
