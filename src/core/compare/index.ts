/** What changed between two sets of requests, by how much, for whom, and whether it is real. */
import { missingMarks } from '../diagnosis/missing/marks';
import type { Diagnosis } from '../diagnosis/types';
import { present } from '../lists';
import { roundMs } from '../model/measure';
import { excludesZero, type Interval } from '../stats/distributions';
import { isWeighted } from '../stats/weights';
import { english } from '../text/message';
import { diagnosisOf } from './advice';
import { cautionsOf, leftOutValues } from './cautions';
import { DRIFT_ID } from './drift';
import { failureObservations, failuresOf, failuresSkewTimings, type Failures } from './failures';
import { failureCheck, fairnessOf } from './fairness';
import { changeOf, effectOf, figuresOf, groupsOf, partsOf } from './figures';
import { headlineOf, headlineWithoutFigures } from './headline';
import { observationsOf } from './observations';
import { numbered, type Pair } from './pair';
import { studyOf } from './run-study';
import { thresholdMs } from './shifts';
import { stepChangesOf } from './step-changes';
import type { Study } from './study';
import {
  bySide,
  SIDE_KEYS,
  type BySide,
  type CompareOptions,
  type Comparison,
  type OtherChange,
  type Reason,
  type Side,
  type SideKey,
  type Thresholds,
} from './types';
import type { Decision } from './verdict';

export { sideNames } from './names';
export { locate } from './pair';
export { sidesAround, sidesWith, splitAt, splitBy, SplitError, valuesInOrder } from './split';
export * from './types';

/** A comparison, with the requests that it rests on as it read them. */
export interface Compared extends Comparison {
  readonly sides: BySide<Side>;
  /** Null where the sides have nothing in common. */
  readonly pair: Pair | null;
}

/** `side` is null where both have it, as two parts of one set do. */
export type SideProblem = Side['set']['problems'][number] & { readonly side: SideKey | null };

/** What was wrong with the sides' files, each once. */
export function problemsOf(sides: BySide<Side>): SideProblem[] {
  const known = new Map<string, SideProblem>();
  for (const side of SIDE_KEYS) {
    for (const problem of sides[side].set.problems) {
      const key = `${problem.path}\n${english(problem.message)}`;
      known.set(key, { ...problem, side: known.has(key) && known.get(key)!.side !== side ? null : side });
    }
  }
  return [...known.values()];
}

const otherChange = (decision: Decision | null): OtherChange => ({
  verdict: decision?.verdict ?? 'inconclusive',
  ms: decision?.means ?? null,
});

/** Total time regressed, by more than longer answers at the earlier pace account for. */
function isTotalWorse({ pair, matching, total, thresholds }: Study): boolean {
  if (total?.verdict !== 'regressed') return false;
  const tokens = pair.column((request) => request.outputTokens);
  const growth = matching.clearChange(tokens, 0.02, 0.1);
  if (!growth || growth.ms < 0) return true;
  const { ms, means } = total.likeForLike;
  // At most, all that followed the known wait was spent on tokens.
  const streamingMs = means.before - matching.difference(pair.waitMs).means.before;
  return ms - (streamingMs * growth.ms) / growth.means.before > 2 * thresholdMs(thresholds, means.after);
}

function withoutFigures(sides: BySide<Side>, failures: Failures, thresholds: Thresholds): Compared {
  const missingEvidence = missingMarks(sides.before.requests).slice(0, 1);
  const cautions = present([...failureObservations(failures), leftOutValues(sides)]);
  return {
    sides,
    pair: null,
    verdict: 'inconclusive',
    reason: failuresSkewTimings(failures) ? 'failures' : 'not-recorded',
    moreRequests: null,
    others: { timePerOutputToken: otherChange(null), total: otherChange(null) },
    hasRegression: false,
    headline: headlineWithoutFigures(sides, failures),
    effect: null,
    thresholdMs: null,
    steps: [],
    cautions,
    isInterleaved: false,
    isWeighted: false,
    change: null,
    isLowerBound: false,
    thresholds,
    counts: bySide(() => 0),
    figures: [],
    parts: [],
    groupBy: [],
    groups: [],
    fairness: [failureCheck(failures)],
    diagnosis: {
      observations: cautions,
      hypotheses: [],
      missingEvidence,
      experiments: [],
      risks: [],
    },
  };
}

/** "Within the noise" is never said above an interval that excludes zero. */
function reasonBeside(reason: Reason, figures: readonly ({ intervalMs: Interval | null } | null)[]): Reason {
  const someMoved = figures.some((figure) => figure?.intervalMs && excludesZero(figure.intervalMs));
  return reason === 'noise' && someMoved ? 'borderline' : reason;
}

/** It bears on the verdict where the likeliest cause is one that a provider's drift could be. */
const driftCaution = ({ hypotheses }: Diagnosis) => hypotheses[0]?.evidenceAgainst.find(({ id }) => id === DRIFT_ID);

export function compare(sides: BySide<Side>, options: CompareOptions = {}): Compared {
  const settings = sides.after.set.config.compare;
  const {
    minChangeMs = settings.minChangeMs,
    minChangePercent = settings.minChangePercent,
    groupBy = settings.groupBy,
  } = options;
  const thresholds = { minChangeMs, minChangePercent };
  const requests = numbered(sides);
  const failures = failuresOf(sides, requests);
  const study = studyOf({
    requests,
    traffic: bySide((side) => sides[side].set),
    failures,
    thresholds,
    groupBy,
  });
  if (!study) return withoutFigures(sides, failures, thresholds);
  const { pair, firstToken, pace, total } = study;
  const counts = bySide((side) => pair.rows[side].length);
  const effect = effectOf(study);
  const figures = figuresOf(study);
  const parts = partsOf(study);
  const steps = stepChangesOf(study, sides);
  const cautions = cautionsOf(study, sides, groupBy);
  const diagnosis = diagnosisOf(study, requests, observationsOf(study, figures, cautions));
  const reason = reasonBeside(firstToken.reason, [effect, ...figures, ...parts, ...steps, ...diagnosis.hypotheses]);
  const totalIsWorse = isTotalWorse(study);
  return {
    sides,
    pair,
    verdict: firstToken.verdict,
    reason,
    moreRequests: firstToken.moreRequests ?? null,
    others: { timePerOutputToken: otherChange(pace), total: otherChange(pair.scope === 'total' ? firstToken : total) },
    hasRegression: firstToken.verdict === 'regressed' || pace?.verdict === 'regressed' || totalIsWorse,
    headline: headlineOf(study, sides, { reason, effect, counts }, totalIsWorse),
    effect,
    thresholdMs: roundMs(firstToken.leastMs),
    steps,
    cautions: present([...cautions, driftCaution(diagnosis)]).map(({ requests, ...caution }) => caution),
    isInterleaved: study.matching.isInterleaved,
    isWeighted: isWeighted(pair.requests),
    change: changeOf(study),
    isLowerBound: pair.isLowerBound,
    thresholds,
    counts,
    figures,
    parts,
    groupBy: study.grouping.keys,
    groups: groupsOf(study),
    fairness: fairnessOf(study),
    diagnosis,
  };
}
