import * as vscode from 'vscode';
import { measureText } from '../../core/text/format';
import { formatCount } from '../../core/text/numbers';
import type { RequestRow } from '../../protocol/replies';
import { MAIN_SET, SLOWEST_FIRST, subsetOf, switchingTo, type Subset } from '../../protocol/view-state';
import { pickMany, pickOne, withoutIcons } from '../dialogs/picks';
import { t, words } from '../language';
import type { Page } from '../pages/page';

export type RequestItem = vscode.QuickPickItem & { id: string };

const itemOf = ({ id, name, ttft }: RequestRow): RequestItem => ({
  id,
  label: `${words(measureText(ttft))}  ${withoutIcons(name)}`,
  description: withoutIcons(id),
  alwaysShow: true,
});

export async function slowestRequests(page: Page, subset: Subset, count: number): Promise<RequestItem[]> {
  const table = await page.session.query('requests', { ...subset, sort: SLOWEST_FIRST, columns: [], from: 0, count });
  return table.rows.map(itemOf);
}

export async function explainSlowest(page: Page): Promise<void> {
  const [slowest] = await slowestRequests(page, subsetOf(page.view), 1);
  if (!slowest) throw new Error(t('No request matches the filter.'));
  page.show(
    { tab: 'requests', listed: null, sort: SLOWEST_FIRST, requestId: slowest.id, diagnosisOf: 'request' },
    'waterfall',
  );
}

/** The backend searches as the user types, so the list never holds more than a screenful. */
function pickRequest(page: Page): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<RequestItem>();
  picker.placeholder = t('A trace id, free text or a filter. The slowest come first.');
  picker.ignoreFocusOut = true;
  let searching = Promise.resolve();
  const search = async (filter: string) => {
    picker.busy = true;
    const items = await slowestRequests(page, { ...subsetOf(page.view), filter, selection: null }, 50).catch(() => []);
    if (filter !== picker.value) return;
    picker.title = items.length === 0 ? t('No request matches. An id can be cut short.') : undefined;
    picker.items = items;
    picker.activeItems = items.slice(0, 1);
    picker.busy = false;
  };
  return new Promise((resolve) => {
    let accepted = false;
    picker.onDidChangeValue((filter) => void (searching = search(filter)));
    picker.onDidAccept(async () => {
      // Enter right after pasting an id means its match, not the list from before.
      const selected = picker.busy ? undefined : picker.selectedItems[0];
      await searching;
      // The search may have ended here before its result was drawn, and then the selection is from the old list too.
      const chosen = picker.items.find(({ id }) => id === selected?.id) ?? picker.items[0];
      // With no match the list stays open, and its title says so.
      accepted = chosen !== undefined;
      if (!chosen) return;
      resolve(chosen.id);
      picker.dispose();
    });
    picker.onDidHide(() => {
      if (accepted) return;
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
    searching = search('');
  });
}

export async function goToRequest(page: Page): Promise<void> {
  await page.session.backend();
  const requestId = await pickRequest(page);
  if (requestId === undefined) return;
  const shown = await page.session.query('counts', { ...subsetOf(page.view), requestId });
  const widen = shown.requestId === requestId ? {} : { filter: '', selection: null };
  page.show({ ...widen, tab: 'requests', listed: null, requestId, diagnosisOf: 'request' }, 'waterfall');
}

export async function breakDownBy(page: Page): Promise<void> {
  const keys = await page.session.query('groupKeys', subsetOf(page.view));
  const items = keys.map(({ key, values }) => ({
    key: key as string | null,
    label: withoutIcons(key),
    description: values === 1 ? t('1 value') : t('{count} values', { count: formatCount(values) }),
  }));
  if (page.view.groupBy !== null) items.unshift({ key: null, label: t('No grouping'), description: '' });
  if (items.length === 0) throw new Error(t('These requests have no labels to group by.'));
  const picked = await pickOne(items, t('Break the requests down by a label'));
  if (picked) page.show({ tab: 'overview', groupBy: picked.key }, 'groups');
}

export async function chooseColumns(page: Page): Promise<void> {
  const { available, usual } = await page.session.query('columns', { set: MAIN_SET });
  const shown = page.view.columns ?? usual;
  const items = available.map(({ key, title, formula }) => ({
    key,
    label: withoutIcons(words(title)),
    description: words(formula ?? ''),
    picked: shown.includes(key),
  }));
  const picked = await pickMany(items, t('Columns to show'));
  if (picked) page.show({ columns: picked.map(({ key }) => key) });
}

export async function switchMilestone(page: Page): Promise<void> {
  if (page.view.milestone === 'final-answer') return page.show(switchingTo('first-content', page.view));
  const countsOf = (set: string) => page.session.query('counts', { set, filter: '', selection: null, requestId: null });
  const sets = await Promise.all(Object.keys(page.session.sets).map(countsOf));
  if (sets.some(({ hasTwoMilestones }) => hasTwoMilestones)) page.show(switchingTo('final-answer', page.view));
  else void vscode.window.showInformationMessage(t('In these traces, the first content is the final answer.'));
}
