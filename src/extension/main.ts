/** The extension host's part is thin: editors, commands and dialogs. All reading and analysis is in the backend's process. */
import * as vscode from 'vscode';
import { registerTools } from './assistant/tools';
import { registerCommands } from './commands';
import { pageActions } from './commands/page-actions';
import { comparisonActions } from './compare/actions';
import { Pages } from './pages/pages';
import { SpareBackend } from './session/spare-backend';

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('TTFT Lens', { log: true });
  const spare = new SpareBackend({ context, log });
  const pages = new Pages({ context, log, spare }, pageActions, comparisonActions);
  context.subscriptions.push(log, spare, pages, ...registerCommands(pages), ...registerTools(pages));
}
