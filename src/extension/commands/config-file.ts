import * as vscode from 'vscode';
import type { Correction } from '../../protocol';
import { MAIN_SET } from '../../protocol/view-state';
import { t } from '../language';
import type { Page } from '../pages/page';
import { statOf } from '../uris';

const STARTER = `${JSON.stringify({ version: 1, preset: 'chat', budgets: [] }, null, 2)}\n`;

/** Opens the set's ttft-lens.json, making one where there is none. */
export async function editSettings(page: Page): Promise<void> {
  const uri = await page.session.configUri(MAIN_SET);
  if (!(await statOf(uri))) await vscode.workspace.fs.writeFile(uri, Buffer.from(STARTER));
  await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside });
}

export async function saveCorrection(page: Page, correction: Correction): Promise<void> {
  const uri = await page.session.correct(correction);
  const message = t('Saved in ttft-lens.json. Remove it there to undo it.');
  void vscode.window
    .showInformationMessage(message, t('Open'))
    .then((open) => void (open && vscode.window.showTextDocument(uri)));
}
