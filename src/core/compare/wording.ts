/** Words that several parts of a comparison share. */
import { formatMs, formatShare } from '../text/numbers';
import { phrase, type Phrase } from '../text/phrase';
import { t, translatable } from '../text/translate';
import type { Label, Tally } from './labels';
import type { SideKey, Verdict } from './types';

export const VERDICT_NAMES: Record<Verdict, string> = {
  regressed: translatable('Regressed'),
  improved: translatable('Improved'),
  'mix-shift': translatable('Mix shift'),
  unchanged: translatable('Unchanged'),
  inconclusive: translatable('Inconclusive'),
};

export const SIDE_NAMES: Record<SideKey, string> = { before: translatable('Before'), after: translatable('After') };

export const signedMs = (ms: number): string => (ms >= 0.05 ? '+' : '') + formatMs(ms);

/** `+382 … +467 ms` where the units agree. */
export function signedRange([lowMs, highMs]: readonly [number, number]): string {
  const [low, high] = [signedMs(lowMs), signedMs(highMs)];
  if (low === high) return low;
  return `${low.endsWith('ms') === high.endsWith('ms') ? low.replace(/ m?s$/, '') : low} … ${high}`;
}

const VALUES_NAMED = 2;

/** `v12`, or `v11 70%, v12 30%`. */
export function valuesText(tally: Tally, side: SideKey): string {
  const values = tally.valuesOn(side);
  const named = values.slice(0, VALUES_NAMED).map(({ value, share }) => {
    const name = value ?? t('(none)');
    return values.length === 1 ? name : `${name} ${formatShare(share)}`;
  });
  return [...named, ...(values.length > VALUES_NAMED ? ['…'] : [])].join(', ');
}

export const changesText = (labels: readonly Label[]): string =>
  labels.map(({ key, tally }) => `${key} ${valuesText(tally, 'before')} → ${valuesText(tally, 'after')}`).join('; ');

const NAMED = 3;

export const listed = (names: readonly string[]): string =>
  [...names.slice(0, NAMED), ...(names.length > NAMED ? ['…'] : [])].join(', ');

export const promptOrQuestions = (): Phrase =>
  phrase(
    'change.prompt-or-questions',
    'No version changed with it, so a heavier prompt cannot be told from a shift to longer questions.',
  );
