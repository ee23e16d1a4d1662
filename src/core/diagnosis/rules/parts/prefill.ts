import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { ENGINE_METRICS, missingMetrics } from '../../series/missing';
import { sizeCaveat, missingInputSize } from '../causes/input-size';
import { shareTitle, type PartRule } from '../rule';

export const prefill: PartRule = (input) => ({
  title: input.contrast.baseline ? message('Prefill is slower') : shareTitle(input, message('Prefill')),
  place: message('prefill'),
  isAnyStepAdvice: true,
  evidenceAgainst: [sizeCaveat(input)],
  missing:
    missingInputSize(input) ??
    missingMetrics(
      input,
      ENGINE_METRICS,
      message('What shared the batch'),
      phrase(
        'missing.prefill',
        "Prefill is elapsed time, so it includes work on other requests. The engine's metrics show batch size and preemptions.",
      ),
    ),
  experiment: {
    title: message('The same prompts on an idle engine'),
    vary: message('Send the same prompts one at a time, then to a smaller or quantised model.'),
    hold: message('Hold fixed: prompts, output cap and cache state.'),
    measurement: { like: input.affected, vary: 'model', values: '"$SMALLER_MODEL"' },
  },
  risk: phrase('risk.smaller-model', 'A smaller or different model can lower answer quality.'),
});
