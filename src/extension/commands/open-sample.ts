import * as vscode from 'vscode';
import { translatable } from '../../core/text/message';
import { pickOne } from '../dialogs/picks';
import { t, words } from '../language';
import type { Page } from '../pages/page';
import type { Pages } from '../pages/pages';
import { BackendProcess } from '../session/backend-process';

export type Opening = Promise<Page | undefined>;
export type Choice = vscode.QuickPickItem & { open(): Opening };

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

export async function openSample(pages: Pages): Opening {
  const { extensionUri, globalStorageUri } = pages.environment.context;
  const backend = new BackendProcess(pages.environment);
  const write = async (id: string, side: string) => {
    const name = `simulated-${id}${side === 'traces' ? '' : `-${side}`}.otlp.jsonl`;
    const uri = vscode.Uri.file(vscode.Uri.joinPath(globalStorageUri, name).fsPath);
    await backend.call('writeStory', { id, side, path: uri.fsPath });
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
    ...(await backend.call('stories', null)).map(({ id, title, description, sides }) => ({
      label: words(title),
      description: sides.length > 1 ? t('simulated comparison') : t('simulated'),
      detail: words(description),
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
    backend.dispose();
  }
}
