import * as vscode from 'vscode';
import { textOfError } from '../../core/text/message';
import { Cancelled } from '../../protocol/channel';
import type { Environment } from '../environment';
import { words } from '../language';

/** Notifications turn `[text](command:…)` into a link, and a message can hold a file's name or a span's path. */
export const asPlainText = (message: string): string => message.replaceAll('](', ']\u200b(');

/** In the status bar, for a moment. */
export function showDone(message: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${message}`, 5000);
}

/** Runs what the user asked for, and tells them if it fails. */
export async function reportingErrors({ log }: Environment, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof Cancelled) return;
    log.error(error instanceof Error ? error : String(error));
    void vscode.window.showErrorMessage(asPlainText(words(textOfError(error))));
  }
}
