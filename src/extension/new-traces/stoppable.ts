import * as vscode from 'vscode';
import { Cancelled, type CallOptions } from '../../protocol/channel';
import type { Environment } from '../environment';
import { words } from '../language';
import { BackendProcess } from '../session/backend-process';

interface Stoppable<Result> {
  readonly title: string;
  /** Asks the work to end. Killing its process would leave half a file. */
  readonly stop: 'stopMeasuring' | 'stopPulling';
  work(backend: BackendProcess, options: CallOptions): Promise<Result>;
}

/** Runs work in a backend of its own, under a notification with its progress and a Cancel button. */
export async function runStoppable<Result>(
  environment: Environment,
  { title, stop, work }: Stoppable<Result>,
): Promise<Result> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, async (progress, cancellation) => {
    const backend = new BackendProcess(environment);
    let shown = 0;
    const onProgress: CallOptions['onProgress'] = ({ share, text }) => {
      progress.report({ increment: 100 * (share! - shown), message: text && words(text) });
      shown = share!;
    };
    cancellation.onCancellationRequested(() => backend.call(stop, null).catch(() => {}));
    try {
      return await work(backend, { onProgress });
    } catch (error) {
      throw cancellation.isCancellationRequested ? new Cancelled() : error;
    } finally {
      backend.dispose();
    }
  });
}
