/** "Import from a Store…": asks for a search, saves what matches, and opens it. Metrics open beside the traces that they are for. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { STORE_SETTINGS } from '../../backend/pull/settings';
import { excerptOf } from '../../core/text/excerpt';
import { STORE_NAMES, type Pulled, type Search, type StoreName } from '../../protocol/pull';
import { MAIN_SET } from '../../protocol/view-state';
import { activePageOrAsk, carryOver } from '../commands/open';
import { askKey } from '../dialogs/keys';
import { asPlainText } from '../dialogs/messages';
import { pickOne, withoutIcons } from '../dialogs/picks';
import { fillIn } from '../dialogs/text-form';
import { t, words } from '../language';
import type { Page } from '../pages/page';
import type { Pages } from '../pages/pages';
import type { BackendProcess } from '../session/backend-process';
import { firstTexts, importForm, type OpenSearch, type Texts } from './import-form';
import { newTraceFile } from './new-trace-file';
import { runStoppable } from './stoppable';

const LAST_STORE = 'pull.store';
const lastSearchKey = (store: StoreName) => (store === 'jaeger' ? 'pull.search' : `pull.search.${store}`);

/** The one used last comes first. */
async function pickStore(state: vscode.Memento): Promise<StoreName | undefined> {
  const last = state.get<StoreName>(LAST_STORE);
  const stores = [...STORE_NAMES].sort((a, b) => Number(b === last) - Number(a === last));
  const items = stores.map((store) => {
    const { title, holds } = STORE_SETTINGS[store];
    const what = holds === 'traces' ? t('traces') : t('metrics for the time of your traces');
    const url = state.get<Texts>(lastSearchKey(store))?.url;
    return {
      store,
      label: `$(${holds === 'traces' ? 'list-tree' : 'graph-line'}) ${title}`,
      description: url ? `${what} · ${withoutIcons(url)}` : what,
    };
  });
  return (await pickOne(items, t('Import from which store?')))?.store;
}

async function withTimes(search: OpenSearch, page: Page | undefined, backend: BackendProcess): Promise<Search> {
  let { sinceEpochMs: since, untilEpochMs: until } = search;
  if (since === undefined || until === undefined) {
    const { sets, excerpt } = page!.session;
    if (sets[MAIN_SET]!.some(({ scheme }) => scheme !== 'file'))
      throw new Error(t('These traces are not on a disk. Give the times to import.'));
    const range = await backend.call('timeOfTraces', { paths: sets[MAIN_SET]!.map(({ fsPath }) => fsPath), excerpt });
    since ??= range.sinceEpochMs;
    until ??= range.untilEpochMs;
    excerptOf({ since, until });
  }
  return { ...search, sinceEpochMs: since, untilEpochMs: until };
}

function showWarnings({ warnings, failure }: Pulled): void {
  const kept =
    failure &&
    `${words(failure.cause)} ${t('What had come by then is kept in {name}.', { name: basename(failure.keptPath) })}`;
  for (const text of [...warnings.map(words), ...(kept ? [kept] : [])])
    void vscode.window.showWarningMessage(asPlainText(text));
}

export async function importFromStore(pages: Pages, given?: StoreName): Promise<void> {
  const { environment } = pages;
  const { workspaceState, secrets } = environment.context;
  const store = given ?? (await pickStore(workspaceState));
  if (!store) return;
  const { title, holds, tokenVariable } = STORE_SETTINGS[store];
  const page = holds === 'series' ? await activePageOrAsk(pages) : undefined;
  if (holds === 'series' && !page) return;
  const filled = await fillIn(importForm(store), firstTexts(store, workspaceState.get(lastSearchKey(store))));
  if (!filled) return;
  const search = filled.result;
  await workspaceState.update(LAST_STORE, store);
  // What was typed may have had a secret in its query string.
  await workspaceState.update(lastSearchKey(store), { ...filled.texts, url: search.url });
  const token = await askKey(secrets, search.url, tokenVariable);
  if (token === undefined) return;
  const { fsPath: path } = await newTraceFile(environment, 'import', `${store}.jsonl`);
  const pulled = await runStoppable(environment, {
    title: t('Importing from {store}…', { store: title }),
    stop: 'stopPulling',
    work: async (backend, options) =>
      backend.call('pull', { search: await withTimes(search, page, backend), token, path }, options),
  });
  showWarnings(pulled);
  const opened = await pages.openSet([
    ...(page?.session.sets[MAIN_SET] ?? []),
    vscode.Uri.file(pulled.failure?.keptPath ?? path),
  ]);
  if (page) await carryOver(page, opened);
}
