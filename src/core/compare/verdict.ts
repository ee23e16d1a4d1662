/** Decides whether one figure changed. */
import { pValueOf, intervalAround, type Estimate } from '../stats/distributions';
import { MIN_REQUESTS } from '../stats/estimator';
import type { Difference, Matching } from '../stats/matching';
import { column, mean } from '../stats/moments';
import { episodeBehind, type Episode } from './episode';
import type { Pair } from './pair';
import { cohortShifts, isClear, meanShifts, stepShifts, tailShifts, thresholdMs, type Shift } from './shifts';
import { stepMovesOf, type StepMoves } from './steps';
import { bySide, type BySide, type Reason, type Thresholds, type Verdict } from './types';

export interface Decision {
  readonly verdict: Verdict;
  readonly reason: Reason;
  /** As recorded, with the mix in them. */
  readonly means: BySide<number>;
  readonly totalMs: number;
  readonly likeForLike: Difference;
  readonly mix: Estimate;
  /** The smallest change of the mean that counts. */
  readonly leastMs: number;
  /** What made it `regressed` or `improved`. */
  readonly shift?: Shift;
  /** What made it `unchanged`, where a few slow requests leave the mean uncertain. */
  readonly typical?: Difference;
  readonly episode?: Episode;
  readonly moreRequests?: number;
}

type Figures = Pick<Decision, 'means' | 'totalMs' | 'likeForLike' | 'mix' | 'leastMs'>;

/** A shift whose p-value is under this many times its budget decides nothing, but rules out saying that nothing changed. */
const SUSPICIOUS_BUDGETS = 8;
/** `unchanged` must rule out a change of this many thresholds. */
const STEADY_MARGIN = 2;

function figuresOf(matching: Matching, values: Float64Array, thresholds: Thresholds): Figures {
  const likeForLike = matching.difference(values);
  const means = bySide((side) => matching.meanAt(matching.allRows[side], values));
  const totalMs = means.after - means.before;
  // Chance alone draws a somewhat different mix each time. Its noise is that of the groups' levels.
  const levelOf = bySide((side) => matching.groupMeans(values, side));
  const levels = column(values.length, (row) =>
    mean([levelOf.before(row), levelOf.after(row)].filter(Number.isFinite)),
  );
  const { ms: levelsMs, ...noise } = matching.ungrouped.difference(levels);
  // With one group the rest is only when the sides' requests came, which is chance.
  const mix = { ...noise, ms: Math.abs(levelsMs) < 1e-9 ? 0 : totalMs - likeForLike.ms };
  return { means, totalMs, likeForLike, mix, leastMs: thresholdMs(thresholds, likeForLike.means.before) };
}

/** Standard errors for a power of 80% (0.84), on top of the mean's test (2.58) or of the 90% interval (1.64). */
const NEEDED_SCORE = { toFind: 3.4, toRuleOut: 2.5 };

/** To find the change seen, if it matters; otherwise to rule out one that does. */
function moreRequestsFor({ likeForLike: { ms, standardError }, leastMs }: Figures, requests: number): number {
  const neededError =
    Math.abs(ms) > leastMs
      ? Math.abs(ms) / NEEDED_SCORE.toFind
      : (STEADY_MARGIN * leastMs - Math.abs(ms)) / NEEDED_SCORE.toRuleOut;
  const more = Math.max(
    requests / 2,
    10,
    requests * ((standardError / Math.max(neededError, 1e-3 * standardError, 1e-9)) ** 2 - 1),
  );
  const unit = 10 ** Math.max(1, Math.floor(Math.log10(more)) - 1);
  return Math.ceil(more / unit) * unit;
}

const rulesOutChange = (estimate: Estimate, leastMs: number): boolean =>
  Math.abs(estimate.ms) <= leastMs &&
  intervalAround(estimate, 90).every((ms) => Math.abs(ms) <= STEADY_MARGIN * leastMs);

/** A mix shift fails no release, so it needs less proof than a regression does. */
const MIX_P_VALUE = { large: 0.1, small: 0.05 };

function isMixShift({ mix, likeForLike, leastMs }: Figures): boolean {
  const size = Math.abs(mix.ms);
  const isReal = pValueOf(mix) < (size > STEADY_MARGIN * leastMs ? MIX_P_VALUE.large : MIX_P_VALUE.small);
  return size > leastMs && isReal && Math.abs(likeForLike.ms) < Math.max(leastMs, size / 2);
}

