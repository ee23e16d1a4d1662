import { PRESETS } from '../../../budgets';
import { variance } from '../../../stats/moments';
import { chunkGapsMs } from '../../../stats/stalls';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { steadyStreamAdvice } from './stalls';
import { cohortIn, streamHypothesis, type StreamRule } from './stream';

/** Fewer slow or uneven answers are outliers, which the table of requests shows. */
const MIN_SHARE = 0.1;

/** Tokens that come slower for one cohort, or slower than people read. */
export const slowPace: StreamRule = (streams) => {
  const { sample, paceMs, usualLength, preset } = streams;
  const { ms: targetMs, toleranceMs } = preset.betweenTokens ?? PRESETS.rag.betweenTokens!;
  const cohort = cohortIn(
    streams,
    paceMs.map((ms) => ms * usualLength),
  );
  const affected = cohort ? Float64Array.from(cohort.members) : paceMs.map((ms) => Number(ms > targetMs + toleranceMs));
  if (!cohort && streams.sample.meanWhere(affected) < MIN_SHARE) return null;
  const usualMs = cohort ? cohort.outsideMs / usualLength : targetMs;
  const args = {
    ms: streams.sample.meanWhere(paceMs, (row) => affected[row]),
    usualMs,
    share: streams.sample.meanWhere(affected),
  };
  const length = phrase(
    'pace.length',
    'An answer of the median length, {tokens} tokens, takes {extraMs} longer to stream.',
    {
      extraMs: (args.ms - usualMs) * usualLength,
      tokens: Math.round(usualLength),
    },
  );
  return streamHypothesis(streams, {
    cause: 'decode-stall',
    title: message('Tokens come slowly'),
    sentence: cohort
      ? phrase(
          'decode-stall.cohort',
          'A token takes {ms} in {share} of the answers, against {usualMs} in the others.',
          args,
        )
      : phrase(
          'decode-stall.slow',
          'A token takes {ms} in {share} of the answers, against a target of {usualMs}.',
          args,
        ),
    ms: paceMs.map((ms) => (ms - usualMs) * usualLength),
    affected,
    cohort,
    cohortMs: paceMs.map((ms) => ms * usualLength),
    evidenceFor: [
      about(
        sample.where((row) => affected[row]),
        length,
      ),
    ],
    ...steadyStreamAdvice(),
  });
};

/** Only where the budget asks for an even pace, and no stall already accounts for it. */
export const unevenPace: StreamRule = (streams) => {
  const { sample, preset, stallMs } = streams;
  if (!preset.betweenTokens) return null;
  const { toleranceMs } = preset.betweenTokens;
  const jitterMs = sample.column(({ chunks }) => (chunks[0] ? Math.sqrt(variance(chunkGapsMs(chunks[0]))) : 0));
  const affected = jitterMs.map((ms, row) => Number(ms > toleranceMs && stallMs[row] === 0));
  if (streams.sample.meanWhere(affected) < MIN_SHARE) return null;
  const uneven = sample.where((row) => affected[row]);
  const ms = streams.sample.meanWhere(jitterMs, (row) => affected[row]);
  return streamHypothesis(streams, {
    cause: 'decode-stall',
    title: message('The gaps between chunks are uneven'),
    sentence: phrase('decode-stall.uneven', 'In {share} of the answers the gaps vary by ±{ms}.', {
      share: streams.sample.meanWhere(affected),
      ms,
    }),
    ms: jitterMs,
    affected,
    cohort: null,
    evidenceFor: [about(uneven, phrase('pace.tolerance', 'The budget allows ±{toleranceMs}.', { toleranceMs }))],
    evidenceAgainst: [phrase('pace.chunks', 'A chunk may hold several tokens, and the page may smooth them out.')],
    ...steadyStreamAdvice(),
  });
};
