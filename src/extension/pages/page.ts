import * as vscode from 'vscode';
import type { Excerpt } from '../../core/model/excerpt';
import { isWhole } from '../../core/store/excerpt';
import type { HostCalls, PageCalls, PageSetup } from '../../protocol';
import { Cancelled, Channel, type Handlers, type Message, type Params } from '../../protocol/channel';
import { INITIAL_VIEW, type Landmark, type ViewState } from '../../protocol/view-state';
import type { Environment } from '../environment';
import { editorBundle } from '../language';
import type { Session } from '../session/session';
import { pageHtml } from './page-html';

/** What a page's buttons do. `Page` itself answers the rest. */
export type PageActions = Omit<Handlers<HostCalls>, 'connect' | 'viewChanged' | 'setTitle' | 'query'>;

/** One webview and its session. A hidden webview is destroyed, so what it must be told waits until it connects again. */
export class Page {
  /** As the page last reported it. */
  view = INITIAL_VIEW;
  private readonly channel: Channel<PageCalls, HostCalls>;
  private connected = false;
  private choosesTab: boolean;
  private unsent: Params<PageCalls, 'show'> | undefined;

  constructor(
    readonly environment: Environment,
    readonly panel: vscode.WebviewPanel,
    readonly session: Session,
    setup: Omit<PageSetup, 'bundle'>,
    actionsOf: (page: Page) => PageActions,
  ) {
    const { webview } = panel;
    this.choosesTab = setup.kind === 'analysis';
    this.channel = new Channel<PageCalls, HostCalls>((message) => void webview.postMessage(message), {
      ...actionsOf(this),
      connect: ({ view }) => this.connect(view),
      viewChanged: ({ view }) => void (this.view = view),
      setTitle: ({ title }) => void (panel.title = title),
      query: ({ name, params }, { signal }) => session.query(name, params, { signal }),
    });
    const subscriptions = vscode.Disposable.from(
      session,
      session.onDidChangeStatus(() => this.sendStatus()),
      webview.onDidReceiveMessage((message: Message) => this.channel.receive(message)),
      panel.onDidChangeViewState(() => void (this.connected &&= panel.visible)),
    );
    panel.onDidDispose(() => {
      this.channel.close(new Cancelled());
      subscriptions.dispose();
    });

    const { extensionUri } = environment.context;
    panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
    const assets = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
    webview.options = { enableScripts: true, localResourceRoots: [assets] };
    webview.html = pageHtml(webview, assets, { ...setup, bundle: editorBundle() });
  }

  /** Brings the page to the front and changes what it shows. */
  show(view: Partial<ViewState>, landmark?: Landmark): void {
    this.view = { ...this.view, ...view };
    this.unsent = { view: { ...this.unsent?.view, ...view }, landmark };
    this.panel.reveal();
    this.sendUnsent();
  }

  /** Reads only a part of the traces, now and after the window has been reloaded. */
  readExcerpt(excerpt: Excerpt): Promise<void> {
    this.show({ excerpt });
    return this.session.readExcerpt(excerpt);
  }

  private connect(view: ViewState): void {
    // VS Code gives a file's saved state only to its page, so a restored session has begun to read everything.
    if (view.excerpt && !this.view.excerpt && !isWhole(view.excerpt)) void this.session.readExcerpt(view.excerpt);
    this.view = { ...view, ...this.unsent?.view };
    this.connected = true;
    this.sendUnsent();
    this.sendStatus();
  }

  private sendUnsent(): void {
    if (!this.connected || !this.unsent) return;
    this.tell('show', this.unsent);
    this.unsent = undefined;
  }

  private sendStatus(): void {
    if (!this.panel.visible) return;
    if (this.connected && this.session.status.state === 'ready') this.chooseFirstTab();
    this.tell('setStatus', this.session.status);
  }

  /** Statistics say little about one request, and a large one needs the whole height for its waterfall. */
  private chooseFirstTab(): void {
    const isFirstChoice = this.choosesTab && JSON.stringify(this.view) === JSON.stringify(INITIAL_VIEW);
    this.choosesTab = false;
    if (isFirstChoice && this.session.isOneLargeRequest) this.tell('show', { view: { tab: 'requests' } });
  }

  private tell<K extends keyof PageCalls>(method: K, params: Params<PageCalls, K>): void {
    // It fails only if the page has closed.
    this.channel.call(method, params).catch(() => {});
  }
}