/** A regression of any kind outranks an improvement: steady beats fast on average. */
function decisiveShift(shifts: readonly Shift[]): Shift | undefined {
  const clear = shifts.filter(isClear);
  const isTailWorse = shifts.some(
    (one) => one.test === 'tail' && one.matters && one.ms > 0 && one.pValueToBudget < 2 * SUSPICIOUS_BUDGETS,
  );
  const isMeanWorse = shifts[0]!.matters && shifts[0]!.ms > 0;
  // Slower steps inside a wait that is clearly quicker are a trade that paid.
  const isTrade = (one: Shift) => one.test === 'steps' && isClear(shifts[0]!) && !isMeanWorse;
  return clear.find((one) => one.ms > 0 && !isTrade(one)) ?? (isTailWorse || isMeanWorse ? undefined : clear[0]);
}

/** `matching` holds the rows that have a value, and is not empty. `steps` are those that the values are made of. */
export function decide(
  pair: Pair,
  matching: Matching,
  values: Float64Array,
  thresholds: Thresholds,
  steps?: StepMoves,
): Decision {
  const figures = figuresOf(matching, values, thresholds);
  const undecided = {
    ...figures,
    verdict: 'inconclusive',
    moreRequests: moreRequestsFor(figures, matching.size),
  } as const;
  if (matching.size < MIN_REQUESTS) return { ...undecided, reason: 'too-few' };
  const levelShifts = (among: Matching, moves?: StepMoves) => {
    const [plain, typical] = meanShifts(pair, among, values, thresholds);
    return [plain, ...(moves ? stepShifts(pair, among, moves, figures.leastMs) : []), typical];
  };
  const shifts = [
    ...levelShifts(matching, steps),
    ...tailShifts(matching, values, thresholds),
    ...cohortShifts(pair, matching, values, thresholds).sort((a, b) => a.pValueToBudget - b.pValueToBudget),
  ];
  const shift = decisiveShift(shifts);
  const { ms } = figures.likeForLike;
  const isOfTheMean = shift ? shift.ms * ms > 0 : shifts[0]!.matters;
  const episode = isOfTheMean && !matching.design.lastingChange && episodeBehind(pair, matching, values, ms);
  if (episode) {
    // The rest of the side may have changed too, by less than the episode but by enough.
    const inEpisode = new Set(episode.rows);
    const rest = matching.where((row) => !inEpisode.has(row));
    if (!levelShifts(rest, steps && stepMovesOf(pair, rest)).some((one) => isClear(one) && one.ms * ms > 0))
      return { ...figures, verdict: 'inconclusive', reason: 'one-episode', episode };
  }
  if (shift) return { ...figures, verdict: shift.ms > 0 ? 'regressed' : 'improved', reason: shift.test, shift };
  const isSuspicious = (limit: number) =>
    shifts.some(({ matters, pValueToBudget }) => matters && pValueToBudget < limit);
  // A mix shift claims less than `unchanged` does: only that the mix is most of the change.
  if (!isSuspicious(SUSPICIOUS_BUDGETS / 4) && isMixShift(figures))
    return { ...figures, verdict: 'mix-shift', reason: 'mix' };
  if (!isSuspicious(SUSPICIOUS_BUDGETS)) {
    const steady = { ...figures, verdict: 'unchanged', reason: 'steady' } as const;
    if (rulesOutChange(figures.likeForLike, figures.leastMs)) return steady;
    // A few very slow requests would keep a mean uncertain at any sample size, so the typical ones may decide.
    const typical = matching.difference(matching.clipped(values));
    if (rulesOutChange(typical, figures.leastMs) && Math.abs(ms) <= STEADY_MARGIN * figures.leastMs)
      return { ...steady, typical };
  }
  return { ...undecided, reason: 'noise' };
}

/** For a figure that looked steady, where other evidence says that it may not be. */
export const reopened = (decision: Decision, requests: number): Decision => ({
  ...decision,
  verdict: 'inconclusive',
  reason: 'noise',
  typical: undefined,
  moreRequests: moreRequestsFor(decision, requests),
});

/** Where requests are lost, or the end of the wait is unseen, only a regression can be believed. */
export const onlyIfRegressed = (decision: Decision, reason: Reason): Decision =>
  decision.verdict === 'regressed'
    ? decision
    : { ...decision, verdict: 'inconclusive', reason, shift: undefined, typical: undefined, moreRequests: undefined };
