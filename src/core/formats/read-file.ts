/** Takes off one layer after another, each recognised by its first bytes, until records appear. */
import type { StoreBuilder } from '../store/builder';
import { FileReport } from '../store/file-report';
import { t } from '../text/translate';
import { findCompression } from './bytes/compression';
import { findUtf16, toUtf8 } from './bytes/encoding';
import { ByteWindow, type Chunks } from './bytes/window';
import { InputError } from './input-error';
import { readText } from './json/text-reader';
import { LIMITS } from './limits';
import { describeUnreadable } from './refusal';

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

/** True if the content was plain UTF-8, so that offsets in the text are offsets in the stream. */
function* readContent(chunks: Chunks, builder: StoreBuilder, depth: number): Generator<void, boolean> {
  if (depth > LIMITS.packingDepth) throw new InputError(t('The file has too many archives inside one another.'));
  const { file } = builder;
  const window = new ByteWindow(chunks);
  const head = window.look(HEAD_BYTES).slice();
  const onDamage = (offset: number) => file.problems.note('damagedArchive', { line: 0, offset });
  const unpack = findCompression(head);
  const utf16 = findUtf16(head);
  let isPlain = false;
  if (unpack) yield* readContent(limited(unpack(window, onDamage)), builder, depth + 1);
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
    if (!(error instanceof InputError)) throw error;
    file.failure = error.message;
    return false;
  }
}
