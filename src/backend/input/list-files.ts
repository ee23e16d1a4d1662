import { readdir, realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { SKIPPED_NAMES } from '../../core/formats/skipped-names';
import { message, type Text } from '../../core/text/message';
import { describeFileError, DiskFile } from './disk-file';

/** A path that leads to no file, and why. */
export interface UnreadablePath {
  readonly path: string;
  readonly reason: Text;
}

/** The files at and below the paths, each once: in the order given, and within a folder by name. */
export async function listFiles(
  paths: readonly string[],
  signal?: AbortSignal,
): Promise<(DiskFile | UnreadablePath)[]> {
  const found: (DiskFile | UnreadablePath)[] = [];
  const seen = new Set<string>();

  async function visit(path: string, name?: string): Promise<string[]> {
    const stats = await stat(path);
    const isInFolder = name !== undefined;
    if (isInFolder && (stats.isDirectory() ? name.startsWith('.') : !stats.isFile())) return [];
    // Links may lead to one file twice, or in a circle. A pipe has no real path.
    const location = stats.isFile() || stats.isDirectory() ? await realpath(path) : resolve(path);
    if (seen.has(location)) return [];
    seen.add(location);
    if (stats.isDirectory()) return (await readdir(path)).filter((entry) => !SKIPPED_NAMES.has(entry)).sort();
    found.push(new DiskFile(path, location, stats.size));
    return [];
  }

  for (const root of paths) {
    const seenBefore = seen.size;
    const pending: { path: string; name?: string }[] = [{ path: root }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      signal?.throwIfAborted();
      const { path } = next;
      try {
        for (const name of (await visit(path, next.name)).reverse()) pending.push({ path: join(path, name), name });
      } catch (error) {
        found.push({ path, reason: describeFileError(error) });
      }
    }
    if (found.length === 0 && seen.size > seenBefore) {
      found.push({ path: root, reason: message('The folder has no files to read.') });
    }
  }
  return found;
}
