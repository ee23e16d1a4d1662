import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { baselineMean, focusMean } from '../../contrast';
import { wholeService } from '../parts/app-step';
import type { CauseRule } from '../rule';

/** Steps that call different things do not all slow by this much by chance. */
const SLOWED = { steps: 3, ratio: 1.5 };
const MOST_EXAMINED = 8;

/** Many unrelated steps that slow together, for a while or on one instance, share a process or a host. */
export const hostContention: CauseRule = {
  cause: 'host-contention',
  explain(input) {
    const { contrast, sample, suspect, cohort } = input;
    if (suspect.kind === 'step' || !cohort || !contrast.baseline || contrast.question === 'change') return null;
    const isOnInstance = cohort.where.some(({ key }) =>
      sample.labels.some((label) => label.key === key && label.topic === 'instance'),
    );
    if (!cohort.window && !isOnInstance) return null;
    const slowed = suspect.stepIds
      .slice(0, MOST_EXAMINED)
      .map((id) => sample.table.column([id]))
      .filter((ms) => focusMean(contrast, ms) > SLOWED.ratio * baselineMean(contrast, ms));
    if (slowed.length < SLOWED.steps) return null;
    return {
      ...wholeService(input),
      ms: input.ms,
      title: message('Something holds up all of {service}', { service: suspect.service ?? '' }),
      relation: phrase(
        'host-contention.together',
        'Unrelated steps slow together, as with a blocked event loop, a busy CPU or a pause to collect garbage.',
      ),
    };
  },
};
