import * as vscode from 'vscode';
import { Cancelled, type CallOptions } from '../../protocol/channel';
import type { Environment } from '../environment';
import { EngineProcess } from '../session/engine-process';

interface Stoppable<Result> {
  readonly title: string;
  /** Asks the work to end. Killing its process would leave half a file. */
  readonly stop: 'stopMeasuring' | 'stopPulling';
  work(engine: EngineProcess, options: CallOptions): Promise<Result>;
}

/** Runs work in an engine of its own, under a notification with its progress and a Cancel button. */
export async function runStoppable<Result>(
  environment: Environment,
  { title, stop, work }: Stoppable<Result>,
): Promise<Result> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, async (progress, cancellation) => {
    const engine = new EngineProcess(environment);
    let shown = 0;
    const onProgress: CallOptions['onProgress'] = ({ share }) => {
      progress.report({ increment: 100 * (share! - shown) });
      shown = share!;
    };
    cancellation.onCancellationRequested(() => engine.call(stop, null).catch(() => {}));
    try {
      return await work(engine, { onProgress });
    } catch (error) {
      throw cancellation.isCancellationRequested ? new Cancelled() : error;
    } finally {
      engine.dispose();
    }
  });
}
