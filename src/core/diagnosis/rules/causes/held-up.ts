import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { effectOf } from '../../contrast';
import { signOf } from '../../series/signs';
import { HOLD_TRAFFIC, type CauseRule } from '../rule';

const OWN_PARTS = ['app-step', 'uninstrumented-gap'];

/** A blocked event loop lengthens whichever span is open, so the step that shows it is seldom at fault. */
export const heldUp: CauseRule = {
  cause: 'host-contention',
  explain(input) {
    const { contrast, suspect, ms } = input;
    const sign = contrast.baseline && OWN_PARTS.includes(suspect.part) && signOf(input, 'event-loop-delay');
    if (!sign || !sign.isSeen) return null;
    const share = Math.min(1, sign.extraMs / effectOf(contrast, ms));
    return {
      ms: ms.map((stepMs) => share * stepMs),
      title: message('The event loop is held up'),
      relation: phrase('held-up.grew', "The event loop's delay was {ms} longer at the same time.", {
        ms: sign.extraMs,
      }),
      experiment: {
        title: message('A CPU profile of the slow time'),
        vary: message(
          'Profile the process while it is slow, and move the work that blocks it to another thread or process.',
        ),
        hold: HOLD_TRAFFIC,
      },
      risk: phrase(
        'risk.profile',
        'A profiler slows the process a little, and work on another thread must copy its data.',
      ),
    };
  },
};
