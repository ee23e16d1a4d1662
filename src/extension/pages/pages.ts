import * as vscode from 'vscode';
import type { SavedPage } from '../../protocol';
import { MAIN_SET } from '../../protocol/view-state';
import { Comparisons, type OpenComparison } from '../compare/comparisons';
import type { Environment } from '../environment';
import { Session } from '../session/session';
import { isFolder, setName } from '../uris';
import { Page, type PageActions } from './page';

/** Priority belongs to a view type, so files that are surely traces and files that may be need one each. */
const DEFAULT_EDITOR = 'ttftLens.editor';
const OPTIONAL_EDITOR = 'ttftLens.optionalEditor';
const DEFAULT_EDITOR_NAMES = /\.(har|otlp\.jsonl?)$/i;
/** For a folder or several files, which a custom editor cannot hold. */
const SET_PANEL = 'ttftLens.set';

const keyOf = (uris: readonly vscode.Uri[]) => uris.map(String).sort().join('\n');

/** The open pages, and the ways in which VS Code makes one: for a file, for a set, and when a window is restored. */
export class Pages implements vscode.Disposable {
  readonly comparisons: Comparisons;
  private readonly open = new Set<Page>();
  private readonly registrations: vscode.Disposable;

  constructor(
    readonly environment: Environment,
    private readonly pageActions: (pages: Pages, page: Page) => PageActions,
    comparisonActions: (pages: Pages, comparison: OpenComparison) => PageActions,
  ) {
    this.comparisons = new Comparisons(environment, (comparison) => comparisonActions(this, comparison));
    const editor: vscode.CustomReadonlyEditorProvider = {
      openCustomDocument: (uri) => ({ uri, dispose() {} }),
      resolveCustomEditor: ({ uri }, panel) => void this.attach(panel, [uri]),
    };
    this.registrations = vscode.Disposable.from(
      vscode.window.registerCustomEditorProvider(DEFAULT_EDITOR, editor),
      vscode.window.registerCustomEditorProvider(OPTIONAL_EDITOR, editor),
      vscode.window.registerWebviewPanelSerializer(SET_PANEL, {
        deserializeWebviewPanel: async (panel, saved: SavedPage | undefined) => {
          const uris = saved?.sources.map((source) => vscode.Uri.parse(source));
          if (uris?.length) this.attach(panel, uris);
          else panel.dispose();
        },
      }),
    );
  }

  /** The pages of single sets. Comparisons are listed apart. */
  all(): Page[] {
    return [...this.open];
  }

  /** Opens files and folders as one set, or shows the page that has them. */
  async openSet(uris: readonly vscode.Uri[]): Promise<Page | undefined> {
    const find = () => this.all().find((page) => keyOf(page.session.sets[MAIN_SET] ?? []) === keyOf(uris));
    const [first] = uris;
    const existing = find();
    if (!first || existing) {
      existing?.panel.reveal();
      return existing;
    }
    if (uris.length > 1 || (await isFolder(first))) {
      return this.attach(vscode.window.createWebviewPanel(SET_PANEL, setName(uris), vscode.ViewColumn.Active), uris);
    }
    const viewType = DEFAULT_EDITOR_NAMES.test(first.path) ? DEFAULT_EDITOR : OPTIONAL_EDITOR;
    await vscode.commands.executeCommand('vscode.openWith', first, viewType, { preview: false });
    return find();
  }

  dispose(): void {
    this.registrations.dispose();
    this.comparisons.dispose();
    for (const page of this.open) page.session.dispose();
  }

  private attach(panel: vscode.WebviewPanel, uris: readonly vscode.Uri[]): Page {
    const session = new Session(this.environment, { [MAIN_SET]: uris });
    const isOneFile = panel.viewType !== SET_PANEL;
    const setup = { kind: 'analysis', title: setName(uris), sources: uris.map(String), isOneFile } as const;
    const page = new Page(this.environment, panel, session, setup, (self) => this.pageActions(this, self));
    this.open.add(page);
    panel.onDidDispose(() => this.open.delete(page));
    return page;
  }
}
