/** The figures that a comparison shows beside its verdict. */
import { suspectsOf } from '../diagnosis/explain';
import type { Suspect } from '../diagnosis/suspects';
import { roundMs } from '../model/measure';
import { excludesZero, type Interval } from '../stats/distributions';
import { MIN_REQUESTS, percentileDifference, percentileOf } from '../stats/estimator';
import { column, sum } from '../stats/moments';
import { weightedPercentiles } from '../stats/percentile';
import { message, type Text } from '../text/message';
import { PART_NAMES } from '../text/names';
import { nameOf } from './grouping';
import { intervalOf } from './shifts';
import type { Study } from './study';
import { contrastOf } from './suspects';
import { bySide, CONFIDENCE, type Change, type Effect, type Figure, type GroupChange, type PartChange } from './types';

export const rounded = ([low, high]: Interval): Interval => [roundMs(low), roundMs(high)];

export function changeOf({ pair, firstToken: { totalMs, likeForLike } }: Study): Change {
  return {
    scope: pair.scope,
    totalMs: roundMs(totalMs),
    mixMs: roundMs(roundMs(totalMs) - roundMs(likeForLike.ms)),
    likeForLikeMs: roundMs(likeForLike.ms),
    intervalMs: rounded(intervalOf(likeForLike)),
  };
}

export function effectOf({ firstToken: { reason, shift, typical, likeForLike } }: Study): Effect | null {
  if (reason === 'too-few') return null;
  if (shift) return { of: shift.test, ms: roundMs(shift.ms), intervalMs: rounded(shift.intervalMs) };
  const estimate = typical ?? likeForLike;
  return { of: typical ? 'typical' : 'mean', ms: roundMs(estimate.ms), intervalMs: rounded(intervalOf(estimate)) };
}

function meanFigure({ pair, matching, firstToken: { means, totalMs } }: Study): Figure {
  const all = matching.ungrouped;
  const [low, high] = intervalOf(all.difference(pair.waitMs));
  // Compared within blocks of time, the change is not quite the difference of the means that the row shows.
  const intervalMs = rounded([Math.min(low, totalMs), Math.max(high, totalMs)]);
  const ms = bySide((side) => roundMs(means[side]));
  return { statistic: 'mean', ms, intervalMs: all.size < MIN_REQUESTS ? null : intervalMs };
}

function percentileFigure({ pair, firstToken: { shift } }: Study, percent: 50 | 95): Figure {
  const { before, after } = bySide((side) =>
    percentileOf(pair.sides[side], pair.half(pair.waitMs, side), percent, CONFIDENCE),
  );
  const figure = { statistic: `p${percent}`, ms: { before: roundMs(before.ms), after: roundMs(after.ms) } } as const;
  const changeMs = after.ms - before.ms;
  // Where this percentile decided, the verdict's own test of it gives the error.
  if (shift?.percentile === percent) {
    const [low, high] = shift.intervalMs;
    return { ...figure, intervalMs: rounded([changeMs + low - shift.ms, changeMs + high - shift.ms]) };
  }
  const intervalMs = before.mayBeHigher || after.mayBeHigher ? null : percentileDifference(before, after);
  return { ...figure, intervalMs: intervalMs && rounded(intervalMs) };
}

/** As recorded, with the mix in them. */
export const figuresOf = (study: Study): Figure[] => [
  meanFigure(study),
  percentileFigure(study, 50),
  percentileFigure(study, 95),
];

const MAX_PARTS = 6;
const MIN_PART_MS = 1;

export function partName({ kind, part, service, mainStep }: Suspect): Text {
  if (kind !== 'step') return service ?? '';
  if (part === 'app-step' || part === 'prior-model-call' || mainStep.step === 'reasoning') return mainStep.name;
  if (part === 'uninstrumented-gap' && service) return message('untraced code of {service}', { service });
  return part === 'model-call' ? message('model call') : message(PART_NAMES[part]);
}

/** The largest few by size of change, and the rest as one. */
export function partsOf(study: Study): PartChange[] {
  const { pair, matching, firstToken } = study;
  const contrast = contrastOf(study, firstToken.likeForLike.ms < 0 ? 'before' : 'after');
  const suspects = suspectsOf(contrast).sort((a, b) => Math.abs(b.effectMs) - Math.abs(a.effectMs));
  const figures = (stepIds: readonly number[]) => {
    const difference = matching.difference(pair.table.column(stepIds));
    const intervalMs = rounded(intervalOf(difference));
    return { stepIds, ms: roundMs(difference.ms), intervalMs, withinNoise: !excludesZero(intervalMs) };
  };
  const largest = suspects
    .slice(0, MAX_PARTS)
    .filter(({ effectMs }, rank) => rank === 0 || Math.abs(effectMs) >= MIN_PART_MS);
  const named = suspects.length === largest.length + 1 ? suspects : largest;
  const rest = suspects.slice(named.length).flatMap(({ stepIds }) => stepIds);
  return [
    ...named.map((one) => ({
      part: one.part,
      label: partName(one),
      service: one.service,
      slices: one.slices,
      ...figures(one.stepIds),
    })),
    ...(rest.length > 0
      ? [{ part: null, label: message('all other steps'), service: null, slices: [], ...figures(rest) }]
      : []),
  ];
}

export function groupsOf({ pair, grouping, matching }: Study): GroupChange[] {
  const totals = bySide((side) => sum(pair.half(pair.weights, side)));
  const groups = grouping.groups.map((group) => {
    const sides = bySide((side) => {
      const rows = group.rows[side];
      if (rows.length === 0) return null;
      const at = (values: Float64Array) => column(rows.length, (place) => values[rows[place]!]!);
      const weights = at(pair.weights);
      const [p50Ms, p95Ms] = weightedPercentiles(at(pair.waitMs), weights, [50, 95]).map(roundMs) as [number, number];
      const meanMs = roundMs(matching.meanAt(rows, pair.waitMs));
      return { requests: rows.length, share: sum(weights) / totals[side], meanMs, p50Ms, p95Ms };
    });
    return { name: nameOf(group), where: group.where, ...sides };
  });
  const size = ({ before, after }: GroupChange) => (before?.share ?? 0) + (after?.share ?? 0);
  return groups.sort((a, b) => size(b) - size(a));
}
