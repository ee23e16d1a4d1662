import { mean, pick } from '../../../stats/moments';
import { percentile } from '../../../stats/percentile';
import { fitLine, rises } from '../../../stats/regression';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { shorterPromptAdvice } from '../causes/input-size';
import { streamHypothesis, type StreamRule } from './stream';

const MIN_SLOWDOWN = 1.25;

/** Each token attends to all before it, so long prompts slow the whole answer. */
export const contextLength: StreamRule = (streams) => {
  const { sample, paceMs, usualLength } = streams;
  const tokens = sample.column((request) => request.inputTokens);
  const models = sample.labels.find(({ key }) => key === 'model');
  const line = fitLine(tokens, paceMs, models && { codes: models.codes, count: models.values.length + 1 });
  if (!line || !rises(line) || line.n < 20) return null;
  const known = tokens.filter((count) => count >= 0);
  const [short, long] = [percentile(known, 25), percentile(known, 90)];
  const meanWhere = (values: Float64Array, isLong: boolean) =>
    mean(pick(values, (row) => (isLong ? tokens[row]! >= long : tokens[row]! <= short)));
  const [shortMs, longMs] = [meanWhere(paceMs, false), meanWhere(paceMs, true)];
  const fittedMs = line.slope * (meanWhere(tokens, true) - meanWhere(tokens, false));
  if (longMs < MIN_SLOWDOWN * shortMs || fittedMs < (longMs - shortMs) / 2) return null;
  const slope = phrase('context.slope', 'Each 1,000 input tokens add {ms} to every output token.', {
    ms: line.slope * 1000,
  });
  return streamHypothesis(streams, {
    cause: 'input-size',
    title: message('Long prompts slow the stream'),
    sentence: phrase(
      'input-size.streaming',
      'A token takes {longMs} with prompts of {long} tokens or more, and {shortMs} up to {short}.',
      {
        longMs,
        shortMs,
        long: Math.round(long),
        short: Math.round(short),
      },
    ),
    ms: paceMs.map((ms) => (ms - shortMs) * usualLength),
    affected: tokens.map((count) => Number(count >= long)),
    cohort: null,
    evidenceFor: [
      about(
        sample.where((row) => tokens[row]! >= long),
        slope,
      ),
    ],
    ...shorterPromptAdvice(sample),
  });
};
