/** Works out the study of two sides: their common ground, like groups, and a decision on each figure. */
import type { Traffic } from '../diagnosis/sample';
import { neverAnswered } from '../model/load-test';
import type { RequestRecord, Requests } from '../model/request';
import { intervalAround } from '../stats/distributions';
import { Matching } from '../stats/matching';
import { commonGround, type CommonGround } from './common-ground';
import { failuresSkewTimings, sideThatLostMore, type Failures } from './failures';
import { groupingOf, matchingOf } from './grouping';
import { labelsOf } from './label-changes';
import { lastingChangeOf } from './lasting-change';
import { laterChangesOf, mayDelayContent } from './later-steps';
import { reconcileSteps } from './new-steps';
import { paceOf, Pair, usualLengthOf } from './pair';
import { stepMovesOf } from './steps';
import type { Study } from './study';
import { stepsThatMoved } from './suspects';
import { bySide, type BySide, type Reason, type StepChange, type Thresholds } from './types';
import { decide, onlyIfRegressed, reopened, type Decision } from './verdict';

export interface Setup {
  readonly requests: BySide<Requests>;
  readonly traffic: BySide<Traffic>;
  readonly failures: Failures;
  readonly thresholds: Thresholds;
  readonly groupBy: readonly string[] | undefined;
}

/** A recording held against itself is not two samples, so there is no noise to allow for. */
function isOneRecording({ sides: { before, after }, waitMs }: Pair): boolean {
  const isTwin = (request: RequestRecord, row: number) =>
    request.id === after[row]!.id &&
    waitMs[row] === waitMs[row + before.length] &&
    request.metric('total').ms === after[row]!.metric('total').ms;
  return before.length === after.length && before.every(isTwin);
}

/** A step is plainly slower, and the wait's own noise leaves room for that to matter. */
function hidesSlowerStep(study: Study): boolean {
  const { verdict, likeForLike, leastMs } = study.firstToken;
  return (
    (verdict === 'unchanged' || verdict === 'mix-shift') &&
    intervalAround(likeForLike, 95)[1] > leastMs &&
    stepsThatMoved(study).moved.length > 0
  );
}

const totalsOf = (pair: Pair) =>
  pair.column((request) => (request.status === 'ok' ? request.metric('total').ms : null));

/** A request whose first token cannot be compared still has a total time. */
function withLeftOut(pair: Pair, { leftOut }: CommonGround, traffic: BySide<Traffic>, keys: readonly string[]) {
  const sides = bySide((side) => [...pair.sides[side], ...leftOut[side]].sort((a, b) => a.index - b.index));
  const all = new Pair(sides, pair.scope, traffic);
  return { pair: all, matching: matchingOf(all, groupingOf(all, [], keys)) };
}

/** Why the figures cannot show that the wait got no worse. `whole` has the left-out requests too. */
function obstacleOf(
  wait: Decision,
  ground: CommonGround,
  laterSteps: readonly StepChange[],
  whole: Pair,
): Reason | null {
  if (laterSteps.some(mayDelayContent)) return 'unseen-step';
  // A wait that beats the earlier side's lower bound has surely improved.
  const isEndUnseen = ground.endsEarly === 'after' || (ground.endsEarly === 'before' && wait.verdict !== 'improved');
  if (ground.lacksFirstContent || isEndUnseen) return 'not-recorded';
  // Empty answers are left out too, but count among the failures.
  const unlike = bySide((side) => ground.leftOut[side].filter((request) => !neverAnswered(request)));
  return sideThatLostMore(unlike, whole.sides) === 'after' ? 'left-out' : null;
}

export function studyOf({ requests, traffic, failures, thresholds, groupBy }: Setup): Study | null {
  const ground = commonGround(requests);
  if (!ground) return null;
  const { requests: reconciled, lone } = reconcileSteps(ground.requests, ground.scope);
  const pair = new Pair(reconciled, ground.scope, traffic);
  const labels = labelsOf(pair);
  const grouping = groupingOf(pair, labels, groupBy);
  const plain = matchingOf(pair, grouping);
  const plainSteps = stepMovesOf(pair, plain);
  const lastingChange = lastingChangeOf(pair, plain, plainSteps, thresholds);
  const matching = lastingChange ? new Matching(pair.rows, { ...plain.design, lastingChange }) : plain;
  const steps = lastingChange ? { ...stepMovesOf(pair, matching), lasting: lastingChange.step } : plainSteps;

  const isSame = isOneRecording(pair);
  const decideOn = (values: Float64Array, limits = thresholds, among = { pair, matching }) => {
    const recorded = among.matching.where((row) => !Number.isNaN(values[row]));
    const decision =
      recorded.size > 0
        ? decide(among.pair, recorded, values, limits, values === pair.waitMs ? steps : undefined)
        : null;
    if (decision && isSame)
      return { ...decision, verdict: 'unchanged', reason: 'steady', moreRequests: undefined } as const;
    return decision && failuresSkewTimings(failures) ? onlyIfRegressed(decision, 'failures') : decision;
  };
  const wait = decideOn(pair.waitMs)!;
  // The least change in milliseconds is meant for a whole wait, so it is spread over an answer's tokens.
  const pace = decideOn(paceOf(pair), { ...thresholds, minChangeMs: thresholds.minChangeMs / usualLengthOf(pair) });
  const { leftOut } = ground;
  const hasLeftOut = leftOut.before.length + leftOut.after.length > 0;
  const whole = hasLeftOut ? withLeftOut(pair, ground, traffic, grouping.keys) : { pair, matching };
  const hasOtherEnds = ground.advantages.some(({ what }) => what === 'scope');
  const decideOnTotal = () => (hasOtherEnds ? null : decideOn(totalsOf(whole.pair), thresholds, whole));
  const total = ground.scope === 'total' ? wait : decideOnTotal();

  const laterSteps = laterChangesOf(pair, matching, wait.leastMs);
  const obstacle = obstacleOf(wait, ground, laterSteps, whole.pair);
  const firstToken = obstacle ? onlyIfRegressed(wait, obstacle) : wait;
  const study = {
    pair,
    ground,
    labels,
    loneSteps: lone,
    steps,
    laterSteps,
    lastingChange,
    grouping,
    matching,
    failures,
    thresholds,
    firstToken,
    pace,
    total,
  };
  return hidesSlowerStep(study) ? { ...study, firstToken: reopened(firstToken, matching.size) } : study;
}
