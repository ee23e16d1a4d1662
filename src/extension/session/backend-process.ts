import { fork, type ChildProcess } from 'node:child_process';
import type * as vscode from 'vscode';
import type { BackendCalls, NoCalls } from '../../protocol';
import { Cancelled, Channel, type Message } from '../../protocol/channel';
import { t } from '../language';
import { setting } from '../settings';

export interface ExtensionHost {
  readonly context: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
}

/** The backend is a process, not a worker, so that running out of memory cannot take other extensions down. */
export class BackendProcess implements vscode.Disposable {
  readonly call: Channel<BackendCalls, NoCalls>['call'];
  readonly memoryMB = setting('engineMemoryMB');
  private readonly channel: Channel<BackendCalls, NoCalls>;
  private readonly child: ChildProcess;
  private ended = false;

  constructor(
    { context, log }: ExtensionHost,
    public onDeath: (message: string) => void = () => {},
  ) {
    this.child = fork(context.asAbsolutePath('dist/backend.cjs'), {
      execArgv: [`--max-old-space-size=${Math.round(this.memoryMB)}`],
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    log.info(`Started backend process ${this.child.pid}.`);
    // A failed send means that the process is gone, which `close` reports.
    this.channel = new Channel((message) => this.child.send(message, () => {}), {});
    this.call = this.channel.call.bind(this.channel);
    this.child.on('message', (message) => this.channel.receive(message as Message));

    let outOfMemory = false;
    this.child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      outOfMemory ||= /out of memory|allocation failed/i.test(text);
      log.error(text.trimEnd());
    });
    const died = (cause: string) => {
      if (this.ended) return;
      this.ended = true;
      const message = outOfMemory
        ? t('The analysis ran out of memory. Open fewer files, or raise the setting ttftLens.engineMemoryMB.')
        : t('The analysis stopped unexpectedly ({cause}). If the files are large, memory may have run out.', { cause });
      log.error(message);
      this.channel.close(new Error(message));
      this.onDeath(message);
    };
    this.child.on('error', (error) => died(error.message));
    this.child.on('close', (code, signal) => died(String(signal ?? code)));
  }

  /** Frees its memory at once, whatever it is doing. */
  dispose(): void {
    this.ended = true;
    this.channel.close(new Cancelled());
    this.child.kill();
  }
}
