/** Which series speak for a hypothesis, and which against. */
import type { Part } from '../../model/request';
import { finestStepMs } from '../../series/grid';
import { message } from '../../text/message';
import { phrase } from '../../text/phrase';
import { isPoolWait } from '../rules/parts/pool';
import { missingInside, type MissingEvidence, type RuleInput } from '../rules/rule';
import type { Finding } from '../types';
import { ENGINE_USES, RUNTIME_USES, seriesFor, signOf, type TestedUse } from './signs';

interface Witnesses {
  /** Each speaks for the hypothesis if it shows trouble, and against it if it shows none. */
  readonly asked: readonly TestedUse[];
  /** These speak only if they show trouble: for it. */
  readonly noted?: readonly TestedUse[];
  /** These show another cause, and so speak the other way round. */
  readonly rivals?: readonly TestedUse[];
}

const MODEL_PARTS: readonly Part[] = ['engine-queue', 'prefill', 'model-call', 'server-wait', 'prior-model-call'];
const OWN_PARTS: readonly Part[] = ['app-step', 'uninstrumented-gap', 'stream-buffering'];
const MOST_EACH_WAY = 3;

function witnessesOf({ suspect, contrast }: RuleInput, cause: string): Witnesses {
  const { part, mainStep } = suspect;
  if (MODEL_PARTS.includes(part)) {
    // Prefill does not hold the queue's time, so a queue is no rival there.
    const rivals: TestedUse[] = part === 'prefill' ? [] : ['waiting'];
    if (cause === 'cache-miss') return { asked: ['prefix-cache'], rivals };
    if (cause === 'input-size' || cause === 'cold-start') return { asked: [], rivals };
    if (cause === 'engine-queue') return { asked: ['waiting', 'kv-cache'], noted: ['preemptions'] };
    if (part === 'prefill')
      return { asked: contrast.baseline ? ['preemptions', 'prefix-cache'] : [], noted: ['kv-cache', 'prefix-cache'] };
    // That the model call takes most of the wait is no claim that a series could refute.
    return contrast.baseline ? { asked: ENGINE_USES, noted: ['event-loop-delay'] } : { asked: [], noted: ENGINE_USES };
  }
  if (!OWN_PARTS.includes(part)) return { asked: [] };
  if (cause === 'host-contention' || part === 'uninstrumented-gap')
    return { asked: ['event-loop-delay', 'gc-pause'], noted: ['pool-wait', 'pool-pending'] };
  const mayUsePool = isPoolWait(mainStep.label) || (contrast.baseline !== null && mainStep.step === 'retrieval');
  return { asked: mayUsePool ? ['pool-wait', 'pool-pending'] : [], noted: RUNTIME_USES };
}

/** For the first of these uses that has series, if they were too coarse to say anything. */
function tooCoarse(input: RuleInput, uses: readonly TestedUse[]): MissingEvidence | null {
  const use = uses.find((one) => seriesFor(input, one).length > 0);
  if (!use || signOf(input, use) || !input.contrast.baseline || input.affected.length < 2) return null;
  const group = seriesFor(input, use);
  const stepMs = finestStepMs(group);
  if (stepMs === Infinity) return null;
  const sentence = phrase(
    'missing.finer-series',
    '{name} has a point every {stepMs}, and too few of them fall on these requests or apart from them. Record it more often, or for longer.',
    { name: group[0]!.name, stepMs },
  );
  return missingInside(input, message('Finer metrics'), sentence);
}

export function seriesEvidence(
  input: RuleInput,
  cause: string,
): { pro: Finding[]; con: Finding[]; missing: MissingEvidence | null } {
  const { asked, noted = [], rivals = [] } = witnessesOf(input, cause);
  const findings = (uses: readonly TestedUse[], isSeen: boolean) =>
    [...new Set(uses)].flatMap((use) => {
      const sign = signOf(input, use);
      return sign?.isSeen === isSeen ? sign.finding : [];
    });
  return {
    pro: [...findings([...asked, ...noted], true), ...findings(rivals, false)].slice(0, MOST_EACH_WAY),
    con: [...findings(asked, false), ...findings(rivals, true)].slice(0, MOST_EACH_WAY),
    missing: tooCoarse(input, asked),
  };
}
