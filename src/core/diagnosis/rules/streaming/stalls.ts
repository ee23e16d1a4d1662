import { pick } from '../../../stats/moments';
import { median } from '../../../stats/percentile';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { medianOf } from '../../sample';
import type { Advice } from '../rule';
import { cohortIn, streamHypothesis, type StreamRule } from './stream';

/** Rarer pauses are outliers, which the table of requests shows. */
const MIN_SHARE = 0.02;

export const steadyStreamAdvice = (): Advice => ({
  experiment: {
    title: message('The same answers, one at a time'),
    vary: message(
      'Stream them alone and under the usual traffic, and read the stream at the model as well as at the client.',
    ),
    hold: message('Hold fixed: prompts, model and output cap.'),
  },
  risk: phrase(
    'risk.stream',
    'Smaller batches or chunked prefill even out the stream, but cost throughput or first-token time.',
  ),
});

export const stalls: StreamRule = (streams) => {
  const { sample, stallMs } = streams;
  const affected = stallMs.map((ms) => Number(ms > 0));
  if (streams.sample.meanWhere(affected) < MIN_SHARE) return null;
  const [stalled, smooth] = [1, 0].map((flag) => sample.where((row) => affected[row] === flag));
  const [tokens, others] = [stalled!, smooth!].map((group) => medianOf(group, (request) => request.inputTokens));
  const ms = median(pick(stallMs, (row) => affected[row]));
  const counts = { count: stalled!.length, total: affected.length };
  return streamHypothesis(streams, {
    cause: 'decode-stall',
    title: message('The answer stalls after it has begun'),
    sentence: phrase('decode-stall', '{share} of the answers pause mid-stream, for a median {ms}.', {
      share: streams.sample.meanWhere(affected),
      ms,
    }),
    ms: stallMs,
    affected,
    cohort: cohortIn(streams, stallMs),
    evidenceFor: [
      about(stalled!, phrase('stall.count', 'A gap far above the usual: {count} of {total} answers.', counts)),
      stalled!.length >= 5 &&
        tokens! > 1.5 * (others ?? Infinity) &&
        phrase('stall.long-prompts', 'Their prompts are longer: a median {tokens} tokens, against {others}.', {
          tokens: Math.round(tokens!),
          others: Math.round(others!),
        }),
    ],
    missing: {
      ...phrase(
        'missing.stall',
        "Chunk times do not show why a stream paused. Compare them with the engine's preemptions and with event-loop delay.",
      ),
      title: message('Why the stream pauses'),
      resolvesMs: ms,
    },
    ...steadyStreamAdvice(),
  });
};
