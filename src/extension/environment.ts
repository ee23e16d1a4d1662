import type * as vscode from 'vscode';
import type { SpareBackend } from './session/spare-backend';

export interface Environment {
  readonly context: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
  readonly spare: SpareBackend;
}
