/**
 * Requests that are close in time share queues and outages, so they count for less than their number. This file says
 * which are related: intervals (`bootstrap.ts`, `noise.ts`) take blocks of time as their unit, tests of a group
 * (`group-split.ts`) divide by the design effect, and claims that something recurs count episodes.
 */

/** Fewer blocks say too little of how blocks vary. */
export const FEWEST_BLOCKS = 8;

/** The square root of the count, so that the blocks grow in number and in length together. */
export const blockCount = (requests: number, most: number): number =>
  Math.min(most, Math.max(FEWEST_BLOCKS, Math.round(Math.sqrt(requests))));

function autocorrelation(values: Float64Array | Uint8Array): (lag: number) => number {
  let centre = 0;
  for (const value of values) centre += value / values.length;
  const covariance = (lag: number) => {
    let total = 0;
    for (let i = lag; i < values.length; i++) total += (values[i]! - centre) * (values[i - lag]! - centre);
    return total;
  };
  const spread = covariance(0);
  return (lag) => (spread > 1e-12 ? covariance(lag) / spread : 0);
}

/** A correlation at a longer lag, or at a larger share of the series, or a smaller one, is mostly noise. */
const LAGS = { most: 50, mostShare: 1 / 8, leastCorrelation: 0.02 };

/** How many requests count as one, where both slowness and a group's membership come in runs (Bartlett's formula). */
export function designEffect(slowness: Float64Array, members: Uint8Array): number {
  const [ofSlowness, ofMembers] = [autocorrelation(slowness), autocorrelation(members)];
  let factor = 1;
  for (let lag = 1; lag <= Math.min(LAGS.most, members.length * LAGS.mostShare); lag++) {
    const shared = ofSlowness(lag) * Math.max(0, ofMembers(lag));
    if (shared < LAGS.leastCorrelation) break;
    factor += 2 * shared;
  }
  return factor;
}

/** Rows this close together belong to one episode. */
const EPISODE_GAP_ROWS = 5;

/** How many separate episodes these rows, in rising order, make up. */
export const countEpisodes = (rows: readonly number[]): number =>
  rows.filter((row, i) => i === 0 || row - rows[i - 1]! > EPISODE_GAP_ROWS).length;
