/** The words of a ranking, which reports and the editor share. */
import { RANK_CONFIDENCE, type RankedGroup, type Ranking } from '../compare/ranking';
import { joined, message, translatable, type Text } from '../text/message';
import { formatMs } from '../text/numbers';

/** Two groups are a comparison, which says much more. */
export const FEWEST_RANKED = 3;

const endText = (ms: number): Text => (Number.isFinite(ms) ? formatMs(ms) : message('no answer'));

export const rankedFigureText = ({ figure }: Pick<RankedGroup, 'figure'>): Text => (figure ? endText(figure.ms) : '');

export function rankedIntervalText({ figure }: Pick<RankedGroup, 'figure'>): Text {
  if (!figure?.intervalMs) return message('too few requests');
  const [low, high] = figure.intervalMs;
  if (low === high) return endText(low);
  const range = joined([endText(low), endText(high)], ' … ');
  return figure.mayBeHigher && Number.isFinite(high) ? message('{range} or more', { range }) : range;
}

const UP_TO: Record<Ranking['upTo'], string | null> = {
  end: null,
  'model-reply': translatable("The wait is not recorded to its end, so they are ranked up to the model's first reply."),
  'model-call': translatable(
    'First content is not recorded, so they are ranked only up to the start of the model call.',
  ),
};

export function rankingNote({ percentile, upTo }: Pick<Ranking, 'percentile' | 'upTo'>): Text {
  const rule = message(
    'Ranked at P{percentile}, with retries included and failures counted as late. A rank is one more than the number that are clearly quicker ({confidence}%).',
    { percentile, confidence: RANK_CONFIDENCE },
  );
  return UP_TO[upTo] ? joined([rule, message(UP_TO[upTo])]) : rule;
}
