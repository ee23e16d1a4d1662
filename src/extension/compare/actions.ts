/** What a comparison's buttons do, and the palette's commands while it is in front. */
import type { Action } from '../../protocol';
import { pairOf } from '../../protocol/comparison';
import { comparisonOf } from '../../protocol/view-state';
import { copyEvidence } from '../assistant/copy-evidence';
import { undoCorrection } from '../commands/config-file';
import { switchMilestone } from '../commands/explore';
import { pageActions } from '../commands/page-actions';
import { readPart } from '../commands/read-part';
import { copyText, pickFormat, saveReport } from '../commands/share';
import { reportingErrors } from '../dialogs/messages';
import { pickMany, withoutIcons } from '../dialogs/picks';
import { editorBundle, t } from '../language';
import type { PageActions } from '../pages/page';
import type { Pages } from '../pages/pages';
import type { OpenComparison } from './comparisons';

async function chooseGroups({ page, source }: OpenComparison): Promise<void> {
  const { available, used } = await page.session.query('comparedKeys', pairOf(source, page.view));
  if (available.length === 0) throw new Error(t('These requests have no labels to group by.'));
  const picked = await pickMany(
    available.map((key) => ({ key, label: withoutIcons(key), picked: used.includes(key) })),
    t('Compare only requests that agree in these labels'),
  );
  if (picked) page.show({ comparison: { ...comparisonOf(page.view), groupBy: picked.map(({ key }) => key) } });
}

async function copyComparison({ page, source }: OpenComparison): Promise<void> {
  const backend = await page.session.backend();
  await copyText(
    await backend.call('comparisonMarkdown', { ...pairOf(source, page.view), bundle: editorBundle() }),
    t('Copied the comparison as Markdown.'),
  );
}

async function exportComparison({ page, source }: OpenComparison): Promise<void> {
  const choice = await pickFormat(t('Export the comparison, without private values'), [
    'html',
    'markdown',
    'csv',
    'json',
  ]);
  if (!choice) return;
  const pair = pairOf(source, page.view);
  const { behind, requestIds } = comparisonOf(page.view);
  await saveReport(page, choice, (backend, place) =>
    backend.call('writeComparison', { pair, format: choice.format, shown: { behind, requestIds }, ...place }),
  );
}

/** By the name of the command, or of the action, that they stand in for. */
export const COMPARISON_COMMANDS: Partial<Record<string, (comparison: OpenComparison) => unknown>> = {
  breakDownBy: chooseGroups,
  copyDiagnosis: copyComparison,
  copyEvidence: ({ page, source }) => copyEvidence(page, { kind: 'comparison', pair: pairOf(source, page.view) }),
  exportReport: exportComparison,
  switchMilestone: ({ page }) => switchMilestone(page),
  undoCorrection: ({ page }) => undoCorrection(page),
  readPart: ({ page }) => readPart(page),
  diagnose: ({ page }) => page.show({}, 'diagnosis'),
  showMissingEvidence: ({ page }) => page.show({}, 'missing-evidence'),
};

export function comparisonActions(pages: Pages, comparison: OpenComparison): PageActions {
  const usual = pageActions(pages, comparison.page);
  const run = (name: Action | 'copyDiagnosis') =>
    reportingErrors(pages.environment, () => COMPARISON_COMMANDS[name]!(comparison));
  return {
    ...usual,
    act: (params, options) =>
      Object.hasOwn(COMPARISON_COMMANDS, params.action) ? run(params.action) : usual.act(params, options),
    copyDiagnosis: () => run('copyDiagnosis'),
  };
}
