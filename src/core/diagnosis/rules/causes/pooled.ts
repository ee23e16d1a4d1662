import { phrase } from '../../../text/phrase';
import { effectOf } from '../../contrast';
import { signOf } from '../../series/signs';
import { isPoolWait, poolWait } from '../parts/pool';
import type { CauseRule } from '../rule';

/** A step slowed by as much as the pool's own wait grew, though no span shows that wait. It stays the step's part. */
export const pooled: CauseRule = {
  cause: 'app-step',
  explain(input) {
    const { contrast, suspect, ms } = input;
    if (suspect.part !== 'app-step' || !contrast.baseline || isPoolWait(suspect.mainStep.label)) return null;
    const sign = signOf(input, 'pool-wait');
    if (!sign?.isSeen) return null;
    const share = Math.min(1, sign.extraMs / effectOf(contrast, ms));
    return {
      ...poolWait(input),
      ms: ms.map((stepMs) => share * stepMs),
      relation: phrase('pooled.grew', 'The wait for a database connection was {ms} longer at the same time.', {
        ms: sign.extraMs,
      }),
    };
  },
};
