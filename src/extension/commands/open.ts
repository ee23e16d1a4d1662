import * as vscode from 'vscode';
import { isWhole } from '../../core/store/excerpt';
import { MAIN_SET } from '../../protocol/view-state';
import { pickOne, withoutIcons } from '../dialogs/picks';
import { t } from '../language';
import type { Page } from '../pages/page';
import type { Pages } from '../pages/pages';
import { distinct, folderOf, isUri, setName } from '../uris';
import { openSample, type Choice, type Opening } from './open-sample';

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
    title: alongWith.length > 0 ? t('Add traces, a HAR or metrics to this set') : t('Open trace files as one set'),
    canSelectMany: true,
    defaultUri: alongWith[0] && folderOf(alongWith[0]),
  });
  return uris && pages.openSet(distinct([...alongWith, ...uris]));
}

/** Opens the page's files again with further ones, and keeps what was being looked at. */
export async function addFiles(page: Page, pages: Pages): Promise<void> {
  await carryOver(page, await openFiles(pages, page.session.sets[MAIN_SET]));
}

/** A set with more files is a new page, which goes on where the old one was. */
export async function carryOver({ view, session: { excerpt } }: Page, opened: Page | undefined): Promise<void> {
  const { filter, milestone, groupBy, whatIf } = view;
  opened?.show({ filter, milestone, groupBy, whatIf });
  if (!isWhole(excerpt)) await opened?.readExcerpt(excerpt);
}

export async function openFolder(pages: Pages): Opening {
  const title = t('Open a folder of traces as one set');
  const uris = await vscode.window.showOpenDialog({ title, canSelectFiles: false, canSelectFolders: true });
  return uris && pages.openSet(uris);
}

export async function activePageOrAsk(pages: Pages): Opening {
  const open = pages.all();
  const visible = open.filter((page) => page.panel.visible);
  const active = open.find((page) => page.panel.active) ?? [visible, open].find(({ length }) => length === 1)?.[0];
  if (active) return active;
  const choices: Choice[] = [
    ...open.map((page) => ({
      label: `$(pulse) ${withoutIcons(setName(page.session.sets[MAIN_SET]!))}`,
      open: async () => page,
    })),
    { label: `$(go-to-file) ${t('Open trace files…')}`, open: () => openFiles(pages) },
    { label: `$(folder-opened) ${t('Open a folder…')}`, open: () => openFolder(pages) },
    { label: `$(beaker) ${t('Open a sample…')}`, open: () => openSample(pages) },
  ];
  return (await pickOne(choices, t('Which traces?')))?.open();
}
