/** A file of OTLP JSON lines that grows a line at a time. What has been appended survives the death of the process. */
import { closeSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from 'node:fs';
import { InputError } from '../core/formats/input-error';
import { message } from '../core/text/message';
import { STANDARD_STREAM } from './input/disk-file';

/** Traces can hold prompts and keys. */
const OWNER_ONLY = 0o600;
const OTLP_LINE = /^\{\s*"resource(Spans|Logs|Metrics)"[^\n]/;

function cannotWrite(path: string, error: unknown): InputError {
  const { code, message: detail } = error as NodeJS.ErrnoException;
  if (code === 'EEXIST') return new InputError(message('{path} exists already, and was left as it is.', { path }));
  return new InputError(message('Cannot write {path}: {cause}', { path, cause: code ?? detail }));
}

export class LineFile {
  private readonly descriptor: number | undefined;

  /** Unless it may `append`, the file must be new. The path `-` is standard output. */
  constructor(
    readonly path: string,
    { append }: { append: boolean },
  ) {
    if (path === STANDARD_STREAM) return;
    try {
      this.descriptor = openSync(path, append ? 'a+' : 'ax+', OWNER_ONLY);
    } catch (error) {
      throw cannotWrite(path, error);
    }
    const { size } = fstatSync(this.descriptor);
    if (size === 0) return;
    if (!OTLP_LINE.test(this.textAt(0, 64))) {
      this.close();
      throw new InputError(
        message('{path} holds something other than OTLP JSON lines, and was left as it is.', { path }),
      );
    }
    // A line that a kill cut short must not take the next one with it.
    if (this.textAt(size - 1, 1) !== '\n') this.append('');
  }

  append(line: string): void {
    if (this.descriptor === undefined) return void process.stdout.write(`${line}\n`);
    const stats = fstatSync(this.descriptor);
    if (stats.isFile() && stats.nlink === 0)
      throw new InputError(message('{path} has been deleted.', { path: this.path }));
    try {
      writeFileSync(this.descriptor, `${line}\n`);
    } catch (error) {
      this.cutTo(stats.size);
      throw cannotWrite(this.path, error);
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
  }

  /** A full disk leaves half a line. */
  private cutTo(size: number): void {
    try {
      ftruncateSync(this.descriptor!, size);
    } catch {
      // The reader skips a damaged line, and says so.
    }
  }

  private textAt(position: number, length: number): string {
    const bytes = Buffer.alloc(length);
    return bytes.toString('latin1', 0, readSync(this.descriptor!, bytes, 0, length, position));
  }
}
