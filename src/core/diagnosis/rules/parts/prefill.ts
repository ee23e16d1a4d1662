import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { sizeDoubt, sizeGap } from '../causes/input-size';
import { gapIn, shareTitle, type PartRule } from '../rule';

export const prefill: PartRule = (found) => ({
  title: found.contrast.baseline ? message('Prefill is slower') : shareTitle(found, message('Prefill')),
  place: message('prefill'),
  evidenceAgainst: [sizeDoubt(found)],
  gap:
    sizeGap(found) ??
    gapIn(
      found,
      message('What shared the batch'),
      phrase(
        'missing.prefill',
        "Prefill is elapsed time, so it includes work on other requests. The engine's metrics show batch size and preemptions.",
      ),
    ),
  experiment: {
    title: message('The same prompts on an idle engine'),
    vary: message('Send them one at a time, then to a smaller or quantised model.'),
    hold: message('Hold fixed: prompts, output cap and cache state.'),
    measurement: { like: found.affected, vary: 'model="$SMALLER_MODEL"' },
  },
  risk: phrase('risk.smaller-model', 'A smaller or different model can lower answer quality.'),
});
