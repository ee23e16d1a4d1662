import * as vscode from 'vscode';
import type { Thresholds } from '../core/compare/types';
import { Cancelled, messageOf } from '../protocol/channel';
import type { SpareEngine } from './spare-engine';

export interface Environment {
  readonly context: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
  readonly spare: SpareEngine;
}

interface Settings {
  reloadOnChange: boolean;
  sourcePathMappings: Record<string, string>;
  engineMemoryMB: number;
  maxVirtualFileSizeMB: number;
  'capture.port': number;
  'capture.allowedOrigins': string[];
  'compare.minChangeMs': number | null;
  'compare.minChangePercent': number | null;
}

/** The manifest gives each a default. */
export const setting = <K extends keyof Settings>(key: K): Settings[K] =>
  vscode.workspace.getConfiguration('ttftLens').get<Settings[K]>(key)!;

/** Those that are set. The others come from ttft-lens.json. */
export function thresholdSettings(): Partial<Thresholds> {
  const all = { minChangeMs: setting('compare.minChangeMs'), minChangePercent: setting('compare.minChangePercent') };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => typeof value === 'number' && value >= 0));
}

/** Notifications turn `[text](command:…)` into a link, and a message can hold a file's name or a span's path. */
export const asPlainText = (message: string): string => message.replaceAll('](', ']\u200b(');

/** Quick picks turn `$(name)` into an icon. */
export const withoutIcons = (label: string): string => label.replaceAll('$(', '$\u200b(');

type Items<Item> = readonly Item[] | Thenable<readonly Item[]>;

// When the palette closes, a webview takes the focus back a moment later, which would close an ordinary quick pick.
export const pickOne = <Item extends vscode.QuickPickItem>(items: Items<Item>, placeHolder: string) =>
  vscode.window.showQuickPick(items, { placeHolder, matchOnDetail: true, ignoreFocusOut: true });

export const pickMany = <Item extends vscode.QuickPickItem>(items: Items<Item>, placeHolder: string) =>
  vscode.window.showQuickPick(items, { placeHolder, canPickMany: true, ignoreFocusOut: true });

/** Runs what the user asked for, and tells them if it fails. */
export async function reportingErrors({ log }: Environment, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof Cancelled) return;
    log.error(error instanceof Error ? error : String(error));
    void vscode.window.showErrorMessage(asPlainText(messageOf(error)));
  }
}
