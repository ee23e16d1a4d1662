import { join } from 'node:path';
import * as vscode from 'vscode';
import { formatCount } from '../../core/text/format';
import { t, translatable } from '../../core/text/translate';
import type { ReportFormat } from '../../protocol';
import { MAIN_SET, subjectOf, subsetOf, type Subject } from '../../protocol/view-state';
import { asPlainText, pickMany, pickOne } from '../environment';
import { LocalCopies } from '../local-copies';
import type { Page } from '../page';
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
  vscode.window.setStatusBarMessage(`$(check) ${confirmation}`, 5000);
}

const countsOf = (page: Page) =>
  page.session.query('counts', { ...subsetOf(page.view), requestId: page.view.requestId });

export async function copyDiagnosis(page: Page, subject?: Subject): Promise<void> {
  const engine = await page.session.engine();
  const markdown = await engine.call('markdown', subject ?? subjectOf(page.view, (await countsOf(page)).requestId));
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
  const source = page.session.sets[MAIN_SET]![0]!;
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? folderOf(source);
  const defaultUri = vscode.Uri.joinPath(folder, `ttft-report.${ending}`);
  return vscode.window.showSaveDialog({ defaultUri, filters: { [label]: [ending] } });
}

/** Exports the requests that the table shows. */
export async function exportReport(page: Page): Promise<void> {
  const counts = await countsOf(page);
  const count = formatCount(counts.selected ?? counts.filtered);
  const choice = await pickOne(
    FORMATS.map((format) => ({ ...format, detail: t(format.detail) })),
    t('Export {count} of {all} requests, without private values', { count, all: formatCount(counts.all) }),
  );
  const waterfallIds = choice?.format === 'html' ? await pickWaterfalls(page, counts.requestId) : [];
  const target = choice && waterfallIds && (await pickTarget(page, choice.label, choice.ending));
  if (!target) return;

  const copies = new LocalCopies();
  try {
    const local = target.scheme === 'file';
    const path = local ? target.fsPath : join(await copies.folder(), 'report');
    const engine = await page.session.engine();
    const report = { format: choice.format, waterfallIds, path, target: local ? path : target.toString(true) };
    await engine.call('writeReport', { ...subsetOf(page.view), ...report });
    if (!local) await vscode.workspace.fs.copy(vscode.Uri.file(path), target, { overwrite: true });
  } finally {
    copies.dispose();
  }
  void offerToOpen(target, choice.format);
}

async function offerToOpen(target: vscode.Uri, format: ReportFormat): Promise<void> {
  const message = asPlainText(t('Saved {name}.', { name: nameOf(target) }));
  if (!(await vscode.window.showInformationMessage(message, t('Open')))) return;
  const inBrowser = format === 'html' && target.scheme === 'file' && vscode.env.remoteName === undefined;
  await (inBrowser ? vscode.env.openExternal(target) : vscode.commands.executeCommand('vscode.open', target));
}
