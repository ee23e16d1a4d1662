import { realpath } from 'node:fs/promises';
import { isAbsolute, relative, sep } from 'node:path';
import { listFiles } from './list-files';

/** By their names alone. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Whether every file at and below the paths really lies in one of the folders, links followed. Nothing is read. */
export async function staysInside(
  paths: readonly string[],
  folders: readonly string[],
  signal?: AbortSignal,
): Promise<boolean> {
  const roots = await Promise.all(folders.map((folder) => realpath(folder)));
  // What does not exist leads nowhere, and reading it will say so.
  const allInside = async (all: readonly string[]) =>
    (await Promise.all(all.map((path) => realpath(path).catch(() => undefined)))).every(
      (place) => place === undefined || roots.some((root) => isInside(root, place)),
    );
  return (await allInside(paths)) && allInside((await listFiles(paths, signal)).map(({ path }) => path));
}
