import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SKIPPED_NAMES } from '../../core/formats/skipped-names';
import { message, type Text } from '../../core/text/message';
import { describeFileError, DiskFile, STANDARD_STREAM } from './disk-file';
import { runYielding } from './run-yielding';

/** A path that leads to no file, and why. */
export interface UnreadablePath {
  readonly path: string;
  readonly reason: Text;
}

interface Pending {
  readonly path: string;
  /** Absent for a path that was given, and not found in a folder. */
  readonly name?: string;
  /** Its real path, where that is known without asking. */
  readonly location?: string;
}

/** Notes and reports, and what a write that is unfinished or was killed leaves. */
const NO_INPUT_ENDING = /\.(md|partial)$/i;

function realPathIfAny(path: string | undefined): string | undefined {
  try {
    return path && realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Synchronous calls, since handing each to another thread costs several times what it does. */
function* list(paths: readonly string[], leftOut: string | undefined): Generator<void, (DiskFile | UnreadablePath)[]> {
  const found: (DiskFile | UnreadablePath)[] = [];
  const seen = new Set<string>();
  let metLeftOut = false;

  function visit({ path, name, location: known }: Pending): Pending[] {
    if (path === STANDARD_STREAM) {
      found.push(new DiskFile('standard input', STANDARD_STREAM, 0));
      return [];
    }
    const stats = statSync(path);
    const isInFolder = name !== undefined;
    if (isInFolder && (stats.isDirectory() ? name.startsWith('.') : !stats.isFile() || NO_INPUT_ENDING.test(name)))
      return [];
    // Links may lead to one file twice, or in a circle. A pipe has no real path.
    const location = known ?? (stats.isFile() || stats.isDirectory() ? realpathSync.native(path) : resolve(path));
    if (seen.has(location)) return [];
    if (isInFolder && location === leftOut) {
      metLeftOut = true;
      return [];
    }
    seen.add(location);
    if (!stats.isDirectory()) {
      found.push(new DiskFile(path, location, stats.size));
      return [];
    }
    return readdirSync(path, { withFileTypes: true })
      .filter((entry) => !SKIPPED_NAMES.has(entry.name))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map((entry) => ({
        path: join(path, entry.name),
        name: entry.name,
        location: entry.isFile() ? join(location, entry.name) : undefined,
      }));
  }

  for (const root of paths) {
    const seenBefore = seen.size;
    const pending: Pending[] = [{ path: root }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      try {
        for (const below of visit(next).reverse()) pending.push(below);
      } catch (error) {
        found.push({ path: next.path, reason: describeFileError(error) });
      }
      yield;
    }
    if (found.length === 0 && seen.size > seenBefore) {
      const reason = metLeftOut
        ? message('Its only file is the one that the report would be written to. Choose another for the report.')
        : message('The folder has no files to read.');
      found.push({ path: root, reason });
    }
  }
  return found;
}

/** The files at and below the paths, each once: in the order given, and within a folder by name. */
export const listFiles = (
  paths: readonly string[],
  signal?: AbortSignal,
  leftOut?: string,
): Promise<(DiskFile | UnreadablePath)[]> => runYielding(list(paths, realPathIfAny(leftOut)), { signal });
