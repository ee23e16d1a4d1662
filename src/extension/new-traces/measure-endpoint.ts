/** "Measure an Endpoint…": asks what to send, shows where it will go, sends it, and opens the result. */
import * as vscode from 'vscode';
import { KEY_VARIABLES } from '../../core/measure/apis';
import { addressOf, ARM_LABEL, planOf, rankingKeyOf, type MeasureSettings, type Plan } from '../../core/measure/plan';
import { countsOf } from '../../core/measure/schedule';
import { failuresText } from '../../core/measure/tally';
import { WHOLE_SET } from '../../protocol/comparison';
import { askKey } from '../dialogs/keys';
import { asPlainText } from '../dialogs/messages';
import type { Environment } from '../environment';
import { t, words } from '../language';
import type { Pages } from '../pages/pages';
import { askSettings } from './measure-form';
import { newTraceFile } from './new-trace-file';
import { runStoppable } from './stoppable';

const LAST_SETTINGS = 'measure.settings';

type Keys = (string | null)[];

async function askKeys({ context }: Environment, { arms }: Plan): Promise<Keys | undefined> {
  const byOrigin = new Map<string, string | null>();
  for (const arm of arms) {
    const { origin } = new URL(arm.url);
    const key = byOrigin.has(origin)
      ? byOrigin.get(origin)
      : await askKey(context.secrets, arm.url, KEY_VARIABLES[arm.api]);
    if (key === undefined) return undefined;
    byOrigin.set(origin, key);
  }
  return arms.map(({ url }) => byOrigin.get(new URL(url).origin) ?? null);
}

async function confirm(plan: Plan, keys: Keys, uri: vscode.Uri): Promise<boolean> {
  const { measured, warmUp } = countsOf(plan);
  const targets = plan.arms.map((arm, at) => {
    const args = { model: arm.model, address: addressOf(arm) };
    return keys[at] ? t('{model} at {address}, with your key', args) : t('{model} at {address}, with no key', args);
  });
  const detail = [
    ...new Set(targets),
    '',
    t('{warmUp} of them warm up. Each asks for up to {maxTokens} tokens, which the provider may charge for.', {
      warmUp,
      maxTokens: plan.maxTokens,
    }),
    t('The times go to {path}.', { path: uri.fsPath }),
  ].join('\n');
  const question = t('Send {count} requests?', { count: measured + warmUp });
  return Boolean(await vscode.window.showInformationMessage(question, { modal: true, detail }, t('Send')));
}

export async function measureEndpoint(pages: Pages): Promise<void> {
  const { environment } = pages;
  const { globalState } = environment.context;
  const settings = await askSettings(globalState.get<MeasureSettings>(LAST_SETTINGS));
  if (!settings) return;
  // A query string may hold a key, and this state is plain text.
  await globalState.update(LAST_SETTINGS, `${settings.url}${settings.vary}`.includes('?') ? undefined : settings);
  const plan = planOf(settings);
  const keys = await askKeys(environment, plan);
  const uri = await newTraceFile(environment, 'measure');
  if (!keys || !(await confirm(plan, keys, uri))) return;

  const tally = await runStoppable(environment, {
    title: t('Measuring…'),
    stop: 'stopMeasuring',
    work: (backend, options) => backend.call('measure', { plan, keys, path: uri.fsPath }, options),
  });
  const failures = failuresText(tally);
  if (failures) void vscode.window.showWarningMessage(asPlainText(words(failures)));
  const [before, after] = tally.arms;
  if (tally.arms.length > 2) {
    (await pages.openSet([uri]))?.show({ groupBy: rankingKeyOf(plan) }, 'groups');
  } else if (before && after) {
    pages.comparisons.show({ [WHOLE_SET]: [uri] }, { kind: 'label', key: ARM_LABEL, values: { before, after } });
  } else if (tally.recorded > 0) await pages.openSet([uri]);
}
