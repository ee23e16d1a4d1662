/** What a page asks about steps, and about changing them. */
import type { Text } from '../core/text/message';
import type { WhatIfView } from '../core/views/what-if';
import type { Change, StepCost, Target, WhatIf } from '../core/what-if';
import type { Subset, Trial, WhatIfState } from './view-state';

export interface TrialRow extends Trial {
  readonly text: Text;
  /** On top of the larger changes that are on; for one that is off, on top of all that are on. */
  readonly savedMs: number;
  /** Why it cannot be tried on these requests. */
  readonly problem: Text | null;
}

export interface Estimate extends WhatIfView, Pick<WhatIf, 'assumptions' | 'experiment' | 'risks'> {
  /** Only a part of the wait is recorded. */
  readonly isLowerBound: boolean;
  /** The user's own, then a few suggestions. */
  readonly trials: readonly TrialRow[];
  /** The user's target, or else one to offer. */
  readonly target: Target;
}

export interface Changeable {
  readonly steps: readonly Pick<StepCost, 'label' | 'name' | 'savedMsIfFree'>[];
  /** Every name of a step or a span that a change may use. */
  readonly names: readonly string[];
  /** Changes that are not of one step's time: a shorter prompt, and steps that might run together. */
  readonly others: readonly Change[];
}

export interface WhatIfQueries {
  changeable(params: Subset): Changeable;
  whatIf(params: Subset & WhatIfState): Estimate;
}
