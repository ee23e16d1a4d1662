import { dirname } from 'node:path';
import * as vscode from 'vscode';
import type { Excerpt } from '../../core/model/excerpt';
import { UserError, textOfError } from '../../core/text/message';
import type { ConfigChange, Queries, Query, Status } from '../../protocol';
import { Cancelled, type CallOptions, type Params, type Reply } from '../../protocol/channel';
import { MAIN_SET } from '../../protocol/view-state';
import type { Environment } from '../environment';
import { t, words } from '../language';
import { setting, thresholdSettings } from '../settings';
import { folderOf, nameOf } from '../uris';
import type { BackendProcess } from './backend-process';
import { CONFIG_NAME, LocalCopies, virtualConfigUri } from './local-copies';
import { watchFiles } from './watch';

/** A file is often written in several pieces, and each reports a change. */
const MIN_RELOAD_DELAY_MS = 700;
/** Waiting this many times as long as a reading takes leaves the backend free three quarters of the time. */
const RELOAD_DELAY_FACTOR = 3;
/** With this many spans, a waterfall needs the whole page. */
const LARGE_REQUEST_SPANS = 1000;

/** One backend process with the named sets of files that it has read, kept up to date as the files change. */
export class Session implements vscode.Disposable {
  status: Status = { state: 'loading', share: null };
  excerpt: Excerpt = {};
  /** Of the set that was read last. */
  isOneLargeRequest = false;
  private readonly statusChanged = new vscode.EventEmitter<Status>();
  readonly onDidChangeStatus = this.statusChanged.event;

  private process: BackendProcess | undefined;
  private readonly opened = new Map<string, { copies: LocalCopies; configPath: string | null }>();
  private readonly watcher: Promise<vscode.Disposable>;
  private reading: Promise<void> = Promise.resolve();
  private reloadTimer: NodeJS.Timeout | undefined;
  private lastReadMs = 0;
  private revision = 0;

  constructor(
    private readonly environment: Environment,
    readonly sets: Readonly<Record<string, readonly vscode.Uri[]>>,
  ) {
    this.watcher = watchFiles(Object.values(sets).flat(), () => this.scheduleReload());
    void this.reload();
  }

  /** The backend, once it has read the files. */
  async backend(): Promise<BackendProcess> {
    // Another reading may have taken the place of the one that was waited for.
    for (let awaited; this.status.state === 'loading' && awaited !== this.reading;) await (awaited = this.reading);
    if (this.status.state === 'failed') throw new UserError(this.status.message);
    if (!this.process) throw new Error(t('Reading the files was cancelled.'));
    return this.process;
  }

  async query<K extends keyof Queries>(name: K, params: Params<Queries, K>, options?: CallOptions) {
    const backend = await this.backend();
    return (await backend.call('query', { name, params } as Query, options)) as Reply<Queries, K>;
  }

  /** Reads the files again. What was read before stays on screen until that has succeeded. */
  reload(): Promise<void> {
    if (this.status.state !== 'ready') this.setStatus({ state: 'loading', share: null });
    const backend = (this.process ??= this.environment.spare.take((message) => {
      this.stop({ state: 'failed', message });
    }));
    return (this.reading = this.reading.then(() => this.read(backend)));
  }

  /** Starts over in a new process, which also ends a reading that is under way and frees its memory. */
  readExcerpt(excerpt: Excerpt): Promise<void> {
    this.excerpt = excerpt;
    this.stop({ state: 'loading', share: null });
    return this.reload();
  }

  cancel(): void {
    if (this.status.state === 'loading') this.stop({ state: 'cancelled' });
  }

  /** The ttft-lens.json that applies to a set, or where one should be made. */
  async configUri(set: string): Promise<vscode.Uri> {
    const first = this.sets[set]![0]!;
    if (first.scheme !== 'file') return virtualConfigUri(first);
    const found = this.opened.get(set)?.configPath;
    if (found) return vscode.Uri.file(found);
    return vscode.Uri.joinPath(vscode.workspace.getWorkspaceFolder(first)?.uri ?? folderOf(first), CONFIG_NAME);
  }

  /** Changes a set's ttft-lens.json, reads the files by it, and gives that file. */
  async changeConfig(set: string, change: ConfigChange): Promise<vscode.Uri> {
    const backend = await this.backend();
    const target = await this.configUri(set);
    const local = target.scheme === 'file';
    const folder = dirname(local ? target.fsPath : this.opened.get(set)!.configPath!);
    const saved = vscode.Uri.file(await backend.call('changeConfig', { set, change, folder }));
    if (!local) await vscode.workspace.fs.writeFile(target, await vscode.workspace.fs.readFile(saved));
    await this.reload();
    return target;
  }

  dispose(): void {
    this.statusChanged.dispose();
    this.stop({ state: 'cancelled' });
    void this.watcher.then((watcher) => watcher.dispose());
  }

  private async read(backend: BackendProcess): Promise<void> {
    const startedAt = Date.now();
    try {
      for (const [set, uris] of Object.entries(this.sets)) await this.readSet(backend, set, uris);
      if (this.status.state === 'loading') this.environment.spare.prepare();
      this.setStatus({ state: 'ready', revision: ++this.revision, staleBecause: null });
    } catch (error) {
      if (error instanceof Cancelled || backend !== this.process) return;
      const message = textOfError(error);
      this.environment.log.error(words(message));
      if (this.status.state === 'ready') this.setStatus({ ...this.status, staleBecause: message });
      else this.stop({ state: 'failed', message });
    }
    this.lastReadMs = Date.now() - startedAt;
  }

  private async readSet(backend: BackendProcess, set: string, uris: readonly vscode.Uri[]): Promise<void> {
    const copies = new LocalCopies();
    try {
      const paths: string[] = [];
      for (const uri of uris) paths.push(await copies.pathOf(uri));
      const onProgress: CallOptions['onProgress'] = ({ share }) => {
        if (this.status.state === 'loading') this.setStatus({ state: 'loading', share });
      };
      const params = {
        set,
        paths,
        aliases: copies.aliases,
        thresholds: thresholdSettings(),
        excerpt: this.excerpt,
        mayBeEmpty: set !== MAIN_SET,
      };
      const read = await backend.call('open', params, { onProgress });
      this.opened.get(set)?.copies.dispose();
      this.opened.set(set, { copies, configPath: read.configPath });
      this.isOneLargeRequest = read.requests === 1 && read.spans >= LARGE_REQUEST_SPANS;
      const names = uris.map(nameOf).join(', ');
      this.environment.log.info(`Read ${names}: ${read.requests} requests, ${read.problems} problems.`);
    } catch (error) {
      copies.dispose();
      throw error;
    }
  }

  /** A file that grows all the time is read at intervals, long enough to leave the backend mostly free. */
  private scheduleReload(): void {
    if (this.reloadTimer || this.status.state === 'cancelled' || !setting('reloadOnChange')) return;
    const timer = setTimeout(
      async () => {
        await this.reading;
        if (this.reloadTimer !== timer) return;
        this.reloadTimer = undefined;
        await this.reload();
      },
      Math.max(MIN_RELOAD_DELAY_MS, RELOAD_DELAY_FACTOR * this.lastReadMs),
    );
    this.reloadTimer = timer;
  }

  private stop(status: Status): void {
    clearTimeout(this.reloadTimer);
    this.reloadTimer = undefined;
    this.process?.dispose();
    this.process = undefined;
    for (const { copies } of this.opened.values()) copies.dispose();
    this.opened.clear();
    this.setStatus(status);
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.statusChanged.fire(status);
  }
}
