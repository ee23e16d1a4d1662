/** "Start Capture": a receiver in a backend process, and the status-bar item that stops it. */
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { formatCount } from '../../core/text/numbers';
import { asPlainText, reportingErrors, showDone } from '../dialogs/messages';
import { t, words } from '../language';
import type { Pages } from '../pages/pages';
import { BackendProcess } from '../session/backend-process';
import { setting } from '../settings';
import { nameOf, statOf } from '../uris';
import { newTraceFile } from './new-trace-file';

const POLL_MS = 500;
/** The file of the capture that is running. It is still there after a reload of the window, which ends the capture. */
const RUNNING_FILE = 'capture.runningFile';

export class LiveCapture implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('ttftLens.capture', vscode.StatusBarAlignment.Left);
  private running: { readonly backend: BackendProcess; readonly uri: vscode.Uri } | undefined;

  constructor(private readonly pages: Pages) {
    this.item.name = t('TTFT Lens capture');
    this.item.command = 'ttftLens.stopCapture';
    void reportingErrors(pages.environment, () => this.offerToResume());
  }

  /** Asks for the file, unless one is given. */
  async start(given: unknown): Promise<void> {
    if (this.running) {
      const message = t('A capture into {name} is running already.', { name: nameOf(this.running.uri) });
      return void vscode.window.showInformationMessage(asPlainText(message));
    }
    const uri = given instanceof vscode.Uri ? given : await this.askForFile();
    if (!uri || this.running) return;
    if (uri.scheme !== 'file') throw new Error(t('A capture needs a file on a disk.'));

    const { environment } = this.pages;
    const backend = new BackendProcess(environment, (message) => {
      this.stop();
      void vscode.window.showErrorMessage(t('The capture has stopped. {message}', { message }));
    });
    this.running = { backend, uri };
    const options = {
      path: uri.fsPath,
      port: setting('capture.port'),
      grpcPort: setting('capture.grpcPort') ?? ('usual' as const),
      scrape: setting('capture.scrape'),
      allowedOrigins: setting('capture.allowedOrigins'),
    };
    const { port, grpcPort, grpcProblem } = await backend.call('startCapture', options).catch((error: unknown) => {
      this.release();
      throw error;
    });
    await this.remember(uri);
    const address = `http://localhost:${port}`;
    this.item.tooltip = t('Receiving OTLP/HTTP at {address} into {name}. Click to stop.', {
      address,
      name: nameOf(uri),
    });
    void vscode.commands.executeCommand('setContext', 'ttftLens.isCapturing', true);
    void vscode.window.showInformationMessage(
      grpcPort === null
        ? t('Send OTLP/HTTP to {address}. The file opens when the first spans arrive.', { address })
        : t('Send OTLP/HTTP to {address}, or gRPC to port {port}. The file opens when the first spans arrive.', {
            address,
            port: String(grpcPort),
          }),
    );
    if (grpcProblem) void vscode.window.showWarningMessage(words(grpcProblem));
    void reportingErrors(environment, () => this.follow(backend, uri));
  }

  /** What was acknowledged is in the file already, so the process can simply end. */
  stop(): void {
    const uri = this.running?.uri;
    this.release();
    void this.remember(undefined);
    if (uri) void reportingErrors(this.pages.environment, () => this.finish(uri));
  }

  dispose(): void {
    this.release();
    this.item.dispose();
  }

  private remember(uri: vscode.Uri | undefined): Thenable<void> {
    return this.pages.environment.context.workspaceState.update(RUNNING_FILE, uri?.toString());
  }

  private async offerToResume(): Promise<void> {
    const remembered = this.pages.environment.context.workspaceState.get<string>(RUNNING_FILE);
    if (remembered === undefined) return;
    await this.remember(undefined);
    const uri = vscode.Uri.parse(remembered);
    const message = t('The capture into {name} ended when the window was closed or reloaded.', { name: nameOf(uri) });
    if (await vscode.window.showWarningMessage(asPlainText(message), t('Resume'))) await this.start(uri);
  }

  private release(): void {
    this.running?.backend.dispose();
    this.running = undefined;
    this.item.hide();
    void vscode.commands.executeCommand('setContext', 'ttftLens.isCapturing', false);
  }

  private async finish(uri: vscode.Uri): Promise<void> {
    const isEmpty = (await statOf(uri))?.size === 0;
    if (isEmpty) await vscode.workspace.fs.delete(uri);
    showDone(isEmpty ? t('The capture has stopped. Nothing arrived.') : t('The capture has stopped.'));
  }

  private async askForFile(): Promise<vscode.Uri | undefined> {
    const defaultUri = await newTraceFile(this.pages.environment, 'capture');
    const title = t('Capture traces into a file. They may hold prompts.');
    const uri = await vscode.window.showSaveDialog({ title, defaultUri });
    if (!uri || !(await statOf(uri))?.size) return uri;
    // The dialog has asked about overwriting, but a recording cannot be made again, so both ways are offered.
    const [replace, append] = [t('Replace It'), t('Add to It')];
    const question = asPlainText(t('{name} holds data already.', { name: nameOf(uri) }));
    const answer = await vscode.window.showWarningMessage(question, { modal: true }, replace, append);
    if (answer === replace) await vscode.workspace.fs.delete(uri);
    return answer === undefined ? undefined : uri;
  }

  private async follow(backend: BackendProcess, uri: vscode.Uri): Promise<void> {
    for (let isOpen = false; this.running?.backend === backend; await sleep(POLL_MS)) {
      const { spans, refusals, scrapeFailures } = await backend.call('captureStatus', null);
      this.item.text = `$(debug-stop) ${t('Capturing: {count} spans', { count: formatCount(spans) })}`;
      this.item.show();
      for (const reason of refusals) {
        void vscode.window.showWarningMessage(asPlainText(t('The capture refused a request. {reason}', { reason })));
      }
      for (const reason of scrapeFailures) void vscode.window.showWarningMessage(asPlainText(words(reason)));
      if (spans === 0 || isOpen) continue;
      isOpen = true;
      await this.pages.openSet([uri]);
    }
  }
}
