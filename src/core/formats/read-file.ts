/** Takes off one layer after another, each recognised by its first bytes, until records appear. */
import type { StoreBuilder } from '../store/builder';
import { FileReport } from '../store/file-report';
import { t } from '../text/translate';
import { findCompression } from './bytes/compression';
import { findUtf16, toUtf8 } from './bytes/encoding';
import { ByteWindow, type Chunks } from './bytes/window';
import { isZip, unzip } from './bytes/zip';
import { Damage } from './damage';
import { InputError } from './input-error';
import { readText } from './json/text-reader';
import { LIMITS } from './limits';
import { isFramed, readFrames } from './otlp/collector-frames';
import { isProtobuf, readProtobuf } from './otlp/protobuf';
import { describeUnreadable } from './refusal';
import { SKIPPED_NAMES } from './skipped-names';

const HEAD_BYTES = 1024;

export interface SourceFile {
  readonly path: string;
  /** May throw an `InputError`, which becomes this file's problem. */
  readonly chunks: Chunks;
}

function* limited(chunks: Chunks): Chunks {
  let bytes = 0;
  for (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > LIMITS.unpackedBytes) {
      throw new InputError(
        t('Reading stopped after {size} GiB of unpacked data.', { size: LIMITS.unpackedBytes / 2 ** 30 }),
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
  for (const { name, chunks } of unzip(window, (offset) => noteDamagedArchive(builder, offset))) {
    if (name.endsWith('/') || name.split('/').some((part) => SKIPPED_NAMES.has(part))) continue;
    const path = `${archive.path}/${name.replace(/\p{C}/gu, '?')}`;
    yield* readFile({ path, chunks: limited(chunks) }, builder, depth);
    yield;
  }
  if (builder.file === archive && !archive.problems.has('damagedArchive'))
    archive.failure = t('The archive has no files to read.');
}

/** True if the content was plain UTF-8, so that offsets in the text are offsets in the stream. */
function* readContent(chunks: Chunks, builder: StoreBuilder, depth: number): Generator<void, boolean> {
  if (depth > LIMITS.packingDepth) throw new InputError(t('The file has too many archives inside one another.'));
  const { file } = builder;
  const window = new ByteWindow(chunks);
  const head = window.look(HEAD_BYTES).slice();

  const unpack = findCompression(head);
  const utf16 = findUtf16(head);
  let isPlain = false;
  if (unpack)
    yield* readContent(limited(unpack(window, (offset) => noteDamagedArchive(builder, offset))), builder, depth + 1);
  else if (isZip(head)) yield* readArchive(window, builder, depth + 1);
  else if (isFramed(head)) yield* readFrames(window, builder);
  else if (isProtobuf(head)) yield* readProtobuf(window, builder);
  else if (utf16) yield* readContent(toUtf8(window.rest(), utf16), builder, depth + 1);
  else {
    yield* readText(window.rest(), builder);
    isPlain = true;
  }
  if (builder.file === file && file.records === 0) file.failure ??= describeUnreadable(file, head);
  return isPlain;
}

function* counted(chunks: Chunks, file: FileReport): Chunks {
  for (const chunk of chunks) {
    file.bytes += chunk.length;
    yield chunk;
  }
}

/** Reads one file into the store, yielding now and then. True if it was plain UTF-8. */
export function* readFile({ path, chunks }: SourceFile, builder: StoreBuilder, depth = 0): Generator<void, boolean> {
  const file = new FileReport(path);
  builder.files.push(file);

  try {
    return yield* readContent(counted(chunks, file), builder, depth);
  } catch (error) {
    if (error instanceof InputError) file.failure = error.message;
    else if (error instanceof Damage) file.failure = t('Reading stopped at a record that is too large.');
    else throw error;

    return false;
  }
}
