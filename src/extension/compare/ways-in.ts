/** The ways to start a comparison. */
import * as vscode from 'vscode';
import { sideNames } from '../../core/compare/names';
import { bySide, type BySide } from '../../core/compare/types';
import { WHOLE_SET, type PairSource, type SplitChoices } from '../../protocol/comparison';
import { MAIN_SET } from '../../protocol/view-state';
import { pickOne, withoutIcons } from '../dialogs/picks';
import { t } from '../language';
import type { Page } from '../pages/page';
import type { Pages } from '../pages/pages';
import { isUri, nameOf, setName } from '../uris';
import type { Carried } from './comparisons';

type Uris = readonly vscode.Uri[];
type ShowSplit = (source: PairSource) => void;
type Choice = vscode.QuickPickItem & { choose(): PromiseLike<Uris | void> | Uris };

function compareSets(pages: Pages, sets: BySide<Uris>, byTime = false, carried?: Carried): void {
  const ends = sideNames(bySide((side) => sets[side][0]!.path));
  const names = bySide((side) => setName(sets[side], ends[side]));
  pages.comparisons.show(sets, { kind: 'sets', names, byTime }, carried);
}

async function pickSet(pages: Pages, title: string, except?: Page, more: readonly Choice[] = []): Promise<Uris | void> {
  const open = pages.all().filter((page) => page !== except);
  const choices: Choice[] = [
    ...open.map((page) => ({
      label: `$(pulse) ${withoutIcons(page.panel.title)}`,
      choose: () => page.session.sets[MAIN_SET]!,
    })),
    {
      label: `$(go-to-file) ${t('Trace files…')}`,
      choose: () => vscode.window.showOpenDialog({ title, canSelectMany: true }),
    },
    {
      label: `$(folder-opened) ${t('A folder…')}`,
      choose: () => vscode.window.showOpenDialog({ title, canSelectFiles: false, canSelectFolders: true }),
    },
    ...more,
  ];
  return (await pickOne(choices, title))?.choose();
}

/** The Explorer passes the clicked item and the selection, a caller may pass the two sides, and the palette nothing. */
export async function compareTwoSets(pages: Pages, first: unknown, second: unknown): Promise<void> {
  if (isUri(first) && isUri(second)) return compareSets(pages, { before: [first], after: [second] });
  const selected = Array.isArray(second) ? second.filter(isUri) : [];
  if (selected.length === 2) return compareSets(pages, { before: [selected[0]!], after: [selected[1]!] }, true);
  const before = await pickSet(pages, t('Before: the earlier traces'));
  const after = before && (await pickSet(pages, t('After: the later traces')));
  if (before && after) compareSets(pages, { before, after });
}

/** The two halves of "Select for TTFT Compare", then "Compare TTFT with Selected". */
export function selectionCommands(pages: Pages) {
  let selected: vscode.Uri | undefined;
  return {
    async select(uri: unknown): Promise<void> {
      if (!isUri(uri)) return;
      selected = uri;
      await vscode.commands.executeCommand('setContext', 'ttftLens.hasSelectedForCompare', true);
      vscode.window.setStatusBarMessage(
        withoutIcons(t('Selected {name} as the earlier side.', { name: nameOf(uri) })),
        5000,
      );
    },
    compare(uri: unknown): void {
      if (selected && isUri(uri)) compareSets(pages, { before: [selected], after: [uri] });
    },
  };
}

async function pickValue(values: readonly string[], placeHolder: string): Promise<string | undefined> {
  const items = values.map((value) => ({ value, label: withoutIcons(value) }));
  return (items.length === 1 ? items[0] : await pickOne(items, placeHolder))?.value;
}

async function splitByLabel(show: ShowSplit, { labels }: SplitChoices): Promise<void> {
  const items = labels.map((label) => ({
    ...label,
    label: withoutIcons(label.key),
    description: withoutIcons(label.values.slice(0, 5).join(', ')),
  }));
  const picked = await pickOne(items, t('The label whose values are the two sides'));
  if (!picked) return;
  const { key, values } = picked;
  const before = values.length === 2 ? values[0] : await pickValue(values, t('Before: a value of {key}', { key }));
  if (before === undefined) return;
  const after = await pickValue(
    values.filter((value) => value !== before),
    t('After: a value of {key}', { key }),
  );
  if (after !== undefined) show({ kind: 'label', key, values: { before, after } });
}

async function splitAtTime(show: ShowSplit, [from, middle, to]: NonNullable<SplitChoices['times']>): Promise<void> {
  const prompt = t('A moment between {from} and {to} UTC, such as that of a release', { from, to });
  const epochMsOf = (text: string) =>
    Date.parse(
      text
        .trim()
        .replace(' ', 'T')
        .replace(/(T[\d:.]+)$/, '$1Z'),
    );
  const isInside = (text: string) => epochMsOf(text) > epochMsOf(from) && epochMsOf(text) <= epochMsOf(to);
  const time = await vscode.window.showInputBox({
    prompt,
    value: middle,
    ignoreFocusOut: true,
    validateInput: (text) => (isInside(text) ? null : prompt),
  });
  if (time) show({ kind: 'time', time: time.trim() });
}

/** Holds an open set against another, or one part of it against another part, with the page's filter and sample. */
export async function compareWith(pages: Pages, page: Page): Promise<void> {
  const uris = page.session.sets[MAIN_SET]!;
  const choices = await page.session.query('splitChoices', { set: MAIN_SET });
  const { labels, times } = choices;
  const carried = { filter: page.view.filter, milestone: page.view.milestone, excerpt: page.session.excerpt };
  const showSplit: ShowSplit = (source) => pages.comparisons.show({ [WHOLE_SET]: uris }, source, carried);
  const byLabel = {
    label: `$(tag) ${t('Itself, split by a label…')}`,
    choose: () => splitByLabel(showSplit, choices),
  };
  const atTime = times && {
    label: `$(history) ${t('Itself, split at a moment…')}`,
    choose: () => splitAtTime(showSplit, times),
  };
  const splits = [...(labels.length > 0 ? [byLabel] : []), ...(atTime ? [atTime] : [])];
  const other = await pickSet(pages, t('Compare {name} with', { name: page.panel.title }), page, splits);
  if (!other) return;
  // Both sides are read alike, and another recording seldom has traces in this one's stretch of time.
  const { sample, sinceEpochMs, untilEpochMs } = carried.excerpt;
  compareSets(pages, { before: other, after: uris }, true, { ...carried, excerpt: { sample } });
  if ((sinceEpochMs ?? untilEpochMs) !== undefined) {
    void vscode.window.showInformationMessage(
      t(
        'The comparison does not keep the time range, which would hold for both sets. To set one, use "Read Part of the Traces…".',
      ),
    );
  }
}
