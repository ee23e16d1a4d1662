/** Small files that people write by hand. */
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { findUtf16 } from '../core/formats/bytes/encoding';
import { InputError } from '../core/formats/input-error';
import { message } from '../core/text/message';
import { STANDARD_STREAM } from './input/disk-file';

/** UTF-8, or the UTF-16 that a redirect in Windows PowerShell writes. Anything else is refused, and not garbled. */
export async function readTextFile(path: string): Promise<string> {
  const bytes = await (path === STANDARD_STREAM ? buffer(process.stdin) : readFile(path)).catch(
    (error: NodeJS.ErrnoException) => {
      throw new InputError(message('{path} cannot be read ({cause}).', { path, cause: error.code ?? error.message }));
    },
  );
  try {
    const text = new TextDecoder(findUtf16(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text;
  } catch {
    // It gets the same message as binary data.
  }
  throw new InputError(message('{path} is not text in UTF-8 or UTF-16. Save it as UTF-8.', { path }));
}
