/** A measurement's settings as one list, in which picking a line edits it. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { DEFAULTS, MAX_CONCURRENCY, MAX_REQUESTS, planOf, type MeasureSettings } from '../../core/measure/plan';
import { pickOne, withoutIcons } from '../dialogs/picks';
import { problemOf } from '../dialogs/text-form';
import { t } from '../language';

/** Undefined where the user backed out. */
type Edit = Promise<Partial<MeasureSettings> | undefined>;

const planProblem = (settings: MeasureSettings) => problemOf(() => planOf(settings));

async function askText(prompt: string, value: string, problemIn: (text: string) => string | undefined) {
  const validateInput = (text: string) => (text.trim() === '' ? prompt : problemIn(text.trim()));
  const title = t('Measure an endpoint');
  return (await vscode.window.showInputBox({ title, prompt, value, validateInput, ignoreFocusOut: true }))?.trim();
}

async function askUrl({ url: current, model }: MeasureSettings): Edit {
  const prompt = t('The address of an OpenAI-compatible or Anthropic endpoint');
  const url = await askText(prompt, current, (text) => planProblem({ url: text, model }));
  return url ? { url } : undefined;
}

async function askModel(settings: MeasureSettings): Edit {
  const model = await askText(t("The model's name"), settings.model, () => undefined);
  return model ? { model } : undefined;
}

async function askFile(): Promise<string | undefined> {
  const title = t('A file with one prompt on each line');
  return (await vscode.window.showOpenDialog({ title }))?.[0]?.fsPath;
}

async function askPrompts(): Edit {
  const [builtIn, file] = [{ label: t('Built-in questions') }, { label: t('Choose a file…') }];
  const picked = await pickOne([builtIn, file], t('Prompts'));
  const prompts = picked === file ? await askFile() : undefined;
  return picked === builtIn || prompts ? { prompts } : undefined;
}

async function askVariation(settings: MeasureSettings): Edit {
  const withValue =
    (what: string, prompt: string, initial = '') =>
    async () => {
      const value = await askText(prompt, initial, (text) => planProblem({ ...settings, vary: `${what}=${text}` }));
      return value && `${what}=${value}`;
    };
  const choices = [
    { label: t('Nothing'), ask: null },
    { label: t('A warm connection against a new one'), ask: async () => 'connection' },
    {
      label: t('Two lengths of prompt'),
      ask: withValue('input-length', t('Two or more lengths, in words'), '200,2000'),
    },
    {
      label: t('Two levels of concurrency'),
      ask: withValue('concurrency', t('Two or more numbers of requests at once'), '1,4'),
    },
    { label: t('A cached prefix against a fresh one'), ask: async () => 'cache' },
    {
      label: t('Another address, such as a gateway'),
      ask: withValue('url', t('The other address, or several with commas between')),
    },
    { label: t('Another model'), ask: withValue('model', t("The other model's name, or several with commas between")) },
    { label: t('Another prompt file'), ask: () => askFile().then((path) => path && `prompts=${path}`) },
  ];
  const picked = await pickOne(choices, t('What should differ between two arms?'));
  const vary = await picked?.ask?.();
  return vary || picked?.ask === null ? { vary } : undefined;
}

/** `unit` is what the setting holds for each 1 that is typed. */
function countLine(settings: MeasureSettings, key: keyof typeof DEFAULTS, label: string, max: number, unit = 1) {
  const value = String((settings[key] ?? DEFAULTS[key]) / unit);
  const isValid = (text: string) => /^[1-9]\d*$/.test(text) && Number(text) <= max;
  const problem = t('Give a whole number from {min} to {max}.', { min: 1, max });
  const edit = async (): Edit => {
    const text = await askText(label, value, (typed) => (isValid(typed) ? undefined : problem));
    return text ? { [key]: Number(text) * unit } : undefined;
  };
  return { label, description: value, edit };
}

const linesOf = (settings: MeasureSettings) => [
  { label: t('Address'), description: settings.url, edit: askUrl },
  { label: t('Model'), description: settings.model, edit: askModel },
  { label: t('Vary'), description: settings.vary?.toString() ?? t('Nothing'), edit: askVariation },
  countLine(settings, 'requests', t('Requests in each arm'), MAX_REQUESTS),
  countLine(settings, 'concurrency', t('Requests at once'), MAX_CONCURRENCY),
  countLine(settings, 'maxTokens', t('Output cap, in tokens'), 1_000_000),
  countLine(settings, 'timeoutMs', t('Time-out for each request, in seconds'), 3600, 1000),
  { label: t('Prompts'), description: basename(settings.prompts ?? '') || t('Built-in questions'), edit: askPrompts },
];

async function firstSettings(): Promise<MeasureSettings | undefined> {
  const blank = { url: 'http://localhost:8000/v1', model: '' };
  const address = await askUrl(blank);
  const model = address && (await askModel(blank));
  return model && { ...blank, ...address, ...model };
}

export async function askSettings(last: MeasureSettings | undefined): Promise<MeasureSettings | undefined> {
  for (let settings = last ?? (await firstSettings()); settings;) {
    const problem = planProblem(settings);
    const start = { label: `$(play) ${t('Continue')}`, description: problem ?? '', edit: undefined };
    const lines = linesOf(settings).map((line) => ({ ...line, description: withoutIcons(line.description) }));
    const picked = await pickOne([start, ...lines], t('Measure an endpoint'));
    if (!picked) break;
    if (!picked.edit && !problem) return settings;
    settings = { ...settings, ...(await picked.edit?.(settings)) };
  }
  return undefined;
}
