import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { InputError } from '../../core/formats/input-error';
import { t } from '../../core/text/translate';

const CHUNK_BYTES = 1 << 18;

export function describeFileError(error: unknown): string {
  const { code = '' } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return t('There is no such file or folder.');
  if (code === 'EACCES' || code === 'EPERM') return t('There is no permission to read it.');
  return t('It cannot be read ({code}).', { code });
}

/** A file that is only ever opened for reading. */
export class DiskFile {
  /** Its identity, size and time of change when it was first opened. */
  private version: string | undefined;
  private descriptor: number | undefined;

  /** `location` is absolute, so it outlasts a change of the working directory. */
  constructor(
    readonly path: string,
    private readonly location: string,
    readonly bytes: number,
  ) {}

  /** Reads synchronously, into one buffer: the reader pauses between records instead. Call `close` afterwards. */
  *chunks(from = 0, onChunk?: (bytes: number) => void): Generator<Uint8Array> {
    const descriptor = this.open();
    const buffer = new Uint8Array(CHUNK_BYTES);
    for (let offset = from; ;) {
      // A pipe has no positions.
      const length = attempt(() => readSync(descriptor, buffer, 0, buffer.length, from === 0 ? null : offset));
      if (length === 0) return this.close();
      offset += length;
      onChunk?.(length);
      yield buffer.subarray(0, length);
    }
  }

  /** The same file for another reader. Throws unless it can be read again and is as it was. */
  again(): DiskFile {
    const copy = new DiskFile(this.path, this.location, this.bytes);
    copy.version = this.version;
    try {
      if (this.version === undefined) throw new InputError(t('It is a pipe, which cannot be read twice.'));
      copy.open();
      return copy;
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${this.path}: ${error.message}`) : error;
    } finally {
      copy.close();
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private open(): number {
    this.close();
    const descriptor = (this.descriptor = attempt(() => openSync(this.location, 'r')));
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return descriptor;
    const version = `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    if (version !== (this.version ??= version)) throw new InputError(fileChanged());
    return descriptor;
  }
}

export const fileChanged = (): string =>
  t('The file has changed since it was opened. Open it again to see this value.');

function attempt<Result>(access: () => Result): Result {
  try {
    return access();
  } catch (error) {
    throw new InputError(describeFileError(error));
  }
}
