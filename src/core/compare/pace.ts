/** The hypothesis that answers stream more slowly, whatever their first token does. */
import { about } from '../diagnosis/finding';
import type { Lead } from '../diagnosis/lead';
import { steadyStreamAdvice } from '../diagnosis/rules/streaming/stalls';
import { roundMs } from '../model/measure';
import { message } from '../text/message';
import { phrase } from '../text/phrase';
import { intervalAround } from './student';
import { paceOf, usualLengthOf, type Study } from './study';

export function paceLead({ pair, pace, matching }: Study): Lead | null {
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
  const [low, high] = intervalAround(pace.likeForLike, 95);
  return {
    hypothesis: {
      ...about(slower, sentence),
      title: message('Tokens come more slowly'),
      question: 'streaming',
      cause: 'decode-stall',
      subject: null,
      service: null,
      slices: [],
      where: where ? [where] : [],
      explainsMs: roundMs(args.extraMs),
      intervalMs: test === 'mean' ? [roundMs(low * tokens), roundMs(high * tokens)] : null,
      strength: test === 'mean' && !pair.isBlind ? 'strong' : 'moderate',
      evidenceFor: [],
      evidenceAgainst: [],
    },
    ...steadyStreamAdvice(),
    gaps: [],
    spreadMs: pace.likeForLike.error * Math.sqrt(matching.size / 2) * tokens,
  };
}
