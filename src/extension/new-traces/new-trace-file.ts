import * as vscode from 'vscode';
import type { Environment } from '../environment';

/** A name that no earlier run has, in the workspace or, where that is not on a disk, in the extension's storage. */
export async function newTraceFile({ context }: Environment, stem: string, ending = 'otlp.jsonl'): Promise<vscode.Uri> {
  const inWorkspace = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === 'file')?.uri;
  const folder = inWorkspace ?? vscode.Uri.file(context.globalStorageUri.fsPath);
  if (!inWorkspace) await vscode.workspace.fs.createDirectory(folder);
  const time = new Date().toISOString().slice(0, 19).replace(/[T:]/g, '-');
  return vscode.Uri.joinPath(folder, `${stem}-${time}.${ending}`);
}
