import { type Maybe, present } from '../lists';
import { roundMs } from '../model/measure';
import type { Finding, Hypothesis } from './types';

type Stated = 'question' | 'cause' | 'explainsMs' | 'intervalMs' | 'strength';

interface Claim
  extends
    Pick<Hypothesis, Stated>,
    Partial<Pick<Hypothesis, 'title' | 'subject' | 'service' | 'slices' | 'where' | 'confidence'>> {
  readonly evidenceFor?: readonly Maybe<Finding>[];
  readonly evidenceAgainst?: readonly Maybe<Finding>[];
}

/** Makes every hypothesis, of a set or of a comparison. Unless the claim says more, it is about no one step or cohort. */
export const hypothesisOf = (statement: Finding, claim: Claim): Hypothesis => ({
  subject: null,
  service: null,
  slices: [],
  ...statement,
  ...claim,
  where: claim.where ?? [],
  explainsMs: roundMs(claim.explainsMs),
  intervalMs: claim.intervalMs && [roundMs(claim.intervalMs[0]), roundMs(claim.intervalMs[1])],
  evidenceFor: present(claim.evidenceFor ?? []),
  evidenceAgainst: present(claim.evidenceAgainst ?? []),
});
