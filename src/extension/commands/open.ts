import * as vscode from 'vscode';
import { t, translatable } from '../../core/text/translate';
import { MAIN_SET } from '../../protocol/view-state';
import { EngineProcess } from '../engine-process';
import { pickOne, withoutIcons } from '../environment';
import type { Page } from '../page';
import type { Pages } from '../pages';
import { folderOf } from '../uris';

type Opening = Promise<Page | undefined>;
type Choice = vscode.QuickPickItem & { open(): Opening };

const RECORDED_SAMPLES = [
  {
    name: 'full-chain.otlp.jsonl',
    title: translatable('From the key press to the paint'),
    detail: translatable(
      'The example chat in a real browser, with both probes. Its model and its delays were stand-ins.',
    ),
  },
  {
    name: 'rag-api.otlp.jsonl',
    title: translatable('A small RAG application'),
    detail: translatable('What the Vercel AI SDK really exports. The model and the search behind it were mocks.'),
  },
];

export const isUri = (value: unknown): value is vscode.Uri => value instanceof vscode.Uri;

/** The Explorer passes the clicked item and the selection, the editor title its file, and the palette nothing. */
export function openWith(pages: Pages, clicked: unknown, selected: unknown): Opening {
  if (Array.isArray(selected) && selected.length > 0 && selected.every(isUri)) return pages.openSet(selected);
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input as { uri?: unknown } | undefined;
  const uri = [clicked, input?.uri].find(isUri);
  return uri ? pages.openSet([uri]) : openFiles(pages);
}

/** Asks for files, and opens them together with any that are given. */
export async function openFiles(pages: Pages, alongWith: readonly vscode.Uri[] = []): Opening {
  const uris = await vscode.window.showOpenDialog({
    title: t('Open trace files as one set'),
    canSelectMany: true,
    defaultUri: alongWith[0] && folderOf(alongWith[0]),
  });
  return uris && pages.openSet([...new Map([...alongWith, ...uris].map((uri) => [String(uri), uri])).values()]);
}

export async function openFolder(pages: Pages): Opening {
  const title = t('Open a folder of traces as one set');
  const uris = await vscode.window.showOpenDialog({ title, canSelectFiles: false, canSelectFolders: true });
  return uris && pages.openSet(uris);
}

export async function openSample(pages: Pages): Opening {
  const { extensionUri, globalStorageUri } = pages.environment.context;
  const engine = new EngineProcess(pages.environment);
  const write = async (id: string, side: string) => {
    const name = `simulated-${id}${side === 'traces' ? '' : `-${side}`}.otlp.jsonl`;
    const uri = vscode.Uri.file(vscode.Uri.joinPath(globalStorageUri, name).fsPath);
    await engine.call('writeStory', { id, side, path: uri.fsPath });
    return uri;
  };
  const simulate = async (id: string, sides: readonly string[]): Opening => {
    const progress = { location: vscode.ProgressLocation.Window, title: t('Simulating…') };
    const [first, second] = await vscode.window.withProgress(progress, () =>
      Promise.all(sides.map((side) => write(id, side))),
    );
    if (!second) return pages.openSet([first!]);
    pages.comparisons.show(
      { before: [first!], after: [second] },
      { kind: 'sets', names: { before: `${id}-before`, after: `${id}-after` }, byTime: false },
    );
    return undefined;
  };
  const choices = async (): Promise<Choice[]> => [
    ...(await engine.call('stories', null)).map(({ id, title, description, sides }) => ({
      label: title,
      description: sides.length > 1 ? t('simulated comparison') : t('simulated'),
      detail: description,
      open: () => simulate(id, sides),
    })),
    ...RECORDED_SAMPLES.map(({ name, title, detail }) => ({
      label: t(title),
      description: t('recorded'),
      detail: t(detail),
      open: () => pages.openSet([vscode.Uri.joinPath(extensionUri, 'samples', name)]),
    })),
  ];
  try {
    return await (await pickOne(choices(), t('Choose a sample to diagnose')))?.open();
  } finally {
    engine.dispose();
  }
}

export async function activePageOrAsk(pages: Pages): Opening {
  const open = pages.all().filter((page) => MAIN_SET in page.session.sets);
  const visible = open.filter((page) => page.panel.visible);
  const active = open.find((page) => page.panel.active) ?? (visible.length === 1 ? visible[0] : undefined);
  if (active) return active;
  const choices: Choice[] = [
    ...open.map((page) => ({ label: `$(pulse) ${withoutIcons(page.panel.title)}`, open: async () => page })),
    { label: `$(go-to-file) ${t('Open trace files…')}`, open: () => openFiles(pages) },
    { label: `$(folder-opened) ${t('Open a folder…')}`, open: () => openFolder(pages) },
    { label: `$(beaker) ${t('Open a sample…')}`, open: () => openSample(pages) },
  ];
  return (await pickOne(choices, t('Which traces?')))?.open();
}
