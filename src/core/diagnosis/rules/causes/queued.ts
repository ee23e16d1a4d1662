import { phrase } from '../../../text/phrase';
import { effectOf } from '../../contrast';
import { signOf } from '../../series/signs';
import { engineQueue } from '../parts/engine-queue';
import { missingProvider } from '../parts/model-call';
import type { CauseRule } from '../rule';

/** The parts that hold the engine's queue where no span shows it. */
const OPAQUE_PARTS = ['model-call', 'server-wait'];

/** The engine's gauge of waiting requests accounts for a model call that has no spans inside it. */
export const queued: CauseRule = {
  cause: 'engine-queue',
  explain(input) {
    const { sample, suspect, contrast } = input;
    if (!OPAQUE_PARTS.includes(suspect.part) || suspect.mainStep.step === 'reasoning') return null;
    const estimate = sample.engineQueue;
    if (!estimate || !signOf(input, 'waiting')?.isSeen) return null;
    const ms = estimate.queuedMs.map((queuedMs, row) => Math.min(queuedMs, input.ms[row]!));
    const args = { ms: Math.min(effectOf(contrast, ms), effectOf(contrast, input.ms)) };
    return {
      ...engineQueue(input),
      ms,
      relation: contrast.baseline
        ? phrase(
            'queued.difference',
            "By the engine's metrics, an estimated {ms} of the difference is its queue.",
            args,
          )
        : phrase('queued.part', "By the engine's metrics, an estimated {ms} of that is its queue.", args),
      evidenceAgainst: estimate.assumptions,
      missing: missingProvider(input),
    };
  },
};
