/** How a suspect's time goes with something else. Shared by the rules. */
import { bisectLeft } from 'd3-array';
import { cached } from '../../lists';
import { concurrencyArms } from '../../measure/set-loads';
import { correlation, thinned } from '../../stats/moments';
import { percentileOfSorted, sorted } from '../../stats/percentile';
import { CLEAR_SCORE, fitLine, rises, type Groups, type Line } from '../../stats/regression';
import { countEpisodes } from '../../stats/units';
import { phrase } from '../../text/phrase';
import { about } from '../finding';
import type { Sample } from '../sample';
import type { Finding } from '../types';
import type { RuleInput } from './rule';

/** Requests that are alike: one route, model and load, on one side of the cohort and of a comparison. */
function likeGroups({ sample, cohort, contrast }: RuleInput): Groups {
  const kinds = sample.labels.filter(({ key }) => key === 'route' || key === 'model' || key === 'load');
  const codeOf = new Map<number, number>();
  const codes = new Int32Array(sample.requests.length);
  const sides = contrast.question === 'change' ? contrast.focus : undefined;
  for (let row = 0; row < codes.length; row++) {
    let key = (cohort?.members[row] ?? 0) + (sides && sides[row]! > 0 ? 2 : 0);
    for (const kind of kinds) key = key * 256 + kind.codes[row]!;
    codes[row] = cached(codeOf, key, () => codeOf.size);
  }
  return { codes, count: codeOf.size };
}

export interface Relation extends Line {
  /** Says so where like requests differ too little to test it, and it rests on differences between groups. */
  readonly caveat: Finding | null;
}

/** The suspect's ms for each unit of `xs`, if it rises with it among like requests. NaN in `xs` is "not recorded". */
export function relationTo(input: RuleInput, xs: Float64Array): Relation | null {
  const overall = fitLine(xs, input.ms);
  if (!overall || overall.n * 2 < xs.length) return null;
  const within = fitLine(xs, input.ms, likeGroups(input));
  if (within && rises(within)) return { ...within, caveat: null };
  if (!rises(overall) || (within && overall.slope > within.slope + 2 * within.slopeError)) return null;
  const caveat = phrase(
    'relation.between-groups',
    'The relation shows between groups of requests only, and those may differ in other ways.',
  );
  return { ...overall, caveat };
}

const MIN_FLAG_RATIO = 1.25;

/** What a yes-or-no fact costs the requests that have it. `flags` holds 1, 0, or NaN where it is not recorded. */
export function costOfFlag(input: RuleInput, flags: Float64Array) {
  if (!flags.includes(1) || !flags.includes(0)) return null;
  const meanWhere = (flag: number) => input.sample.meanWhere(input.ms, (row) => flags[row] === flag);
  const [withMs, withoutMs] = [meanWhere(1), meanWhere(0)];
  const relation = withMs > MIN_FLAG_RATIO * withoutMs && relationTo(input, flags);
  if (!relation) return null;
  return {
    ms: flags.map((flag) => (flag === 1 ? relation.slope : 0)),
    flagged: input.sample.where((row) => flags[row] === 1),
    withMs,
    withoutMs,
    caveat: relation.caveat,
  };
}

const MIN_CORRELATION = 0.3;
/** Fewer episodes support no claim about capacity. */
const MIN_EPISODES = 3;
const MIN_PLANNED_EPISODES = 2;

export interface LoadRelation {
  /** The time follows load, again and again. */
  readonly isRecurring: boolean;
  /** Null where it does not follow load. */
  readonly evidence: Finding | null;
  readonly caveat: Finding | null;
}

/** The busiest tenth, but more than the fewest ever in flight. */
function busyLimit(inFlight: Float64Array): number {
  const ascending = sorted(thinned(inFlight));
  return Math.max(percentileOfSorted(ascending, 90), ascending[0]! + 1);
}

/** `ttft-lens measure` set the concurrency, in arms that took turns at random. */
const wasSetOnPurpose = (sample: Sample): boolean =>
  sample.once('concurrencyWasSet', () => concurrencyArms(sample.requests).length > 1);

/** A comparison's rows hold one side and then the other, though the two may have taken turns. */
function placesInTime(sample: Sample, rows: readonly number[]): number[] {
  const starts = sorted(sample.column((request) => request.startEpochMs));
  return rows.map((row) => bisectLeft(starts, sample.requests[row]!.startEpochMs!)).sort((a, b) => a - b);
}

/** Slowness itself raises the number in flight, so the time must follow arrivals too, unless that number was set. */
export function loadRelation({ sample, ms, cohort }: RuleInput): LoadRelation {
  const { inFlight } = sample;
  const limit = sample.once('busyLimit', () => busyLimit(inFlight));
  if (ms.length < 20 || Number.isNaN(limit)) return { isRecurring: false, evidence: null, caveat: null };
  const needed = Math.max(MIN_CORRELATION, CLEAR_SCORE / Math.sqrt(ms.length));
  const wasSet = wasSetOnPurpose(sample);
  if (correlation(inFlight, ms) < needed || (!wasSet && correlation(sample.arrivals, ms) < needed)) {
    const caveat = phrase(
      'load.unrelated',
      'It does not follow the traffic in these traces, so capacity may not be the limit.',
    );
    return { isRecurring: false, evidence: null, caveat };
  }
  const busyRows = sample.rowsWhere((row) => inFlight[row]! >= limit);
  const busyMs = sample.meanWhere(ms, (row) => inFlight[row]! >= limit);
  const quietMs = sample.meanWhere(ms, (row) => inFlight[row]! < limit);
  const slowRows = busyRows.filter((row) => ms[row]! > (busyMs + quietMs) / 2);
  const episodes = cohort?.window ? 1 : countEpisodes(wasSet ? placesInTime(sample, slowRows) : slowRows);
  const args = { busyMs, quietMs, inFlight: Math.ceil(limit), episodes };
  const isRecurring = episodes >= (wasSet ? MIN_PLANNED_EPISODES : MIN_EPISODES);
  const sentence = isRecurring
    ? phrase(
        'load.recurring',
        'It takes {busyMs} with {inFlight} or more requests in flight and {quietMs} with fewer, in {episodes} separate episodes.',
        args,
      )
    : phrase(
        'load.follows',
        'It takes {busyMs} with {inFlight} or more requests in flight, and {quietMs} with fewer.',
        args,
      );
  const caveat = phrase('load.few-episodes', 'It happened too seldom to support a claim about capacity.');
  return {
    isRecurring,
    evidence: about(sample.at(busyRows), sentence),
    caveat: isRecurring || cohort?.window ? null : caveat,
  };
}

/** One figure then explains over a third of the variance of the other. */
export const CLOSE_CORRELATION = 0.6;
