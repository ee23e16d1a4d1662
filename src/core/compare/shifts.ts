/** The ways in which a figure can move like for like. They share one budget of false alarms, under 2% in all. */
import type { Condition } from '../model/condition';
import { intervalAround, pValueOf, type Estimate, type Interval } from '../stats/distributions';
import type { Matching } from '../stats/matching';
import { column } from '../stats/moments';
import { outsideBursts } from './bursts';
import type { Pair } from './pair';
import { isInHostedCall, type StepMove, type StepMoves } from './steps';
import { bySide, CONFIDENCE, SIDE_KEYS, type BySide, type Effect, type Thresholds } from './types';

export interface Shift {
  readonly test: Effect['of'];
  /** After less before, of what was tested. */
  readonly ms: number;
  readonly intervalMs: Interval;
  readonly means: BySide<number>;
  /** Large enough to matter. */
  readonly matters: boolean;
  /** Its p-value over the test's share of the budget: below 1 it is beyond noise. */
  readonly pValueToBudget: number;
  readonly percentile?: number;
  readonly where?: Condition;
}

/**
 * The mean's is that of the interval shown. A better tail is less news than a worse one, and a cohort counts only when
 * it is worse. Each chance is two-sided.
 */
const BUDGET = {
  mean: 1 - CONFIDENCE / 100,
  steps: 0.002,
  typical: 0.0015,
  worseTail: 0.003,
  betterTail: 0.0005,
  cohort: 0.001,
};
/** A percentile or a cohort is picked from several and wanders more than the mean, so it must move further. */
const PICKED_MARGIN = 2;
/** Of the threshold. */
const DRIFT_SHARE = 0.3;
const MIN_IN_TAIL = 4;
const MIN_IN_COHORT = 7;

export const isClear = ({ matters, pValueToBudget }: Shift): boolean => matters && pValueToBudget < 1;

export const thresholdMs = ({ minChangeMs, minChangePercent }: Thresholds, beforeMs: number): number =>
  Math.max(minChangeMs, (minChangePercent / 100) * beforeMs);

export const intervalOf = (estimate: Estimate): Interval => intervalAround(estimate, CONFIDENCE);

/** Two recordings always differ a little, so a change is tested against a small one and not against none. */
const pValueBeyondDrift = (estimate: Estimate, leastMs: number): number =>
  pValueOf({ ...estimate, ms: Math.max(0, Math.abs(estimate.ms) - DRIFT_SHARE * leastMs) });

export function meanShifts(
  pair: Pair,
  matching: Matching,
  values: Float64Array,
  thresholds: Thresholds,
): [Shift, Shift] {
  const calm = outsideBursts(pair, matching);
  const [plain, clipped] = [matching.difference(values), calm.difference(calm.clipped(values))];
  const leastMs = thresholdMs(thresholds, plain.means.before);
  const uncutMs = calm === matching ? plain.ms : calm.difference(values).ms;
  const agrees = uncutMs * Math.sign(clipped.ms) > leastMs;
  return [
    {
      ...plain,
      test: 'mean',
      intervalMs: intervalOf(plain),
      matters: Math.abs(plain.ms) > leastMs,
      pValueToBudget: pValueBeyondDrift(plain, leastMs) / BUDGET.mean,
    },
    {
      ...clipped,
      test: 'typical',
      intervalMs: intervalOf(clipped),
      matters: agrees && Math.abs(clipped.ms) > leastMs,
      pValueToBudget: pValueBeyondDrift(clipped, leastMs) / BUDGET.typical,
    },
  ];
}

/** A step that may have given the time back counts against the others on little evidence. The model's noise needs more. */
const OPPOSING_P_VALUE = { step: 0.05, hostedCall: 0.01 };

/**
 * The net change of the steps that moved far beyond their own noise. Time that only went from one step to another must
 * cancel, so steps on one side only, untraced gaps, and steps that moved the other way count too.
 */
export function stepShifts(
  pair: Pair,
  matching: Matching,
  { largest, count, lasting }: StepMoves,
  leastMs: number,
): Shift[] {
  const clear = largest.filter(
    ({ suspect, pValue }) => pValue < BUDGET.steps / count || suspect.mainStep === lasting?.mainStep,
  );
  const direction = Math.sign(clear.reduce((ms, { difference }) => ms + difference.ms, 0));
  if (direction === 0) return [];
  const counts = (move: StepMove) =>
    clear.includes(move) ||
    move.suspect.part === 'uninstrumented-gap' ||
    Math.min(move.difference.means.before, move.difference.means.after) === 0 ||
    (move.difference.ms * direction < 0 &&
      move.pValue < OPPOSING_P_VALUE[isInHostedCall(move.suspect.part) ? 'hostedCall' : 'step']);
  const shiftOf = (stepIds: readonly number[]): Shift => {
    const net = matching.difference(pair.table.column(stepIds));
    // The steps' budget is spent on finding one that moved. Their sum is then held to the interval shown.
    const pValueToBudget = pValueBeyondDrift(net, leastMs) / BUDGET.mean;
    return {
      ...net,
      test: 'steps',
      intervalMs: intervalOf(net),
      matters: net.ms * direction > leastMs,
      pValueToBudget,
    };
  };
  const counted = largest.filter(counts).flatMap(({ suspect }) => suspect.stepIds);
  const narrow = shiftOf(counted);
  if (!isClear(narrow)) return [narrow];
  // The figure is nearer the whole change with all of the application's steps in it, where their noise allows.
  const own = pair.table.steps.flatMap(({ part }, id) => (isInHostedCall(part) ? [] : id));
  const wide = shiftOf([...counted, ...own]);
  return [isClear(wide) ? wide : narrow];
}

