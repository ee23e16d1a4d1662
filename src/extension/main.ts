/** The extension host's part is thin: editors, commands and dialogs. All reading and analysis is in the backend's process. */
import * as vscode from 'vscode';
import { registerTools } from './assistant/tools';
import { registerCommands } from './commands';
import { Pages } from './pages/pages';
import { SpareBackend } from './session/spare-backend';

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('TTFT Lens', { log: true });
  const spare = new SpareBackend();
  const pages = new Pages({ context, log, spare });
  context.subscriptions.push(log, spare, pages, ...registerCommands(pages), ...registerTools(pages));
}
