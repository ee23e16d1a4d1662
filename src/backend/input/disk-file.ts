import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { aboutFile, InputError } from '../../core/formats/input-error';
import { byteSource, hashOf } from '../../core/store/utf8';
import { message, type Text } from '../../core/text/message';

const CHUNK_BYTES = 1 << 18;
/** One for all files, since readers copy a chunk as they get it. */
const chunkBuffer = new Uint8Array(CHUNK_BYTES);
/** In place of a path: standard input, or standard output. */
export const STANDARD_STREAM = '-';
const STANDARD_INPUT = 0;
/** How much of each end is compared to tell a file that has grown from one that was rewritten. */
const END_BYTES = 1 << 16;

export function describeFileError(error: unknown): Text {
  const { code = '' } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return message('There is no such file or folder.');
  if (code === 'EACCES' || code === 'EPERM') return message('There is no permission to read it.');
  return message('It cannot be read ({code}).', { code });
}

/** What was read of a file, to tell later whether it is still there. */
interface Version {
  readonly inode: number;
  readonly bytes: number;
  readonly changedMs: number;
  /** A hash of its first and last bytes. */
  readonly ends: string;
}

const endBuffer = byteSource(new Uint8Array(END_BYTES));

function hashEnds(descriptor: number, bytes: number): string {
  const length = Math.min(bytes, END_BYTES);
  const hashAt = (offset: number) =>
    hashOf(
      endBuffer.view,
      0,
      attempt(() => readSync(descriptor, endBuffer.bytes, 0, length, offset)),
    );
  return bytes > length ? `${hashAt(0)} ${hashAt(bytes - length)}` : String(hashAt(0));
}

/** A file that is only ever opened for reading. */
export class DiskFile {
  /** Unknown for a pipe. */
  private version: Version | undefined;
  private descriptor: number | undefined;
  private offset = 0;

  /** `location` is absolute, so it outlasts a change of the working directory. */
  constructor(
    readonly path: string,
    readonly location: string,
    readonly bytes: number,
  ) {}

  /** Reads synchronously, into one buffer: the reader pauses between records instead. Call `close` afterwards. */
  *chunks(from = 0, onChunk?: (bytes: number) => void): Generator<Uint8Array> {
    this.close();
    const descriptor = (this.descriptor = this.open());
    this.offset = from;
    for (;;) {
      // A pipe has no positions.
      const length = attempt(() => readSync(descriptor, chunkBuffer, 0, CHUNK_BYTES, from === 0 ? null : this.offset));
      if (length === 0) return this.close();
      this.offset += length;
      onChunk?.(length);
      yield chunkBuffer.subarray(0, length);
    }
  }

  /** How the file on disk compares with what was read. Throws an `InputError` if it cannot be opened. */
  change(): 'none' | 'grown' | 'other' {
    const { version } = this;
    if (!version) return 'other';
    const descriptor = this.open();
    try {
      const { ino, size, mtimeMs } = fstatSync(descriptor);
      if (ino !== version.inode || hashEnds(descriptor, version.bytes) !== version.ends) return 'other';
      if (size > version.bytes) return 'grown';
      return mtimeMs === version.changedMs ? 'none' : 'other';
    } finally {
      closeSync(descriptor);
    }
  }

  /** The same file for another reader. Throws unless what was read of it is still there. */
  again(): DiskFile {
    try {
      if (!this.version) throw new InputError(message('It is a pipe, which cannot be read twice.'));
      if (this.change() === 'other') throw new InputError(fileChanged());
      return new DiskFile(this.path, this.location, this.bytes);
    } catch (error) {
      throw error instanceof InputError ? new InputError(aboutFile(this.path, error.text)) : error;
    }
  }

  close(): void {
    const { descriptor, offset: bytes } = this;
    if (descriptor === undefined) return;
    this.descriptor = undefined;
    if (this.location === STANDARD_STREAM) return;
    try {
      const stats = fstatSync(descriptor);
      if (stats.isFile())
        this.version = { inode: stats.ino, bytes, changedMs: stats.mtimeMs, ends: hashEnds(descriptor, bytes) };
    } finally {
      closeSync(descriptor);
    }
  }

  private open(): number {
    return this.location === STANDARD_STREAM ? STANDARD_INPUT : attempt(() => openSync(this.location, 'r'));
  }
}

export const fileChanged = (): Text =>
  message('The file has changed since it was opened. Open it again to see this value.');

function attempt<Result>(access: () => Result): Result {
  try {
    return access();
  } catch (error) {
    throw new InputError(describeFileError(error));
  }
}
