/** How well a group of requests separates the slow values of one column from the rest, and whether chance would. */
import { bisectLeft, bisectRight } from 'd3-array';
import type { RequestRecord } from '../model/request';
import { logPValueOfAtLeast } from './distributions';
import { designEffect } from './estimator';
import { column, sum, variance } from './moments';
import { sorted } from './percentile';
import { blocksOfTime, sessionsOf, type Clusters } from './units';
import { weightsOf } from './weights';

/** 1 for each request in the group. */
export type Members = Uint8Array;

export interface Split {
  readonly members: Members;
  readonly count: number;
  readonly insideMs: number;
  readonly outsideMs: number;
  /** The variance of the scores that it explains; negative where the members are the faster ones. */
  readonly gain: number;
}

/** The chance of naming a cohort in a column that has none. */
const FALSE_ALARM_RATE = 0.005;
/** The test looks at the top 3, 4, 5… values, in growing steps. Neighbouring cuts nearly agree, so they count as this many. */
const INDEPENDENT_CUTS = 6;
const CUT_RATIO = 1.15;

function countOf(members: Members): number {
  let count = 0;
  for (let row = 0; row < members.length; row++) count += members[row]!;
  return count;
}

function sumOver(members: Members, values: Float64Array): number {
  let total = 0;
  for (let row = 0; row < members.length; row++) total += members[row]! * values[row]!;
  return total;
}

export class Splitter {
  /** On a log scale, so that a few huge values do not decide which group fits best. */
  readonly scores: Float64Array;
  readonly totalScore: number;
  /** A gain that a random group often reaches, and so is not worth testing. */
  readonly chanceGain: number;
  private cuts?: { sizes: number[]; firstCut: Uint8Array };
  private units?: Clusters[];
  private readonly weights: Float64Array;
  private readonly weightedMs: Float64Array;

  /** `requests` are in time order, and `ms` has a value for each. `usualMs` is the whole wait that it is a part of. */
  constructor(
    private readonly requests: readonly RequestRecord[],
    readonly ms: Float64Array,
    readonly usualMs: number,
  ) {
    this.scores = column(ms.length, (row) => Math.log(Math.max(0, ms[row]!) + usualMs / 2 + 0.001));
    this.weights = weightsOf(requests);
    this.weightedMs = ms.map((value, row) => value * this.weights[row]!);
    this.totalScore = sum(this.scores);
    this.chanceGain = 3 * variance(this.scores);
  }

  split(members: Members): Split {
    const { weightedMs: ms, weights, scores } = this;
    const count = countOf(members);
    const [insideMs, inside] = [sumOver(members, ms), sumOver(members, scores)];
    const others = ms.length - count;
    const gain = gainOf(count, inside, others, this.totalScore - inside);
    const weight = sumOver(members, weights);
    const outsideMs = Math.max(0, sum(ms) - insideMs) / (sum(weights) - weight);
    return { members, count, insideMs: insideMs / weight, outsideMs, gain };
  }

  /** Whether the members hold too many of the largest values for chance, given how many groups were tried. */
  isBeyondChance({ members, count }: Split, groupsTried: number): boolean {
    const { sizes, firstCut } = (this.cuts ??= cutsOf(this.ms));
    const entering = new Int32Array(sizes.length + 1);
    for (let row = 0; row < members.length; row++) if (members[row]) entering[firstCut[row]!]!++;
    let [hits, logPValue] = [0, 0];
    sizes.forEach((size, cut) => {
      hits += entering[cut]!;
      logPValue = Math.min(logPValue, logPValueOfAtLeast(hits, count, size, members.length));
    });
    const needed = Math.log((groupsTried * INDEPENDENT_CUTS) / FALSE_ALARM_RATE);
    if (!(-logPValue > needed)) return false;
    this.units ??= [sessionsOf(this.requests), blocksOfTime(this.requests)].filter((units) => units !== null);
    return -logPValue > needed * designEffect(this.units, this.scores, members);
  }
}

export function gainOf(count: number, sum: number, otherCount: number, otherSum: number): number {
  if (count === 0 || otherCount === 0) return 0;
  const difference = sum / count - otherSum / otherCount;
  return (difference * Math.abs(difference) * count * otherCount) / (count + otherCount);
}

/** How many values lie at or above each cut, and the first cut that each value is within. Ties stay together. */
function cutsOf(ms: Float64Array) {
  const ascending = sorted(ms);
  const n = ms.length;
  const limits: number[] = [];
  for (let top = 3; top <= n / 2; top = Math.ceil(top * CUT_RATIO)) limits.push(ascending[n - top]!);
  for (const share of [0.5, 0.4, 0.3, 0.2, 0.1]) limits.push(ascending[Math.floor(n * share)]!);
  // Where most values are 0, the cut that matters is "more than 0".
  limits.push(ascending[bisectRight(ascending, ascending[0]!)] ?? Infinity);
  const rising = sorted([...new Set(limits)]);
  const firstCut = new Uint8Array(n);
  for (let row = 0; row < n; row++) firstCut[row] = rising.length - bisectRight(rising, ms[row]!);
  return { sizes: Array.from(rising, (limit) => n - bisectLeft(ascending, limit)).reverse(), firstCut };
}
