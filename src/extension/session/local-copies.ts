import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { t } from '../language';
import { setting } from '../settings';
import { folderOf, nameOf, statOf } from '../uris';

export const CONFIG_NAME = 'ttft-lens.json';

/** The backend reads from disk, so files of a virtual file system are copied to a private folder while they are open. */
export class LocalCopies implements vscode.Disposable {
  readonly aliases: [copy: string, original: string][] = [];
  private root: Promise<string> | undefined;
  private bytes = 0;

  /** A folder that only this user can read, and that goes when this is disposed. */
  folder(): Promise<string> {
    return (this.root ??= mkdtemp(join(tmpdir(), 'ttft-lens-')));
  }

  async pathOf(uri: vscode.Uri): Promise<string> {
    if (uri.scheme === 'file') return uri.fsPath;
    const folder = join(await this.folder(), String(this.aliases.length));
    const path = join(folder, nameOf(uri) || 'root');
    this.aliases.push([path, uri.toString(true)]);
    await mkdir(folder);
    await this.copy(uri, path);
    const config = await virtualConfigUri(uri);
    // Where there is none, an empty one keeps the backend from finding a stranger's above the temporary folder.
    if (await statOf(config)) await this.copy(config, join(folder, CONFIG_NAME));
    else await writeFile(join(folder, CONFIG_NAME), '{ "version": 1 }');
    return path;
  }

  dispose(): void {
    this.root?.then((root) => rm(root, { recursive: true, force: true })).catch(() => {});
  }

  private async copy(source: vscode.Uri, target: string): Promise<void> {
    const queue: [vscode.Uri, string][] = [[source, target]];
    for (const [uri, path] of queue) {
      const { type, size } = await vscode.workspace.fs.stat(uri);
      if (type & vscode.FileType.Directory) {
        await mkdir(path);
        for (const [name, kind] of await vscode.workspace.fs.readDirectory(uri)) {
          const skipped = name.startsWith('.') || kind & vscode.FileType.SymbolicLink;
          if (!skipped) queue.push([vscode.Uri.joinPath(uri, name), join(path, basename(name))]);
        }
      } else {
        this.count(uri, size);
        await writeFile(path, await vscode.workspace.fs.readFile(uri));
      }
    }
  }

  private count(uri: vscode.Uri, bytes: number): void {
    const limit = setting('maxVirtualFileSizeMB');
    this.bytes += bytes;
    if (this.bytes <= limit * 2 ** 20) return;
    throw new Error(
      t(
        '{name} is on a virtual file system, where files are read whole, and brings them above {limit} MB. Save it to disk, or raise the setting ttftLens.maxVirtualFileSizeMB.',
        { name: nameOf(uri), limit },
      ),
    );
  }
}

/** Where a virtual file's ttft-lens.json is, or will be: in or beside it, else at the top of its workspace folder. */
export async function virtualConfigUri(uri: vscode.Uri): Promise<vscode.Uri> {
  const fallback = vscode.workspace.getWorkspaceFolder(uri)?.uri ?? folderOf(uri);
  for (const folder of [uri, folderOf(uri)]) {
    const candidate = vscode.Uri.joinPath(folder, CONFIG_NAME);
    if (await statOf(candidate)) return candidate;
  }
  return vscode.Uri.joinPath(fallback, CONFIG_NAME);
}
