/** A model chooses these paths, so they may lead only into the workspace. Errors tell it what to try instead. */
import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import type { Environment } from '../environment';
import { BackendProcess } from '../session/backend-process';
import { statOf } from '../uris';

const outside = () =>
  new Error(
    'Only files inside the workspace can be read. Ask the user to open other traces with TTFT Lens, then call again without paths.',
  );

async function locate(path: string, folders: readonly vscode.Uri[]): Promise<vscode.Uri> {
  const candidates = isAbsolute(path)
    ? [vscode.Uri.joinPath(vscode.Uri.file(path), '.')]
    : folders.map((folder) => vscode.Uri.joinPath(folder, path.replaceAll('\\', '/')));
  const inside = candidates.filter((uri) => vscode.workspace.getWorkspaceFolder(uri));
  if (inside.length === 0) throw outside();
  for (const uri of inside) if (await statOf(uri)) return uri;
  throw new Error(`There is no "${path}" in the workspace. Give a path from the top of a workspace folder.`);
}

export async function workspaceUris(environment: Environment, paths: readonly string[]): Promise<vscode.Uri[]> {
  const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri) ?? [];
  const uris = await Promise.all(paths.map((path) => locate(path, folders)));
  const onDisk = (all: readonly vscode.Uri[]) =>
    all.filter(({ scheme }) => scheme === 'file').map(({ fsPath }) => fsPath);
  const backend = new BackendProcess(environment);
  try {
    if (!(await backend.call('staysInside', { paths: onDisk(uris), folders: onDisk(folders) }))) throw outside();
  } finally {
    backend.dispose();
  }
  return uris;
}
