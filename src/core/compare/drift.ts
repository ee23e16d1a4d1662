/** Two runs at different times cannot tell a release from a provider that was slower that day. */
import { phrase, type Phrase } from '../text/phrase';
import { areMeasuredArms, bearsOnAnswers, releaseChanges } from './label-changes';
import type { Study } from './study';

export const DRIFT_ID = 'change.provider-drift';

/** What speaks against a change inside a hosted call. Null where the sides took turns, or the call itself was changed. */
export function driftCaveat({ matching, labels }: Study): Phrase | null {
  // The arms of `measure` take turns, though at high concurrency in rounds too long to make blocks of.
  if (matching.isInterleaved || areMeasuredArms(labels) || releaseChanges(labels).some(bearsOnAnswers)) return null;
  return phrase(
    DRIFT_ID,
    "A hosted model's speed drifts, and these runs were at different times. Run both in alternation to tell a release from that.",
  );
}
