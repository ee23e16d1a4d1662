/** Words that several parts of a comparison share. */
import { joined, listed, message, translatable, type Text } from '../text/message';
import { formatShare } from '../text/numbers';
import { phrase, type Phrase } from '../text/phrase';
import type { Label } from './label-changes';
import type { Tally } from './tally';
import type { SideKey, Verdict } from './types';

export const VERDICT_NAMES: Record<Verdict, string> = {
  regressed: translatable('Regressed'),
  improved: translatable('Improved'),
  'mix-shift': translatable('Mix shift'),
  unchanged: translatable('Unchanged'),
  inconclusive: translatable('Inconclusive'),
};

export const SIDE_NAMES: Record<SideKey, string> = { before: translatable('Before'), after: translatable('After') };

export const sideName = (side: SideKey): Text => message(SIDE_NAMES[side]);

const VALUES_NAMED = 2;

/** `v12`, or `v11 70%, v12 30%`. */
export function valuesText(tally: Tally, side: SideKey): Text {
  const values = tally.valuesOn(side);
  const named = values.map(({ value, share }) => {
    const name = value ?? message('(none)');
    return values.length === 1 ? name : joined([name, formatShare(share)]);
  });
  return listed(named, VALUES_NAMED);
}

export const changesText = (labels: readonly Label[]): Text =>
  joined(
    labels.map(({ key, tally }) => joined([key, valuesText(tally, 'before'), '→', valuesText(tally, 'after')])),
    '; ',
  );

export const promptOrQuestions = (): Phrase =>
  phrase(
    'change.prompt-or-questions',
    'No version changed with it, so a heavier prompt cannot be told from a shift to longer questions.',
  );
