import { posix } from 'node:path';
import * as vscode from 'vscode';

export const nameOf = (uri: vscode.Uri): string => posix.basename(uri.path);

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
