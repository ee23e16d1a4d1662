import * as vscode from 'vscode';
import { folderOf, isFolder, literalGlob, nameOf } from '../uris';
import { CONFIG_NAME } from './local-copies';

/** Calls back when one of these files or folders, or a ttft-lens.json that may apply to them, changes. */
export async function watchFiles(uris: readonly vscode.Uri[], onChange: () => void): Promise<vscode.Disposable> {
  const patterns: vscode.GlobPattern[] = [`**/${CONFIG_NAME}`];
  for (const uri of uris) {
    const folder = await isFolder(uri);
    patterns.push(
      folder
        ? new vscode.RelativePattern(uri, '**')
        : new vscode.RelativePattern(folderOf(uri), literalGlob(nameOf(uri))),
      new vscode.RelativePattern(folderOf(uri), CONFIG_NAME),
    );
  }
  const watchers = patterns.map((pattern) => {
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    watcher.onDidChange(onChange);
    watcher.onDidCreate(onChange);
    watcher.onDidDelete(onChange);
    return watcher;
  });
  return vscode.Disposable.from(...watchers);
}
