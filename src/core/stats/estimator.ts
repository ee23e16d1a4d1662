/**
 * The one estimator behind every verdict and interval: a weighted sum of requests' values, with a cluster-robust
 * standard error. The clusters are sessions or blocks of time, whichever leaves more doubt, and never less than
 * unrelated requests would. Degrees of freedom are Satterthwaite's, as in Bell and McCaffrey's correction.
 */
import type { Requests } from '../model/request';
import { intervalAround, type Estimate, type Interval } from './distributions';
import { column, mean, sum, weightedMean } from './moments';
import { weightedPercentiles } from './percentile';
import { blocksOfTime, sessionsOf, sumsBy, type Clusters } from './units';
import { effectiveCount, weightsOf } from './weights';

export interface Noise {
  readonly variance: number;
  readonly degreesOfFreedom: number;
}

const squared = (values: Float64Array) => values.map((value) => value * value);

interface Level extends Clusters {
  /** For each request. A cluster that is much of its cell pulls the cell's mean towards itself, which this undoes. */
  readonly scales: Float64Array;
  readonly degreesOfFreedom: number;
}

/** Keeps the correction finite where one cluster is nearly everything. */
const MOST_LEVERAGE = 0.95;

function levelOf(clusters: Clusters | null, coefficients: Float64Array, cells: Clusters): Level | null {
  if (!clusters) return null;
  const sizes = coefficients.map(Math.abs);
  const [ofCells, ofParts] = [sumsBy(cells, sizes), new Map<number, number>()];
  const partAt = (at: number) => clusters.codes[at]! * cells.count + cells.codes[at]!;
  sizes.forEach((size, at) => ofParts.set(partAt(at), (ofParts.get(partAt(at)) ?? 0) + size));
  const scales = sizes.map((size, at) => {
    const whole = ofCells[cells.codes[at]!]!;
    const pull = ofParts.get(partAt(at))! / whole;
    // The residual has been corrected for the request's own pull already. A whole cell has none that scaling could restore.
    return pull > 1 - 1e-9 ? 1 : unshrunk(1, pull) / unshrunk(1, size / whole);
  });
  const degreesOfFreedom = Math.max(1, effectiveCount(sumsBy(clusters, squared(coefficients))) - 1);
  return { ...clusters, scales, degreesOfFreedom };
}

const errorsAt = (level: Level, influences: Float64Array) =>
  sumsBy(
    level,
    influences.map((influence, at) => influence * level.scales[at]!),
  );

const MOST_CARRY_OVER = 0.7;

/** Slow spells can outlast a block. Then each block is like the last, and they are fewer than they seem. */
function noiseOverTime(blocks: Level, influences: Float64Array, unrelated: Noise): Noise {
  const errors = errorsAt(blocks, influences);
  const variance = sum(squared(errors));
  if (!(variance > unrelated.variance)) return unrelated;
  // Within its own standard error of what unrelated requests give, the excess is allowed for but is no sign of spells.
  if (variance < unrelated.variance * (1 + Math.sqrt(2 / blocks.degreesOfFreedom))) return { ...unrelated, variance };
  const seen = sum(errors.map((error, at) => error * (errors[at + 1] ?? 0))) / variance;
  // Few blocks understate their correlation. And only what a block's requests share can carry over to the next.
  const corrected = seen + (1 + 3 * seen) / blocks.count;
  const carryOver = Math.max(0, Math.min(corrected, MOST_CARRY_OVER, 1 - unrelated.variance / variance));
  return {
    variance: (variance * (1 + carryOver)) / (1 - carryOver),
    degreesOfFreedom: Math.max(1, (blocks.degreesOfFreedom * (1 - carryOver ** 2)) / (1 + carryOver ** 2)),
  };
}

/** Requests in time order, each with the coefficient that its value has in an estimate. */
export class Series {
  private readonly sessions: Level | null;
  private readonly blocks: Level | null;
  private readonly degreesOfFreedom: number;

