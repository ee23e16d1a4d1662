/** The trace files that an assistant names. A model chooses the paths, so they may lead only into the given folders. */
import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { TraceSet } from '../../core/requests/trace-set';
import { isInside, staysInside } from '../input/stays-inside';
import { openSet, type OpenOptions } from '../open-set';
import { Explorer } from '../queries/explorer';

export class ProjectFiles {
  /** Those of the last question. The next is usually about the same files, and then only their new lines are read. */
  private kept = new Map<string, TraceSet>();

  constructor(private readonly roots: readonly string[]) {}

  /** Each list of paths as one set. */
  async open(lists: readonly (readonly string[])[], options: OpenOptions): Promise<Explorer[]> {
    const located = lists.map((paths) => paths.map((path) => this.locate(path)));
    if (!(await staysInside(located.flat(), this.roots, options.signal))) throw this.outside();

    const wanted = new Set(located.map((paths) => paths.join('\n')));
    this.kept = new Map([...this.kept].filter(([key]) => wanted.has(key)));
    const explorers = [];
    for (const paths of located) {
      const key = paths.join('\n');
      const set = await openSet(paths, { ...options, earlier: this.kept.get(key) });
      this.kept.set(key, set);
      explorers.push(new Explorer(set));
    }
    return explorers;
  }

  private locate(path: string): string {
    const folders = this.roots.flatMap((root) => [root, realpathSync(root)]);
    const candidates = this.roots
      .map((root) => resolve(root, path))
      .filter((candidate) => folders.some((folder) => isInside(folder, candidate)));
    if (candidates.length === 0) throw this.outside();
    const found = candidates.find((candidate) => existsSync(candidate));
    if (found) return found;
    throw new Error(`There is no "${path}". Give a path from ${this.roots.join(' or ')}.`);
  }

  private outside(): Error {
    return new Error(
      `Only files under ${this.roots.join(' or ')} can be read, also after links are followed. Copy the traces there, or ask the user to start the server with another --root.`,
    );
  }
}
