import { join } from 'node:path';
import * as vscode from 'vscode';
import { translatable } from '../../core/text/message';
import { formatCount } from '../../core/text/numbers';
import { type ReportFormat, type InLanguage } from '../../protocol';
import { countsIn, subjectOf, subsetOf, type Subject } from '../../protocol/view-state';
import { asPlainText, showDone } from '../dialogs/messages';
import { pickMany, pickOne } from '../dialogs/picks';
import { editorBundle, t } from '../language';
import type { Page } from '../pages/page';
import type { BackendProcess } from '../session/backend-process';
import { LocalCopies } from '../session/local-copies';
import { folderOf, nameOf } from '../uris';
import { slowestRequests } from './explore';

const FORMATS: readonly { format: ReportFormat; label: string; ending: string; detail: string }[] = [
  {
    format: 'html',
    label: 'HTML',
    ending: 'html',
    detail: translatable('One file with the charts and chosen waterfalls. It opens offline.'),
  },
  { format: 'markdown', label: 'Markdown', ending: 'md', detail: translatable('For an issue or a pull request.') },
  { format: 'csv', label: 'CSV', ending: 'csv', detail: translatable('One row for each request, for a spreadsheet.') },
  {
    format: 'json',
    label: 'JSON',
    ending: 'json',
    detail: translatable('The figures and the diagnosis, for programs.'),
  },
];

export async function copyText(text: string, confirmation: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  showDone(confirmation);
}

const countsOf = (page: Page) => page.session.query('counts', countsIn(page.view));

/** What the diagnosis panel is about. */
export const subjectInView = async (page: Page): Promise<Subject> =>
  subjectOf(page.view, (await countsOf(page)).requestId);

export async function copyDiagnosis(page: Page, subject?: Subject): Promise<void> {
  const backend = await page.session.backend();
  const markdown = await backend.call('markdown', {
    ...(subject ?? (await subjectInView(page))),
    bundle: editorBundle(),
  });
  await copyText(markdown, t('Copied the diagnosis as Markdown.'));
}

async function pickWaterfalls(page: Page, selectedId: string | null): Promise<string[] | undefined> {
  const items = await slowestRequests(page, subsetOf(page.view), 30);
  if (selectedId !== null && !items.some(({ id }) => id === selectedId)) {
    items.unshift({ id: selectedId, label: t('The selected request') });
  }
  const picked = await pickMany(
    items.map((item) => ({ ...item, alwaysShow: false, picked: item.id === selectedId })),
    t('Waterfalls to include'),
  );
  return picked?.map(({ id }) => id);
}

async function pickTarget(page: Page, label: string, ending: string): Promise<vscode.Uri | undefined> {
  const source = Object.values(page.session.sets)[0]![0]!;
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? folderOf(source);
  const defaultUri = vscode.Uri.joinPath(folder, `ttft-report.${ending}`);
  return vscode.window.showSaveDialog({ defaultUri, filters: { [label]: [ending] } });
}

export async function pickFormat<Format extends ReportFormat>(placeHolder: string, offered: readonly Format[]) {
  const items = offered.map((format) => {
    const found = FORMATS.find((one) => one.format === format)!;
    return { ...found, format, detail: t(found.detail) };
  });
  return pickOne(items, placeHolder);
}

/** Asks where, and has the backend write there, or to a copy if that is on a virtual file system. */
export async function saveReport(
  page: Page,
  { format, label, ending }: (typeof FORMATS)[number],
  write: (backend: BackendProcess, place: InLanguage & { path: string; target: string }) => Promise<void>,
): Promise<void> {
  const target = await pickTarget(page, label, ending);
  if (!target) return;
  const copies = new LocalCopies();
  try {
    const local = target.scheme === 'file';
    const path = local ? target.fsPath : join(await copies.folder(), 'report');
    await write(await page.session.backend(), {
      path,
      target: local ? path : target.toString(true),
      bundle: editorBundle(),
    });
    if (!local) await vscode.workspace.fs.copy(vscode.Uri.file(path), target, { overwrite: true });
  } finally {
    copies.dispose();
  }
  void offerToOpen(target, format);
}

/** Exports the requests that the table shows. */
export async function exportReport(page: Page): Promise<void> {
  const counts = await countsOf(page);
  const count = formatCount(counts.selected ?? counts.filtered);
  const choice = await pickFormat(
    t('Export {count} of {all} requests, without private values', { count, all: formatCount(counts.all) }),
    FORMATS.map(({ format }) => format),
  );
  const waterfallIds = choice?.format === 'html' ? await pickWaterfalls(page, counts.requestId) : [];
  if (!choice || !waterfallIds) return;
  const report = { ...subsetOf(page.view), format: choice.format, waterfallIds };
  await saveReport(page, choice, (backend, place) => backend.call('writeReport', { ...report, ...place }));
}

async function offerToOpen(target: vscode.Uri, format: ReportFormat): Promise<void> {
  const message = asPlainText(t('Saved {name}.', { name: nameOf(target) }));
  if (!(await vscode.window.showInformationMessage(message, t('Open')))) return;
  const inBrowser = format === 'html' && target.scheme === 'file' && vscode.env.remoteName === undefined;
  await (inBrowser ? vscode.env.openExternal(target) : vscode.commands.executeCommand('vscode.open', target));
}
