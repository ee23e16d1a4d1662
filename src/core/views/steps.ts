/** The table of every step on the way to the first content. */
import { message, type Text } from '../text/message';
import type { StepCost } from '../what-if';

/** A step whose P95 is shorter is only counted. */
const SHORTEST_LISTED_MS = 5;

export interface StepList {
  readonly listed: readonly StepCost[];
  /** Says how many are left out. */
  readonly rest: Text | null;
}

export function stepList(steps: readonly StepCost[], most = Infinity): StepList {
  const large = steps.filter(({ time }) => time.p95.ms! >= SHORTEST_LISTED_MS);
  const listed = large.slice(0, most);
  const count = steps.length - listed.length;
  const rest =
    listed.length < large.length
      ? message('Smaller steps not shown: {count}.', { count })
      : message('Steps under {ms} not shown: {count}.', { count, ms: SHORTEST_LISTED_MS });
  return { listed, rest: count > 0 ? rest : null };
}

/** Why a step saves less than it takes, or is in fewer requests than the rest. */
export function stepNote({ isParallel, hasSteps, requests }: StepCost, total: number): Text | null {
  if (isParallel && requests * 2 > total) return message('in parallel');
  if (requests < 0.95 * total) return message('in {share} of requests', { share: requests / total });
  return hasSteps ? message('with the steps inside it') : null;
}
