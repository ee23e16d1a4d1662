/** Words that several parts of a comparison share. */
import { joined, message, translatable, type Text } from '../text/message';
import { formatMs, formatShare } from '../text/numbers';
import { phrase, type Phrase } from '../text/phrase';
import type { Label, Tally } from './label-changes';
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
export function valuesText(tally: Tally, side: SideKey): Text {
  const values = tally.valuesOn(side);
  const named = values.slice(0, VALUES_NAMED).map(({ value, share }) => {
    const name = value ?? message('(none)');
    return values.length === 1 ? name : joined([name, formatShare(share)]);
  });
  return joined([...named, ...(values.length > VALUES_NAMED ? ['…'] : [])], ', ');
}

export const changesText = (labels: readonly Label[]): Text =>
  joined(
    labels.map(({ key, tally }) => joined([key, valuesText(tally, 'before'), '→', valuesText(tally, 'after')])),
    '; ',
  );

const NAMED = 3;

export const listed = (names: readonly Text[]): Text =>
  joined([...names.slice(0, NAMED), ...(names.length > NAMED ? ['…'] : [])], ', ');

export const promptOrQuestions = (): Phrase =>
  phrase(
    'change.prompt-or-questions',
    'No version changed with it, so a heavier prompt cannot be told from a shift to longer questions.',
  );
