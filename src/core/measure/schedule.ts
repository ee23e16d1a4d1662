/** The order of the requests. Arms alternate at random, so that a drift in the service falls on all alike. */
import { seededRandom, type Random } from '../stats/random';
import type { Arm, Plan } from './plan';

export interface Trial {
  readonly arm: Arm;
  /** Trials with one number get the same question. A warm-up's is negative. */
  readonly number: number;
}

/** Its trials start in order, `concurrency` at a time, and all end before the next batch starts. */
export interface Batch {
  readonly concurrency: number;
  readonly trials: readonly Trial[];
}

/** A block is this many times the highest concurrency, so that most of it runs at its own. */
const BLOCK_DEPTH = 2;

const trialsOf = (arm: Arm, from: number, to: number): Trial[] =>
  Array.from({ length: to - from }, (_, at) => ({ arm, number: from + at }));

/** Each of an arm's connections is opened and used before anything is measured. */
export const warmUpOf = ({ arms, warmUp, requests }: Plan): Batch[] =>
  arms.map((arm) => ({
    concurrency: arm.concurrency,
    trials: trialsOf(arm, -warmUp * Math.min(arm.concurrency, requests), 0),
  }));

/** Fisher and Yates: every order is equally likely. */
function shuffled(arms: readonly Arm[], random: Random): Arm[] {
  const order = [...arms];
  for (let last = order.length - 1; last > 0; last--) {
    const at = Math.floor(random() * (last + 1));
    [order[last], order[at]] = [order[at]!, order[last]!];
  }
  return order;
}

export function scheduleOf({ arms, requests, seed, varies }: Plan): Batch[] {
  const random = seededRandom(seed);
  // Arms of different concurrency cannot be in flight together, so they alternate in blocks.
  const inBlocks = varies === 'concurrency';
  const size = inBlocks ? BLOCK_DEPTH * Math.max(...arms.map((arm) => arm.concurrency)) : 1;
  const batches: Batch[] = [];
  for (let from = 0; from < requests; from += size) {
    // The baseline opens the file, which is how a comparison knows it later.
    for (const arm of from > 0 ? shuffled(arms, random) : arms) {
      batches.push({ concurrency: arm.concurrency, trials: trialsOf(arm, from, Math.min(requests, from + size)) });
    }
  }
  return inBlocks ? batches : [{ concurrency: arms[0]!.concurrency, trials: batches.flatMap(({ trials }) => trials) }];
}

/** How many requests a plan sends. */
export const countsOf = (plan: Plan): { measured: number; warmUp: number } => ({
  measured: plan.arms.length * plan.requests,
  warmUp: warmUpOf(plan).reduce((sum, { trials }) => sum + trials.length, 0),
});
