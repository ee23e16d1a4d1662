import type * as vscode from 'vscode';
import { setting } from '../settings';
import { BackendProcess, type ExtensionHost } from './backend-process';

/** Long enough for the page that was just opened to be drawn. */
const START_DELAY_MS = 1000;
const KEPT_FOR_MS = 5 * 60_000;

/** One file is often followed by another. For a while an empty backend waits, so that the next is read at once. */
export class SpareBackend implements vscode.Disposable {
  private waiting: BackendProcess | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly host: ExtensionHost) {}

  prepare(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.waiting ??= new BackendProcess(this.host, () => (this.waiting = undefined));
      this.timer = setTimeout(() => this.dispose(), KEPT_FOR_MS);
    }, START_DELAY_MS);
  }

  /** The one that waits, or a new one. */
  take(onDeath: BackendProcess['onDeath']): BackendProcess {
    const fitting = this.waiting?.memoryMB === setting('engineMemoryMB') ? this.waiting : undefined;
    if (fitting) this.waiting = undefined;
    this.dispose();
    return Object.assign(fitting ?? new BackendProcess(this.host), { onDeath });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.waiting?.dispose();
    this.waiting = undefined;
  }
}
