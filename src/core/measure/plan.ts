/** What a measurement sends: one arm, or several that differ in one thing. */
import { InputError } from '../formats/input-error';
import { message } from '../text/message';

export const APIS = ['openai', 'anthropic'] as const;
export type Api = (typeof APIS)[number];

/** The label that tells the arms apart. */
export const ARM_LABEL = 'experiment.arm';
export const MEASURING_SERVICE = 'ttft-lens-measure';

export const DEFAULTS = { requests: 20, concurrency: 1, maxTokens: 64, warmUp: 1, timeoutMs: 60_000, seed: 1 };
/** These three only catch a slip of the keyboard, before it costs money. */
export const MAX_CONCURRENCY = 1000;
export const MAX_REQUESTS = 100_000;
export const MAX_INPUT_WORDS = 1_000_000;

/** As the user gave them. They hold no key. */
export interface MeasureSettings extends Partial<typeof DEFAULTS> {
  readonly url: string;
  readonly model: string;
  readonly api?: Api;
  readonly prompts?: string;
  readonly inputLength?: number;
  readonly fresh?: boolean;
  /** `what` or `what=values`. Several of them name one thing, and their values add up. */
  readonly vary?: string | readonly string[];
  /** Merged into each request's body. A null removes that field. */
  readonly body?: Readonly<Record<string, unknown>>;
}

export interface Arm {
  readonly name: string;
  readonly url: string;
  readonly api: Api;
  readonly model: string;
  readonly concurrency: number;
  readonly connection: 'warm' | 'cold';
  /** The path of a prompt file. Without one there are built-in questions. */
  readonly prompts: string | undefined;
  /** Words of filler ahead of each prompt. */
  readonly inputLength: number;
  /** Whether each prompt opens with something new, with what the others open with, or as it was given. */
  readonly prefix: 'fresh' | 'cached' | 'given';
}

export interface Plan extends Omit<typeof DEFAULTS, 'concurrency'> {
  /** The baseline first. */
  readonly arms: readonly Arm[];
  readonly varies: string | undefined;
  readonly body: MeasureSettings['body'];
}

/** Providers cache no prefix under about 1,000 tokens, and some none under 4,000. */
const CACHED_WORDS = 4500;

/** Azure's own model service. Any other host under `azure.com`, such as a `cloudapp`, is somebody's own server. */
export const isAzureOpenAi = ({ hostname }: URL): boolean =>
  /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/.test(hostname);

/** The address to post to. A base with no path gets `/v1`, or at Azure `/openai/v1`, and a whole address is left as it is. */
function endpointOf(base: string, chosen: Api | undefined): Pick<Arm, 'url' | 'api'> {
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base)) {
    throw new InputError(message('Give the address with http:// or https://, such as http://localhost:8000/v1.'));
  }
  const url = new URL(base);
  if (url.username || url.password) throw new InputError(message('Give the key in a variable, not in the address.'));
  const given = url.pathname.replace(/\/+$/, '');
  const path = isAzureOpenAi(url) && chosen !== 'anthropic' && /^(\/openai)?$/.test(given) ? '/openai/v1' : given;
  const api =
    chosen ?? (/(^|\.)anthropic\.com$/.test(url.hostname) || path.endsWith('/messages') ? 'anthropic' : 'openai');
  const ending = api === 'anthropic' ? '/messages' : '/chat/completions';
  const needsVersion = path === '' || (api === 'anthropic' && !/\/v\d+$/.test(path));
  url.pathname = path.endsWith(ending) ? path : `${path}${needsVersion ? '/v1' : ''}${ending}`;
  return { url: url.href, api };
}

function numbersOf(what: string, texts: readonly string[], usual: number[], max: number): number[] {
  if (texts.length === 0) return usual;
  const numbers = texts
    .flatMap((text) => text.split(','))
    .map((part) => (/^\s*\d+\s*$/.test(part) ? Number(part) : NaN));
  const areDifferent = numbers.length > 1 && new Set(numbers).size === numbers.length;
  if (areDifferent && numbers.every((one) => one >= 1 && one <= max)) return numbers;
  throw new InputError(
    message('To vary {what}, give two or more different whole numbers from 1 to {max}, as in {what}=1,4.', {
      what,
      max: String(max),
    }),
  );
}

/**
 * The baseline, and an arm for each other value. A list may name the baseline's value too. Alone, that value is a
 * second arm, which shows how far two runs of one thing differ.
 */
