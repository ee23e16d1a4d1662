import * as vscode from 'vscode';
import type { RowRef } from '../../protocol';
import { asPlainText } from '../dialogs/messages';
import { pickOne, withoutIcons } from '../dialogs/picks';
import { t } from '../language';
import type { Page } from '../pages/page';
import { setting } from '../settings';
import { distinct, literalGlob, statOf } from '../uris';
import { applyMappings, bestMatches, segmentsOf } from './source-paths';

/** A trace's path costs a look-up for each ending, and a name such as index.ts matches many files. */
const MAX_PATH_DEPTH = 40;
const MAX_CANDIDATES = 500;

/** A trace is not trusted to name files: only those in the workspace are opened. */
async function findInWorkspace(segments: readonly string[]): Promise<vscode.Uri[]> {
  const name = segments.at(-1);
  if (name === undefined) return [];
  // Virtual file systems may have no search, so try each ending of the path as well.
  const direct: vscode.Uri[] = [];
  for (const { uri: folder } of vscode.workspace.workspaceFolders ?? []) {
    for (let start = 0; start < segments.length; start++) {
      const uri = vscode.Uri.joinPath(folder, ...segments.slice(start));
      if (((await statOf(uri))?.type ?? 0) & vscode.FileType.File) direct.push(uri);
    }
  }
  const exclude = segments.includes('node_modules') ? null : '**/node_modules/**';
  const found = await vscode.workspace.findFiles(`**/${literalGlob(name)}`, exclude, MAX_CANDIDATES);
  return bestMatches(segments, distinct([...direct, ...found]));
}

async function choose(uris: readonly vscode.Uri[]): Promise<vscode.Uri | undefined> {
  if (uris.length === 1) return uris[0];
  const items = uris.map((uri) => ({ uri, label: withoutIcons(vscode.workspace.asRelativePath(uri)) }));
  return (await pickOne(items, t('Several files match. Which one?')))?.uri;
}

export async function openSource(page: Page, row: RowRef): Promise<void> {
  const location = await (await page.session.backend()).call('codeLocation', row);
  if (!location) return;
  const segments = applyMappings(segmentsOf(location.path), setting('sourcePathMappings')).slice(-MAX_PATH_DEPTH);
  const matches = await findInWorkspace(segments);
  if (matches.length === 0) {
    const message = t(
      'No file in this workspace matches {path}. Open the folder with that code, or set ttftLens.sourcePathMappings.',
      { path: location.path },
    );
    return void vscode.window.showWarningMessage(asPlainText(message));
  }
  const uri = await choose(matches);
  const line = Math.max(0, Math.floor(location.line ?? 1) - 1);
  const selection = new vscode.Range(line, 0, line, 0);
  if (uri) await vscode.window.showTextDocument(uri, { selection, viewColumn: vscode.ViewColumn.Beside });
}
