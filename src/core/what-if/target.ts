/** The few changes that would bring a percentile down to a target, or the floor that puts it out of reach. */
import type { Part } from '../model/request';
import { weightedPercentiles } from '../stats/percentile';
import { HALF_THE_PROMPT, stepNamesOf, type Change } from './changes';
import type { Recording } from './recording';
import { PIPELINE } from './replay';
import { stepCosts, type StepCost } from './steps';

export interface Target {
  readonly ms: number;
  readonly percentile: number;
}

/** No change to the application's own steps shortens these. */
const FIXED_PARTS: readonly Part[] = ['model-call', 'prefill', 'network', 'server-wait'];
export const canBeChanged = ({ part, step }: Pick<StepCost, 'part' | 'step'>): boolean =>
  !FIXED_PARTS.includes(part) && step !== 'approval';

/** Gentler changes are tried first: halving steps, then quartering them, then taking them out of the wait. */
const SHARES = [0.5, 0.25, 0];
/** A team can weigh this many changes. */
const MOST_CHANGES = 5;
const MOST_CANDIDATES = 10;
/** A change that saves less is not worth naming. */
export const LEAST_SAVING_MS = 1;

export const percentileMs = ({ weights }: Recording, waitsMs: Float64Array, percent: number): number =>
  weightedPercentiles(waitsMs, weights, [percent])[0]!;

/** Steps that follow each other closely, and are not known to need each other's results. */
export function overlaps({ order }: Recording, steps: readonly StepCost[]): Change[] {
  const isLarge = new Set(steps.slice(0, MOST_CANDIDATES).map(({ label }) => label));
  return order
    .filter(({ first, second, closely, both }) => {
      const areOwn = [first, second].every(
        ({ part, label, step }) =>
          part === 'app-step' && isLarge.has(label) && step !== 'auth' && step !== 'approval' && step !== 'cache',
      );
      const [firstAt, secondAt] = [first, second].map(({ step }) => PIPELINE.indexOf(step));
      // After a search, what comes next nearly always works on its results. Two searches need not wait for each other.
      const mayDepend =
        firstAt! >= 0
          ? !(first.step === 'retrieval' && second.step === 'retrieval')
          : secondAt! > PIPELINE.indexOf('retrieval');
      return areOwn && first !== second && !mayDepend && 2 * closely > both;
    })
    .map(({ first, second }) => ({ type: 'parallel', steps: [first.label, second.label] }));
}

/** Half the prompt, where the requests show that its length costs time. */
export const shorterPrompt = ({ promptCost }: Recording): Change[] => (promptCost ? [HALF_THE_PROMPT] : []);

const shortened = (step: string, share: number): Change =>
  share === 0 ? { type: 'remove', step } : { type: 'scale', step, share };

function search(recording: Recording, target: Target, candidates: readonly Change[], limit: number): Change[] | null {
  const chosen: Change[] = [];
  let waitsMs = recording.recordedMs;
  while (percentileMs(recording, waitsMs, target.percentile) > target.ms) {
    const overlapped = new Set(chosen.flatMap((change) => (change.type === 'parallel' ? change.steps : [])));
    const isOpen = (change: Change) =>
      !chosen.includes(change) &&
      !(change.type === 'parallel' && stepNamesOf(change).some((step) => overlapped.has(step)));
    // The mean counts too: of two steps side by side, shortening the first may not move the percentile at all.
    const scoreOf = (ms: Float64Array) => recording.meanSavedMs(ms) - percentileMs(recording, ms, target.percentile);
    const tried = candidates.filter(isOpen).map((change) => ({ change, ms: recording.waitsMs([...chosen, change]) }));
    const best = tried.map((one) => ({ ...one, score: scoreOf(one.ms) })).sort((a, b) => b.score - a.score)[0];
    if (!best || chosen.length === limit || best.score - scoreOf(waitsMs) < LEAST_SAVING_MS) return null;
    chosen.push(best.change);
    waitsMs = best.ms;
  }
  return chosen;
}

export interface Way {
  readonly changes: readonly Change[];
  /** The percentile if every step that can be changed took no time. */
  readonly floorMs: number;
}

/** With the target out of reach, there are no changes. */
export function wayTo(recording: Recording, target: Target): Way {
  const steps = stepCosts(recording)
    .filter(canBeChanged)
    .sort((a, b) => b.time.mean.ms! * b.requests - a.time.mean.ms! * a.requests);
  const labels = [...new Set(steps.map(({ label }) => label))];
  const everything = labels.map((label) => shortened(label, 0));
  const floorMs = percentileMs(recording, recording.waitsMs(everything), target.percentile);
  const prompt = shorterPrompt(recording);
  if (percentileMs(recording, recording.waitsMs([...everything, ...prompt]), target.percentile) > target.ms)
    return { changes: [], floorMs };
  for (const share of SHARES) {
    const own = labels.slice(0, MOST_CANDIDATES).map((label) => shortened(label, share));
    const changes = search(recording, target, [...own, ...overlaps(recording, steps), ...prompt], MOST_CHANGES);
    if (changes) return { changes, floorMs };
  }
  // The wait is spread over many steps. They go in the order of their size until it is short enough.
  const all = [...prompt, ...everything];
  const count = all.findIndex(
    (_, at) => percentileMs(recording, recording.waitsMs(all.slice(0, at + 1)), target.percentile) <= target.ms,
  );
  return { changes: all.slice(0, count + 1), floorMs };
}
