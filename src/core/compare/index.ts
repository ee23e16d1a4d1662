/** What changed between two sets of requests, by how much, for whom, and whether it is real. */
import { present } from '../diagnosis/finding';
import { missingMarks } from '../diagnosis/missing/marks';
import { diagnosisOf } from './advice';
import { failuresOf, type Failures } from './failures';
import { failureCheck, fairnessOf } from './fairness';
import { changeOf, figuresOf, groupsOf, partsOf } from './figures';
import { headlineOf, headlineWithoutFigures } from './headline';
import { failureObservation, observationsOf } from './observations';
import { numbered, type Pair } from './pair';
import { studyOf } from './run-study';
import { thresholdMs } from './shifts';
import type { Study } from './study';
import {
  bySide,
  type BySide,
  type CompareOptions,
  type Comparison,
  type OtherChange,
  type Side,
  type Thresholds,
} from './types';
import type { Decision } from './verdict';

export { locate } from './pair';
export { sideNames } from './names';
export { splitAt, splitBy, SplitError, valuesInOrder } from './split';
export * from './types';

/** A comparison, with the requests that it rests on as it read them. */
export interface Compared extends Comparison {
  readonly sides: BySide<Side>;
  /** Null where the sides have nothing in common. */
  readonly pair: Pair | null;
}

/** What was wrong with the sides' files. Two parts of one set have it once. */
export const problemsOf = ({ before, after }: BySide<Side>): Side['set']['problems'] =>
  [...new Set([before.set, after.set])].flatMap((set) => set.problems);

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
  return {
    sides,
    pair: null,
    verdict: 'inconclusive',
    reason: failures.worse === 'after' ? 'failures' : 'not-recorded',
    moreRequests: null,
    others: { timePerOutputToken: otherChange(null), total: otherChange(null) },
    hasRegression: false,
    headline: headlineWithoutFigures(sides),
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
      observations: present([failureObservation(failures)]),
      hypotheses: [],
      missingEvidence,
      experiments: [],
      risks: [],
    },
  };
}

export function compare(sides: BySide<Side>, options: CompareOptions = {}): Compared {
  const settings = sides.after.set.config.compare;
  const {
    minChangeMs = settings.minChangeMs,
    minChangePercent = settings.minChangePercent,
    groupBy = settings.groupBy,
  } = options;
  const thresholds = { minChangeMs, minChangePercent };
  const requests = numbered(sides);
  const failures = failuresOf(requests);
  const study = studyOf({
    requests,
    traffic: bySide((side) => sides[side].set),
    failures,
    thresholds,
    groupBy,
  });
  if (!study) return withoutFigures(sides, failures, thresholds);
  const { pair, firstToken, pace, total } = study;
  const [counts, figures, totalIsWorse] = [
    bySide((side) => pair.rows[side].length),
    figuresOf(study),
    isTotalWorse(study),
  ];
  return {
    sides,
    pair,
    verdict: firstToken.verdict,
    reason: firstToken.reason,
    moreRequests: firstToken.moreRequests ?? null,
    others: { timePerOutputToken: otherChange(pace), total: otherChange(pair.scope === 'total' ? firstToken : total) },
    hasRegression: firstToken.verdict === 'regressed' || pace?.verdict === 'regressed' || totalIsWorse,
    headline: headlineOf(study, sides, counts, totalIsWorse),
    change: changeOf(study),
    isLowerBound: pair.isLowerBound,
    thresholds,
    counts,
    figures,
    parts: partsOf(study),
    groupBy: study.grouping.keys,
    groups: groupsOf(study),
    fairness: fairnessOf(study),
    diagnosis: diagnosisOf(study, requests, observationsOf(study, figures, groupBy)),
  };
}
