/** A saved key belongs to one origin, so that a changed address never gets another's. */
import * as vscode from 'vscode';
import { t } from '../language';
import { pickOne } from './picks';

/** Null for no key, and undefined where the user backed out. */
type Key = string | null | undefined;

export async function askKey(secrets: vscode.SecretStorage, url: string, variable: string): Promise<Key> {
  const { origin } = new URL(url);
  const name = `key ${origin}`;
  const [saved, fromEnvironment] = [await secrets.get(name), process.env[variable]];
  const enter = async (): Promise<Key> => {
    const prompt = t("The key for {origin}. It is saved in VS Code's secret storage.", { origin });
    const key = (await vscode.window.showInputBox({ prompt, password: true, ignoreFocusOut: true }))?.trim();
    if (key) await secrets.store(name, key);
    return key || undefined;
  };
  const forget = async (): Promise<Key> => {
    await secrets.delete(name);
    return askKey(secrets, url, variable);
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
