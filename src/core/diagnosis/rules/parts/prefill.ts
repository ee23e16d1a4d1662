import { phrase } from '../../../text/phrase';
import { t } from '../../../text/translate';
import { sizeDoubt, sizeGap } from '../causes/input-size';
import { gapIn, shareTitle, type PartRule } from '../rule';

export const prefill: PartRule = (found) => ({
  title: found.contrast.baseline ? t('Prefill is slower') : shareTitle(found, t('Prefill')),
  place: t('prefill'),
  evidenceAgainst: [sizeDoubt(found)],
  gap:
    sizeGap(found) ??
    gapIn(
      found,
      t('What shared the batch'),
      phrase(
        'missing.prefill',
        "Prefill is elapsed time, so it includes work on other requests. The engine's metrics show batch size and preemptions.",
      ),
    ),
  experiment: {
    title: t('The same prompts on an idle engine'),
    vary: t('Send them one at a time, then to a smaller or quantised model.'),
    hold: t('Hold fixed: prompts, output cap and cache state.'),
    measurement: { like: found.affected, vary: 'model="$SMALLER_MODEL"' },
  },
  risk: phrase('risk.smaller-model', 'A smaller or different model can lower answer quality.'),
});
