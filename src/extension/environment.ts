import type * as vscode from 'vscode';
import type { SpareEngine } from './session/spare-engine';

export interface Environment {
  readonly context: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
  readonly spare: SpareEngine;
}
