/** Everything that is worked out about two sides before any of it is put into words. */
import type { Matching } from '../stats/matching';
import type { CommonGround } from './common-ground';
import type { Failures } from './failures';
import type { Grouping } from './grouping';
import type { Label } from './label-changes';
import type { LastingChange } from './lasting-change';
import type { LoneStep } from './new-steps';
import type { Pair } from './pair';
import type { StepMoves } from './steps';
import type { StepChange, Thresholds } from './types';
import type { Decision } from './verdict';

export interface Study {
  readonly pair: Pair;
  readonly ground: CommonGround;
  readonly labels: readonly Label[];
  readonly loneSteps: readonly LoneStep[];
  readonly steps: StepMoves;
  readonly laterSteps: readonly StepChange[];
  readonly lastingChange: LastingChange | null;
  readonly grouping: Grouping;
  readonly matching: Matching;
  readonly failures: Failures;
  readonly thresholds: Thresholds;
  readonly firstToken: Decision;
  /** Null where a side does not record it, or the sides measure it from different places. */
  readonly pace: Decision | null;
  readonly total: Decision | null;
}