function armsFor(
  what: string,
  baseline: string | undefined,
  values: readonly string[],
  changeOf: (value: string) => Partial<Arm>,
): Partial<Arm>[] {
  if (values.length === 0 || values.includes('')) {
    throw new InputError(message('To vary {what}, name the other one, as in {what}=OTHER.', { what }));
  }
  const distinct = [...new Set(values)];
  const others = distinct.length > 1 ? distinct.filter((value) => value !== baseline) : distinct;
  return [{}, ...others.map(changeOf)].map((change, at) => ({ name: `${what}-${at + 1}`, ...change }));
}

const splitAll = (texts: readonly string[], separator: RegExp) => texts.flatMap((text) => text.split(separator));

/** `texts` are what follows each `what=`. */
type Variation = (texts: readonly string[], settings: MeasureSettings) => Partial<Arm>[];

const VARIATIONS: Readonly<Record<string, Variation>> = {
  connection: () => [{ name: 'warm' }, { name: 'cold', connection: 'cold' }],
  'input-length': (texts) =>
    numbersOf('input-length', texts, [200, 2000], MAX_INPUT_WORDS).map((inputLength) => ({
      name: `length-${inputLength}`,
      inputLength,
      prefix: 'fresh',
    })),
  concurrency: (texts) =>
    numbersOf('concurrency', texts, [1, 4], MAX_CONCURRENCY).map((concurrency) => ({
      name: `concurrency-${concurrency}`,
      concurrency,
    })),
  cache: (_, { inputLength = CACHED_WORDS }) =>
    (['cached', 'fresh'] as const).map((prefix) => ({ name: prefix, prefix, inputLength })),
  // An address may hold a comma of its own, and so may a path.
  url: (texts, { url, api }) =>
    armsFor('url', url, splitAll(texts, /,\s*(?=https?:\/\/)/i), (one) => endpointOf(one, api)),
  model: (texts, { model }) => armsFor('model', model, splitAll(texts, /\s*,\s*/), (one) => ({ model: one })),
  prompts: (texts, { prompts }) => armsFor('prompts', prompts, texts, (one) => ({ prompts: one })),
};

function variationOf(settings: MeasureSettings): { varies?: string; changes: Partial<Arm>[] } {
  const given = [settings.vary ?? []].flat().map((text) => /^([^=]*)(?:=(.*))?$/s.exec(text)!);
  const [varies, another] = new Set(given.map(([, what]) => what!));
  if (varies === undefined) return { changes: [{}] };
  if (!Object.hasOwn(VARIATIONS, varies)) {
    throw new InputError(message('What can be varied: {names}.', { names: Object.keys(VARIATIONS).join(', ') }));
  }
  if (another !== undefined) throw new InputError(message('Vary one thing in a run, or a change has no one cause.'));
  const texts = given.flatMap(([, , text]) => text ?? []);
  if (texts.length > 0 && (varies === 'connection' || varies === 'cache')) {
    throw new InputError(message('To vary {what}, give no value.', { what: varies }));
  }
  if (varies === 'prompts' && settings.prompts === undefined) {
    throw new InputError(message('To vary the prompts, give a prompt file for the first arm too.'));
  }
  return { varies, changes: VARIATIONS[varies]!(texts, settings) };
}

/** Throws an `InputError` that says what to mend. */
export function planOf(settings: MeasureSettings): Plan {
  const { model, prompts, inputLength = 0, fresh, body } = settings;
  const setting = (key: keyof typeof DEFAULTS) => settings[key] ?? DEFAULTS[key];
  const base: Arm = {
    name: '',
    ...endpointOf(settings.url, settings.api),
    model,
    concurrency: setting('concurrency'),
    connection: 'warm',
    prompts,
    inputLength,
    prefix: fresh || prompts === undefined ? 'fresh' : 'given',
  };
  const { varies, changes } = variationOf(settings);
  return {
    arms: changes.map((change) => ({ ...base, ...change })),
    varies,
    body,
    requests: setting('requests'),
    maxTokens: setting('maxTokens'),
    warmUp: setting('warmUp'),
    timeoutMs: setting('timeoutMs'),
    seed: setting('seed'),
  };
}

/** The label that a ranking of the arms goes by. A model's name says more than its arm's. */
export const rankingKeyOf = ({ varies }: Plan): string => (varies === 'model' ? 'model' : ARM_LABEL);

/** Without the query string, which may hold a key. */
export const addressOf = ({ url }: Arm): string => url.replace(/[?#].*/s, '');
