/** The figures that a comparison shows beside its verdict. */
import { suspectsOf } from '../diagnosis/explain';
import type { Suspect } from '../diagnosis/suspects';
import { roundMs } from '../model/measure';
import { bootstrapMeans, intervalOf } from '../stats/bootstrap';
import { intervalAround, type Interval } from '../stats/distributions';
import { mean } from '../stats/moments';
import { percentileOfSorted, sorted } from '../stats/percentile';
import { message, type Text } from '../text/message';
import { PART_NAMES } from '../text/names';
import { nameOf } from './grouping';
import type { Study } from './study';
import { contrastOf } from './suspects';
import { bySide, SIDE_KEYS, type Change, type Figure, type GroupChange, type PartChange } from './types';

const rounded = ([low, high]: Interval): Interval => [roundMs(low), roundMs(high)];

export function changeOf({ pair, firstToken: { totalMs, likeForLike } }: Study): Change {
  return {
    scope: pair.scope,
    totalMs: roundMs(totalMs),
    mixMs: roundMs(roundMs(totalMs) - roundMs(likeForLike.ms)),
    likeForLikeMs: roundMs(likeForLike.ms),
    intervalMs: rounded(intervalAround(likeForLike, 99)),
  };
}

const PERCENTS = { mean: null, p50: 50, p95: 95 } as const;
const MIN_BEYOND_PERCENTILE = 2;

/** A percentile moves as the share of requests below it does (Woodruff), which spares sorting each resample. */
function resampled(waitsMs: Float64Array, percent: number | null, seed: number) {
  const weights = new Float64Array(waitsMs.length).fill(1);
  if (percent === null) return { ms: mean(waitsMs), draws: bootstrapMeans(waitsMs, weights, seed) };
  const ascending = sorted(waitsMs);
  const ms = percentileOfSorted(ascending, percent);
  if ((waitsMs.length * (100 - percent)) / 100 < MIN_BEYOND_PERCENTILE) return { ms, draws: null };
  const below = waitsMs.map((waitMs) => (waitMs <= ms ? 100 : 0));
  const centre = mean(below);
  const at = (share: number) => percentileOfSorted(ascending, Math.min(100, Math.max(0, percent + centre - share)));
  return { ms, draws: bootstrapMeans(below, weights, seed)?.map(at) ?? null };
}

/** As recorded, with the mix in them. */
export function figuresOf({ pair }: Study): Figure[] {
  return (['mean', 'p50', 'p95'] as const).map((statistic) => {
    const [before, after] = SIDE_KEYS.map((side, seed) =>
      resampled(pair.half(pair.waitMs, side), PERCENTS[statistic], seed),
    );
    const draws = before!.draws && after!.draws?.map((ms, draw) => ms - before!.draws![draw]!);
    const ms = { before: roundMs(before!.ms), after: roundMs(after!.ms) };
    return { statistic, ms, intervalMs: draws ? rounded(intervalOf(draws)) : null };
  });
}

const MAX_PARTS = 6;
const MIN_PART_MS = 1;

function partName({ kind, part, service, mainStep }: Suspect): Text {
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
    const intervalMs = rounded(intervalAround(difference, 95));
    return { stepIds, ms: roundMs(difference.ms), intervalMs, withinNoise: intervalMs[0] <= 0 && intervalMs[1] >= 0 };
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

export function groupsOf({ pair, grouping }: Study): GroupChange[] {
  const groups = grouping.groups.map((group) => {
    const sides = bySide((side) => {
      const waitsMs = sorted(group.rows[side].map((row) => pair.waitMs[row]!));
      if (waitsMs.length === 0) return null;
      const at = (percent: number) => roundMs(percentileOfSorted(waitsMs, percent));
      const share = waitsMs.length / pair.rows[side].length;
      return { requests: waitsMs.length, share, meanMs: roundMs(mean(waitsMs)), p50Ms: at(50), p95Ms: at(95) };
    });
    return { name: nameOf(group), where: group.where, ...sides };
  });
  const size = ({ before, after }: GroupChange) => (before?.share ?? 0) + (after?.share ?? 0);
  return groups.sort((a, b) => size(b) - size(a));
}