  /** `cells` are the requests that share a fitted mean: by default, all of them. */
  constructor(
    requests: Requests,
    private readonly coefficients: Float64Array,
    cells: Clusters = { codes: new Int32Array(requests.length), count: 1 },
  ) {
    this.sessions = levelOf(sessionsOf(requests), coefficients, cells);
    this.blocks = levelOf(blocksOfTime(requests), coefficients, cells);
    this.degreesOfFreedom = Math.max(1, effectiveCount(squared(coefficients)) - 1);
  }

  /** `residuals` are what the fit leaves of each value, each passed through `unshrunk`. */
  noise(residuals: Float64Array): Noise {
    const { sessions, blocks, coefficients, degreesOfFreedom } = this;
    const influences = residuals.map((residual, at) => residual * coefficients[at]!);
    const unrelated = { variance: sum(squared(influences)), degreesOfFreedom };
    const overTime = blocks ? noiseOverTime(blocks, influences, unrelated) : unrelated;
    if (!sessions) return overTime;
    const variance = sum(squared(errorsAt(sessions, influences)));
    return variance > overTime.variance
      ? { variance, degreesOfFreedom: sessions.degreesOfFreedom }
      : { ...overTime, degreesOfFreedom: Math.min(overTime.degreesOfFreedom, sessions.degreesOfFreedom) };
  }
}

/** A residual is too small by what its own value did to the fit: its `leverage`, from 0 to 1 (HC2). */
export const unshrunk = (residual: number, leverage: number): number =>
  residual / Math.sqrt(1 - Math.min(MOST_LEVERAGE, leverage));

/** An estimate whose error is the sum of these unrelated ones. */
export function estimateOf(ms: number, parts: readonly Noise[]): Estimate {
  const variance = sum(parts.map((part) => part.variance));
  const spread = sum(parts.map((part) => part.variance ** 2 / part.degreesOfFreedom));
  return { ms, standardError: Math.sqrt(variance), degreesOfFreedom: spread > 0 ? variance ** 2 / spread : Infinity };
}

/** Fewer support no interval and no verdict. */
export const MIN_REQUESTS = 5;

/**
 * The mean of `values` under `weights`, less that under `baseline` if there is one. `requests` are in time order, and
 * a row of weight 0 is not read. Null where either mean has too few requests.
 */
export function meanOf(
  requests: Requests,
  values: ArrayLike<number>,
  weights: Float64Array = weightsOf(requests),
  baseline: Float64Array | null = null,
): Estimate | null {
  const terms = (baseline ? [weights, baseline] : [weights]).map((each, at) => {
    const rows: number[] = [];
    for (let row = 0; row < each.length; row++) if (each[row]! > 0) rows.push(row);
    return { rows, weights: each, sign: at === 0 ? 1 : -1 };
  });
  if (terms.some(({ rows }) => rows.length < MIN_REQUESTS)) return null;
  const parts = terms.map(({ rows, weights: each, sign }) => {
    const [whole, centre] = [sum(each), weightedMean(values, each)];
    const shares = column(rows.length, (at) => each[rows[at]!]! / whole);
    const series = new Series(
      rows.map((row) => requests[row]!),
      shares,
    );
    return {
      ms: sign * centre,
      ...series.noise(shares.map((share, at) => unshrunk(values[rows[at]!]! - centre, share))),
    };
  });
  return estimateOf(sum(parts.map(({ ms }) => ms)), parts);
}

export interface PercentileEstimate {
  readonly ms: number;
  /** Null where the requests are too few for one. */
  readonly intervalMs: Interval | null;
  /** So few requests could all have fallen below the percentile, and then the slowest of them is no upper end. */
  readonly mayBeHigher: boolean;
}

/**
 * A percentile is as uncertain as the share of requests below it (Woodruff). That share's interval is Wilson's, on as
 * many unrelated requests as would give it the same error. `values` has one for each request, and may hold Infinity.
 */
