import { posix } from 'node:path';
import * as vscode from 'vscode';
import { t } from './language';

export const isUri = (value: unknown): value is vscode.Uri => value instanceof vscode.Uri;

export const distinct = (uris: readonly vscode.Uri[]): vscode.Uri[] => [
  ...new Map(uris.map((uri) => [String(uri), uri])).values(),
];

export const nameOf = (uri: vscode.Uri): string => posix.basename(uri.path);

/** A set goes by the name of its first file or folder. */
export function setName(uris: readonly vscode.Uri[], name = nameOf(uris[0]!)): string {
  return uris.length === 1 ? name : t('{name} and {count} more', { name, count: uris.length - 1 });
}

export const folderOf = (uri: vscode.Uri): vscode.Uri => vscode.Uri.joinPath(uri, '..');

export async function statOf(uri: vscode.Uri): Promise<vscode.FileStat | undefined> {
  try {
    return await vscode.workspace.fs.stat(uri);
  } catch {
    return undefined;
  }
}

export const isFolder = async (uri: vscode.Uri): Promise<boolean> =>
  (((await statOf(uri))?.type ?? 0) & vscode.FileType.Directory) !== 0;

/** A glob that matches only this name. */
export const literalGlob = (name: string): string => name.replace(/[*?[\]{}]/g, '[$&]');
