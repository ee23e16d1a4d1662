/** Writing over a file so that nothing is lost: not traces, and not the old content if the write fails. */
import { randomBytes } from 'node:crypto';
import { access, chmod, constants, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { holdsTraces } from '../core/formats';
import { message, UserError } from '../core/text/message';
import { DiskFile } from './input/disk-file';
import { runYielding } from './input/run-yielding';

/** Unlike any that an earlier, killed run has left. Listing a folder passes it over. */
export const pathBeside = (path: string): string => `${path}.${randomBytes(4).toString('hex')}.partial`;

/** Writes beside the file, and renames. A link still leads to it afterwards, and it keeps its permissions. */
export async function replaceFile(path: string, content: string | Uint8Array | Iterable<string>): Promise<void> {
  const old = await stat(path).catch(() => undefined);
  // A device or a pipe can only be written to.
  if (old && !old.isFile()) return writeFile(path, content);
  if (old) await access(path, constants.W_OK);
  const target = old ? await realpath(path) : path;
  const beside = pathBeside(target);
  try {
    await writeFile(beside, content, { flag: 'wx', mode: old?.mode });
    if (old) await chmod(beside, old.mode);
    await rename(beside, target);
  } finally {
    await rm(beside, { force: true });
  }
}

/** By content, so that it also holds for a hard link, an archive under any name, and traces that are no input today. */
export async function refuseTraces(path: string): Promise<void> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) return;
  const file = new DiskFile(path, path, stats.size);
  if (!(await runYielding(holdsTraces({ path, chunks: file.chunks() }), {}).finally(() => file.close()))) return;
  throw new UserError(
    message('{path} holds traces or other data, and was left as it is. Choose another name.', { path }),
  );
}

export async function writeReportFile(path: string, report: string | Iterable<string>): Promise<void> {
  await refuseTraces(path);
  await replaceFile(path, report);
}
