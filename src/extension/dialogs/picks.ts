import * as vscode from 'vscode';

/** Quick picks turn `$(name)` into an icon. */
export const withoutIcons = (label: string): string => label.replaceAll('$(', '$\u200b(');

type Items<Item> = readonly Item[] | Thenable<readonly Item[]>;

// When the palette closes, a webview takes the focus back a moment later, which would close an ordinary quick pick.
export const pickOne = <Item extends vscode.QuickPickItem>(items: Items<Item>, placeHolder: string) =>
  vscode.window.showQuickPick(items, { placeHolder, matchOnDetail: true, ignoreFocusOut: true });

export const pickMany = <Item extends vscode.QuickPickItem>(items: Items<Item>, placeHolder: string) =>
  vscode.window.showQuickPick(items, { placeHolder, canPickMany: true, ignoreFocusOut: true });
