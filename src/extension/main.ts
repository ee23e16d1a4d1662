/** The extension host's part is thin: editors, commands and dialogs. All reading and analysis is in the engine's process. */
import * as vscode from 'vscode';
import { setTranslator } from '../core/text/translate';
import { registerTools } from './assistant/tools';
import { registerCommands } from './commands';
import { Pages } from './pages/pages';
import { SpareEngine } from './session/spare-engine';

export function activate(context: vscode.ExtensionContext): void {
  setTranslator((template, args) => vscode.l10n.t(template, args));
  const log = vscode.window.createOutputChannel('TTFT Lens', { log: true });
  const spare = new SpareEngine();
  const pages = new Pages({ context, log, spare });
  context.subscriptions.push(log, spare, pages, ...registerCommands(pages), ...registerTools(pages));
}
