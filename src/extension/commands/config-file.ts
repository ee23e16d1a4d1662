import * as vscode from 'vscode';
import type { ConfigEntry, Correction } from '../../protocol';
import { MAIN_SET, switchingTo } from '../../protocol/view-state';
import { reportingErrors } from '../dialogs/messages';
import { pickOne, withoutIcons } from '../dialogs/picks';
import { t, words } from '../language';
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
  const { session } = page;
  const change = await (await session.backend()).call('changeFor', correction);
  const uri = await session.changeConfig(correction.set, change);
  // The answering call is the one that gave the first content, so that is where the correction shows.
  if (correction.kind === 'answering-call' && page.view.milestone !== 'first-content')
    page.show(switchingTo('first-content', page.view));
  const offer = async () => {
    const choice = await vscode.window.showInformationMessage(t('Saved in ttft-lens.json.'), t('Undo'), t('Open'));
    if (choice === t('Open')) await vscode.window.showTextDocument(uri);
    else if (choice) await session.changeConfig(correction.set, { add: change.remove, remove: change.add });
  };
  void reportingErrors(page.environment, offer);
}

/** Lists the corrections in force, and takes the chosen one out of ttft-lens.json. */
export async function undoCorrection({ session }: Page): Promise<void> {
  const items = new Map<string, vscode.QuickPickItem & { set: string; entry: ConfigEntry }>();
  for (const set of Object.keys(session.sets)) {
    const file = String(await session.configUri(set));
    for (const { entry, text } of await session.query('corrections', { set }))
      items.set(JSON.stringify([file, entry]), { set, entry, label: `$(discard) ${withoutIcons(words(text))}` });
  }
  if (items.size === 0) throw new Error(t('No correction is in force for these traces.'));
  const picked = await pickOne([...items.values()], t('The correction to undo'));
  if (picked) await session.changeConfig(picked.set, { add: [], remove: [picked.entry] });
}
