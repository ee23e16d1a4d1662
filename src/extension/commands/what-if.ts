import * as vscode from 'vscode';
import { durationMsOf } from '../../core/filter';
import { formatMs } from '../../core/text/numbers';
import { changeFlag, halving, quoted } from '../../core/what-if/changes';
import { MAIN_SET, subsetOf, trying } from '../../protocol/view-state';
import { pickOne, withoutIcons } from '../dialogs/picks';
import { t, words } from '../language';
import type { Page } from '../pages/page';
import { copyText } from './share';

async function seekTarget(page: Page): Promise<void> {
  const text = await vscode.window.showInputBox({
    prompt: t('The wait to reach at P95, such as 800ms or 1.5s'),
    validateInput: (typed) => (durationMsOf(typed) > 0 ? undefined : t('Give a duration, such as 800ms or 1.5s.')),
    ignoreFocusOut: true,
  });
  if (text === undefined) return;
  page.show({
    tab: 'whatIf',
    whatIf: { trials: [], target: { ms: durationMsOf(text), percentile: 95 }, isSeeking: true },
  });
}

/** "What If…": a step to try halving, or a wait to reach. */
export async function askWhatIf(page: Page): Promise<void> {
  const choices = page.session.query('changeable', subsetOf(page.view)).then(({ steps }) => [
    { label: `$(target) ${t('Find a way to a target…')}`, take: () => seekTarget(page) },
    ...steps.map(({ label, name, savedMsIfFree }) => ({
      label: withoutIcons(words(name)),
      description: t('saves up to {duration}', { duration: formatMs(savedMsIfFree) }),
      take: () => page.show(trying(halving(label), page.view)),
    })),
  ]);
  await (await pickOne(choices, t('Which step would you change?')))?.take();
}

export async function copyWhatIfCommand({ session, view }: Page): Promise<void> {
  const { trials } = await session.query('whatIf', { ...subsetOf(view), ...view.whatIf });
  const { filter, milestone, selection, whatIf } = view;
  const command = [
    'ttft-lens what-if',
    ...session.sets[MAIN_SET]!.map((uri) => quoted(vscode.workspace.asRelativePath(uri, false))),
    ...trials.flatMap(({ change, isOn, problem }) => (isOn && !problem ? changeFlag(change) : [])),
    whatIf.target && `--target ${whatIf.target.ms}ms --percentile ${whatIf.target.percentile}`,
    filter && `--where ${quoted(filter)}`,
    milestone === 'final-answer' && '--milestone final-answer',
  ];
  await copyText(
    command.filter(Boolean).join(' '),
    selection ? t('Copied. The command replays all the filtered requests, not only the selection.') : t('Copied.'),
  );
}
