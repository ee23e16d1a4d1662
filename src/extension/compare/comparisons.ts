import * as vscode from 'vscode';
import type { Excerpt } from '../../core/model/excerpt';
import type { SavedPage } from '../../protocol';
import { pairTitle, type PairSource } from '../../protocol/comparison';
import { switchingTo, type ViewState } from '../../protocol/view-state';
import type { Environment } from '../environment';
import { words } from '../language';
import { Page, type PageActions } from '../pages/page';
import { Session } from '../session/session';

const COMPARISON_PANEL = 'ttftLens.comparison';

type Sets = Readonly<Record<string, readonly vscode.Uri[]>>;

export interface OpenComparison {
  readonly page: Page;
  readonly source: PairSource;
}

/** What a comparison takes over from the page that it was started in. */
export type Carried = Pick<ViewState, 'filter' | 'milestone'> & { readonly excerpt: Excerpt };

const titleOf = (source: PairSource) => words(pairTitle(source));

const mapUris = <From, To>(sets: Readonly<Record<string, readonly From[]>>, convert: (uri: From) => To) =>
  Object.fromEntries(Object.entries(sets).map(([name, uris]) => [name, uris.map((uri) => convert(uri))]));

/** The open comparisons. Each has a backend of its own, and comes back when the window is restored. */
export class Comparisons implements vscode.Disposable {
  private readonly open = new Map<string, OpenComparison>();
  private readonly registrations: vscode.Disposable;

  constructor(
    private readonly environment: Environment,
    private readonly actionsOf: (comparison: OpenComparison) => PageActions,
  ) {
    this.registrations = vscode.Disposable.from(
      vscode.window.registerWebviewPanelSerializer(COMPARISON_PANEL, {
        deserializeWebviewPanel: async (panel, saved: SavedPage | undefined) => {
          if (saved?.pair) this.attach(panel, mapUris(saved.pair.sets, vscode.Uri.parse), saved.pair.source);
          else panel.dispose();
        },
      }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (!event.affectsConfiguration('ttftLens.compare')) return;
        for (const { page } of this.open.values()) void page.session.reload();
      }),
    );
  }

  all(): OpenComparison[] {
    return [...this.open.values()];
  }

  active(): OpenComparison | undefined {
    return this.all().find(({ page }) => page.panel.active);
  }

  /** Opens the comparison, or shows the page that has it. */
  show(sets: Sets, source: PairSource, carried?: Carried): void {
    const newPanel = () =>
      vscode.window.createWebviewPanel(COMPARISON_PANEL, titleOf(source), vscode.ViewColumn.Active);
    const page = this.open.get(this.keyOf(sets, source))?.page ?? this.attach(newPanel(), sets, source);
    if (!carried) return page.panel.reveal();
    const { filter, milestone, excerpt } = carried;
    page.show({ ...(milestone !== page.view.milestone && switchingTo(milestone, page.view)), filter });
    if (JSON.stringify(excerpt) !== JSON.stringify(page.session.excerpt)) void page.readExcerpt(excerpt);
  }

  dispose(): void {
    this.registrations.dispose();
    for (const { page } of this.open.values()) page.session.dispose();
  }

  private keyOf(sets: Sets, source: PairSource): string {
    return JSON.stringify([mapUris(sets, String), source]);
  }

  private attach(panel: vscode.WebviewPanel, sets: Sets, source: PairSource): Page {
    const { environment } = this;
    const pair = { sets: mapUris(sets, String), source };
    const setup = { kind: 'comparison', title: titleOf(source), sources: [], isOneFile: false, pair } as const;
    const actionsOf = (page: Page) => this.actionsOf({ page, source });
    const page = new Page(environment, panel, new Session(environment, sets), setup, actionsOf);
    const key = this.keyOf(sets, source);
    this.open.set(key, { page, source });
    panel.onDidDispose(() => this.open.delete(key));
    return page;
  }
}
