/** The hypothesis that answers stream more slowly, whatever their first token does. */
import type { RankedHypothesis } from '../diagnosis/assemble';
import { about } from '../diagnosis/finding';
import { hypothesisOf } from '../diagnosis/hypothesis';
import { steadyStreamAdvice } from '../diagnosis/rules/streaming/stalls';
import { message } from '../text/message';
import { phrase } from '../text/phrase';
import { driftCaveat } from './drift';
import { paceOf, usualLengthOf } from './pair';
import type { Study } from './study';
import { CONFIDENCE } from './types';

export function paceHypothesis(study: Study): RankedHypothesis | null {
  const { pair, pace, matching } = study;
  if (pace?.verdict !== 'regressed') return null;
  const { means, ms, where, test } = pace.shift!;
  const [tokens, paceMs] = [usualLengthOf(pair), paceOf(pair)];
  const slower = pair.at(pair.rows.after.filter((row) => paceMs[row]! > (means.before + means.after) / 2));
  const args = { ms: means.after, beforeMs: means.before, tokens: Math.round(tokens), extraMs: ms * tokens };
  const sentence =
    test === 'tail'
      ? phrase('decode-stall.tail-change', 'In the slowest answers a token takes {ms}, up from {beforeMs}.', args)
      : phrase(
          'decode-stall.change',
          'A token takes {ms}, up from {beforeMs}. An answer of {tokens} tokens streams {extraMs} longer.',
          args,
        );
  const [low, high] = pace.shift!.intervalMs;
  const drift = driftCaveat(study);
  return {
    hypothesis: hypothesisOf(about(slower, sentence), {
      title: message('Tokens come more slowly'),
      question: 'streaming',
      cause: 'decode-stall',
      where: where ? [where] : [],
      explainsMs: args.extraMs,
      intervalMs: test === 'mean' ? [low * tokens, high * tokens] : null,
      confidence: CONFIDENCE,
      strength: test === 'mean' && !pair.lacksFirstContent && !drift ? 'strong' : 'moderate',
      evidenceAgainst: [drift],
    }),
    ...steadyStreamAdvice(),
    missingEvidence: [],
    spreadMs: pace.likeForLike.standardError * Math.sqrt(matching.size / 2) * tokens,
  };
}
