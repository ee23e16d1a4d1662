/** A saved key belongs to one origin, so that a changed address never gets another's. */
import * as vscode from 'vscode';
import { KEY_VARIABLES } from '../../core/measure/apis';
import type { Arm } from '../../core/measure/plan';
import { t } from '../../core/text/translate';
import { pickOne } from '../environment';

/** Null for no key, and undefined where the user backed out. */
type Key = string | null | undefined;

export async function askKey(secrets: vscode.SecretStorage, arm: Arm): Promise<Key> {
  const { origin } = new URL(arm.url);
  const [name, variable] = [`key ${origin}`, KEY_VARIABLES[arm.api]];
  const [saved, fromEnvironment] = [await secrets.get(name), process.env[variable]];
  const enter = async (): Promise<Key> => {
    const prompt = t("The key for {origin}. It is saved in VS Code's secret storage.", { origin });
    const key = (await vscode.window.showInputBox({ prompt, password: true, ignoreFocusOut: true }))?.trim();
    if (key) await secrets.store(name, key);
    return key || undefined;
  };
  const forget = async (): Promise<Key> => {
    await secrets.delete(name);
    return askKey(secrets, arm);
  };
  const choices: (vscode.QuickPickItem & { take(): Key | Promise<Key> })[] = [
    ...(saved ? [{ label: t('Use the saved key'), take: () => saved }] : []),
    ...(fromEnvironment ? [{ label: t('Use the key in {variable}', { variable }), take: () => fromEnvironment }] : []),
    { label: t('Send no key'), take: () => null },
    { label: t('Enter a key…'), take: enter },
    ...(saved ? [{ label: t('Forget the saved key'), take: forget }] : []),
  ];
  return (await pickOne(choices, t('The key for {origin}', { origin })))?.take();
}
