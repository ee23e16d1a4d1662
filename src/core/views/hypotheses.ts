/** The words around a hypothesis. */
import type { Hypothesis } from '../diagnosis/types';
import { message, translatable, type Text } from '../text/message';
import { formatRange } from '../text/numbers';

export const QUESTION_NAMES: Record<Hypothesis['question'], string> = {
  change: translatable('What changed?'),
  tail: translatable('Why are the slow requests slower?'),
  typical: translatable('Where does the usual wait go?'),
  streaming: translatable('What slows the answer after its first token?'),
};

export const STRENGTH_NAMES: Record<Hypothesis['strength'], string> = {
  strong: translatable('strong evidence'),
  moderate: translatable('moderate evidence'),
  weak: translatable('weak evidence'),
};

export const explainsText = ({
  explainsMs: ms,
  intervalMs,
  confidence = 95,
}: Pick<Hypothesis, 'explainsMs' | 'intervalMs' | 'confidence'>): Text =>
  intervalMs
    ? message('explains {ms} ({confidence}%: {range})', { ms, confidence, range: formatRange(...intervalMs) })
    : message('explains {ms}', { ms });