export function percentileOf(
  requests: Requests,
  values: Float64Array,
  percent: number,
  confidence: number,
): PercentileEstimate {
  const weights = weightsOf(requests);
  const [ms] = weightedPercentiles(values, weights, [percent]) as [number];
  const below = meanOf(
    requests,
    values.map((value) => Number(value <= ms)),
    weights,
  );
  if (!below) return { ms, intervalMs: null, mayBeHigher: true };
  const share = percent / 100;
  const hasSpread = below.standardError > 1e-9;
  const count = hasSpread ? (below.ms * (1 - below.ms)) / below.standardError ** 2 : effectiveCount(weights);
  const degreesOfFreedom = hasSpread ? below.degreesOfFreedom : Infinity;
  const [, score] = intervalAround({ ms: 0, standardError: 1, degreesOfFreedom }, confidence);
  const [low, high] = wilson(share, count, score);
  const [lowMs, highMs] = weightedPercentiles(values, weights, [100 * low, 100 * high]) as [number, number];
  const mayBeHigher = share ** count > (1 - confidence / 100) / 2;
  const slowestMs = values.reduce((a, b) => Math.max(a, b));
  return { ms, intervalMs: [lowMs, mayBeHigher ? slowestMs : highMs], mayBeHigher };
}

/** Of `after` less `before`. Each one's interval is lopsided, so each end takes the ends that bear on it (Zou and Donner). */
export function percentileDifference(before: PercentileEstimate, after: PercentileEstimate): Interval | null {
  if (!before.intervalMs || !after.intervalMs) return null;
  const [[beforeLow, beforeHigh], [afterLow, afterHigh]] = [before.intervalMs, after.intervalMs];
  const ms = after.ms - before.ms;
  return [
    ms - Math.hypot(after.ms - afterLow, beforeHigh - before.ms),
    ms + Math.hypot(afterHigh - after.ms, before.ms - beforeLow),
  ];
}

function wilson(share: number, count: number, score: number): Interval {
  const pull = score ** 2 / count;
  const margin = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4);
  return [(share + pull / 2 - margin) / (1 + pull), (share + pull / 2 + margin) / (1 + pull)];
}

/** How much two values of one cluster agree, less one standard error so that chance alone does not count. */
function agreementWithin(clusters: Clusters, deviations: Float64Array, isCounted: Float64Array): number {
  const [squares, count] = [sum(squared(deviations)), sum(isCounted)];
  const pairs = sum(sumsBy(clusters, isCounted).map((size) => size * (size - 1)));
  if (pairs === 0 || squares < 1e-12) return 0;
  const products = sum(squared(sumsBy(clusters, deviations))) - squares;
  return Math.min(1, Math.max(0, products / pairs / (squares / count) - Math.sqrt(2 / pairs)));
}

/**
 * For a test of counts: how many requests count as one, where both slowness and a group's members come in clusters
 * (Moulton's factor). Slowness is judged outside the group, so that the effect under test does not count against itself.
 */
export function designEffect(levels: readonly Clusters[], slowness: Float64Array, members: Uint8Array): number {
  const isOutside = column(members.length, (row) => 1 - members[row]!);
  const level = weightedMean(slowness, isOutside);
  const deviations = slowness.map((value, row) => (value - level) * isOutside[row]!);
  const effects = levels.map(
    (clusters) => 1 + agreementWithin(clusters, deviations, isOutside) * (clumpingOf(clusters, members) - 1) || 1,
  );
  return Math.max(1, ...effects);
}

/** How many requests count as one in a group's share: the clusters' size where each is wholly in it or out of it. */
export function clumpingOf(clusters: Clusters, members: Uint8Array): number {
  const share = mean(members);
  const deviations = column(members.length, (row) => members[row]! - share);
  return Math.max(1, sum(squared(sumsBy(clusters, deviations))) / sum(squared(deviations)) || 1);
}