/** Counts which side the slowest of each group are on: a count is not thrown by how slow they are. */
export function tailShifts(matching: Matching, values: Float64Array, thresholds: Thresholds): Shift[] {
  const cuts = [90, 96].filter((cut) => (2 * matching.size * (100 - cut)) / 100 >= MIN_IN_TAIL);
  const medianOf = matching.groupPercentiles(values, 50);
  const excess = column(values.length, (row) => values[row]! - medianOf(row));
  const sizes = [95, 99].map((percentile) => {
    const excessMs = bySide((side) => matching.percentile(excess, side, percentile));
    const [ms, beforeMs] = [excessMs.after - excessMs.before, matching.percentile(values, 'before', percentile)];
    const isLarge = Math.abs(ms) > PICKED_MARGIN * thresholdMs(thresholds, beforeMs);
    return { percentile, ms, means: { before: beforeMs, after: beforeMs + ms }, isLarge };
  });
  return cuts.map((cut) => {
    const limitOf = matching.groupPercentiles(values, cut);
    const share = matching.difference(column(values.length, (row) => Number(values[row]! > limitOf(row))));
    // P99 rests on very few requests, so only the higher cut may call on it.
    const size = sizes.slice(0, cut > 95 ? 2 : 1).find(({ ms, isLarge }) => isLarge && ms * share.ms > 0);
    const pValueToBudget = pValueOf(share) / (share.ms > 0 ? BUDGET.worseTail : BUDGET.betterTail);
    // The percentile moves in step with the share beyond the cut, so it takes that share's relative error.
    const { ms, percentile, means } = size ?? sizes[0]!;
    const standardError = Math.abs((ms / share.ms) * share.standardError) || 0;
    const intervalMs = intervalOf({ ...share, ms, standardError });
    return { ms, percentile, means, intervalMs, test: 'tail', matters: size !== undefined, pValueToBudget };
  });
}

/** Where everyone moved by more than this share of a cohort's change, the cohort is not the story. */
const MAX_OVERALL_SHARE = 0.6;

/** A change for a few can vanish in the mean of all. */
export function cohortShifts(pair: Pair, matching: Matching, values: Float64Array, thresholds: Thresholds): Shift[] {
  const cohorts = pair.labels
    .filter(({ role }) => role !== 'outcome')
    .flatMap(({ key, values: names, codes }) => {
      const members = names.map(() => bySide((): number[] => []));
      for (const side of SIDE_KEYS)
        for (const row of matching.rows[side]) if (codes[row]) members[codes[row] - 1]![side].push(row);
      return members.map((rows, at) => ({ rows, where: { key, op: '=', value: names[at]! } as Condition }));
    })
    .filter(({ rows }) => Math.min(rows.before.length, rows.after.length) >= MIN_IN_COHORT);
  // Within a few requests an outlier weighs much, and a logarithm tames it without hiding a real shift.
  const scores = values.map((ms) => Math.log(ms + thresholds.minChangeMs + 0.001));
  // A cohort that moved no more than everyone did is the mean's to judge.
  const overallMs = matching.difference(values).ms;
  const wasMs = matching.groupMeans(values, 'before');
  const excess = values.map((ms, row) => ms - wasMs(row));
  return cohorts.flatMap(({ rows, where }): Shift[] => {
    // Every service brings labels of its own, so only a cohort that could matter is given the whole estimator.
    const roughMs = matching.meanAt(rows.after, excess) - matching.meanAt(rows.before, excess);
    const leastMs = thresholdMs(thresholds, matching.meanAt(rows.before, values));
    if (roughMs < Math.max(overallMs, leastMs)) return [];
    const within = matching.over(rows);
    if (within.size < MIN_IN_COHORT) return [];
    const [plain, scored] = [within.difference(values), within.difference(scores)];
    const [{ ms, means }, intervalMs] = [plain, intervalOf(plain)];
    const standsOut = overallMs / ms < MAX_OVERALL_SHARE;
    const matters =
      standsOut && scored.ms > 0 && intervalMs[0] > 0 && ms > PICKED_MARGIN * thresholdMs(thresholds, means.before);
    return [
      {
        test: 'cohort',
        where,
        ms,
        intervalMs,
        means,
        matters,
        pValueToBudget: (pValueOf(scored) * cohorts.length) / BUDGET.cohort,
      },
    ];
  });
}
