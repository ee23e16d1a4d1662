/** Finds who is affected: the label values or the time window to which a column's large values are confined. */
import type { Topic } from '../../labels/meanings';
import type { Condition } from '../../model/condition';
import type { RequestRecord } from '../../model/request';
import { gainOf, Splitter, type Members, type Split } from '../../stats/group-split';
import { pick } from '../../stats/moments';
import { slowestRun } from '../../stats/slowest-run';
import type { LabelColumn } from './label-columns';

export interface Window {
  readonly fromEpochMs: number;
  readonly toEpochMs: number;
  /** It reaches the last request, so its end is not known. */
  readonly isOngoing: boolean;
}

export const windowConditions = ({ fromEpochMs, toEpochMs }: Window): Condition[] => [
  { key: 'time', op: '>=', value: new Date(Math.floor(fromEpochMs)).toISOString() },
  { key: 'time', op: '<=', value: new Date(Math.ceil(toEpochMs)).toISOString() },
];

export interface Cohort extends Split {
  readonly where: readonly Condition[];
  /** Where it is confined in time, and so is one episode. */
  readonly window: Window | null;
  /** Other labels that pick nearly the same requests. */
  readonly twins: readonly Condition[];
  /** Other values of its label that are as slow, where conditions cannot name them all. */
  readonly alsoSlow: readonly string[];
}

export interface Search {
  /** In time order. */
  readonly requests: readonly RequestRecord[];
  readonly labels: readonly LabelColumn[];
  readonly ms: Float64Array;
  /** The whole wait of a typical request, against which an excess is judged. */
  readonly usualMs: number;
  /** Among labels that cannot be told apart, the one to name. */
  readonly preferred?: readonly Topic[];
}

const MIN_REQUESTS = 16;
const MIN_EXCESS_MS = 20;
/** A window can be put anywhere, and load drifts in healthy services too, so it must stand out more than a label. */
const LABEL_BAR = { ofUsual: 0.08, ratio: 1.2 };
const WINDOW_BAR = { ofUsual: 0.2, ratio: 1.4 };
const WINDOW_HANDICAP = 0.85;
/** Two labels that share this much of their requests and of their gain cannot be told apart. */
const TWIN_OVERLAP = 0.9;
const MAX_EXCLUSIONS = 3;

function matters({ insideMs, outsideMs }: Split, usualMs: number, bar: typeof LABEL_BAR): boolean {
  const leastMs = Math.max(Math.min(MIN_EXCESS_MS, usualMs / 2), bar.ofUsual * usualMs);
  return insideMs - outsideMs >= leastMs && insideMs >= bar.ratio * outsideMs;
}

function membersWith({ codes }: LabelColumn, wanted: readonly number[]): Members {
  const isWanted = new Uint8Array(256);
  for (const code of wanted) isWanted[code] = 1;
  const members = new Uint8Array(codes.length);
  for (let row = 0; row < codes.length; row++) members[row] = isWanted[codes[row]!]!;
  return members;
}

function addByCode(codes: Uint8Array, scores: Float64Array, counts: Float64Array, sums: Float64Array): void {
  for (let row = 0; row < codes.length; row++) {
    counts[codes[row]!]!++;
    sums[codes[row]!]! += scores[row]!;
  }
}

/** A further value or condition always fits a little better, so it must add this much to be named. */
const MIN_GAIN_RATIO = { value: 1.15, condition: 1.2 };

/** The label's values that are slower than the rest: the one that explains most, then any nearly as slow. */
function slowCodes({ codes, values }: LabelColumn, { scores, totalScore: total, chanceGain }: Splitter): number[] {
  const [counts, sums] = [new Float64Array(values.length + 1), new Float64Array(values.length + 1)];
  addByCode(codes, scores, counts, sums);
  const gainWith = (chosen: number[]) => {
    const [count, sum] = [counts, sums].map((all) => chosen.reduce((so, code) => so + all[code]!, 0)) as [
      number,
      number,
    ];
    return gainOf(count, sum, codes.length - count, total - sum);
  };
  const [first, ...others] = values.map((_, i) => i + 1).sort((a, b) => gainWith([b]) - gainWith([a]));
  const chosen = [first!];
  for (const code of others)
    if (gainWith([...chosen, code]) > MIN_GAIN_RATIO.value * gainWith(chosen)) chosen.push(code);
  return gainWith([first!]) > chanceGain ? chosen : [];
}

function labelCohort({ requests }: Search, label: LabelColumn, splitter: Splitter, groupsTried: number): Cohort | null {
  const { key, values, codes } = label;
  const [first, ...more] = slowCodes(label, splitter);
  if (first === undefined) return null;
  const alone = splitter.split(membersWith(label, [first]));
  if (!matters(alone, splitter.usualMs, LABEL_BAR)) return null;
  const isConfirmedAmong = (code: number, isKept: (row: number) => boolean) => {
    const among = new Splitter(
      requests.filter((_, row) => isKept(row)),
      pick(splitter.ms, isKept),
      splitter.usualMs,
    );
    const split = among.split(membersWith(label, [code]).filter((_, row) => isKept(row)));
    return matters(split, splitter.usualMs, LABEL_BAR) && among.isBeyondChance(split, values.length);
  };
  // Where only some requests have the label, its value must matter, and not just its presence.
  if (values.length > 1 && codes.includes(0) && !isConfirmedAmong(first, (row) => codes[row] !== 0)) return null;
  const confirmed = more.filter((code) => isConfirmedAmong(code, (row) => codes[row] !== first));
  const chosen = [first, ...confirmed];
  const spared = values.filter((_, i) => !chosen.includes(i + 1));
  const byExclusion = confirmed.length > 0 && spared.length <= MAX_EXCLUSIONS && !codes.includes(0);
  const split = byExclusion ? splitter.split(membersWith(label, chosen)) : alone;
  if (!splitter.isBeyondChance(split, groupsTried)) return null;
  const where: Condition[] = byExclusion
    ? spared.map((value) => ({ key, op: '!=', value }))
    : [{ key, op: '=', value: values[first - 1]! }];
  const alsoSlow = byExclusion ? [] : confirmed.map((code) => values[code - 1]!);
  return { ...split, where, window: null, twins: [], alsoSlow };
}

function overlap(a: Members, b: Members): number {
  let [both, either] = [0, 0];
  for (let row = 0; row < a.length; row++) {
    both += a[row]! & b[row]!;
    either += a[row]! | b[row]!;
  }
  return both / either;
}

function bestLabel(search: Search, splitter: Splitter): Cohort | null {
  const { labels, preferred } = search;
  const groupsTried = labels.reduce((count, label) => count + label.values.length, 0);
  const cohorts = labels.flatMap((label) => labelCohort(search, label, splitter, groupsTried) ?? []);
  const [top] = cohorts.sort((a, b) => b.gain - a.gain);
  if (!top) return null;
  const alike = cohorts.filter(
    ({ members, gain }) => gain > TWIN_OVERLAP * top.gain && overlap(members, top.members) >= TWIN_OVERLAP,
  );
  const preferredKeys = labels.filter(({ topic }) => topic && preferred?.includes(topic)).map(({ key }) => key);
  const best = alike.find(({ where, gain }) => gain === top.gain && preferredKeys.includes(where[0]!.key)) ?? top;
  // The same value under another key, such as `model` and `gen_ai.request.model`, is one fact.
  const byValue = new Map(alike.toReversed().map(({ where }) => [where[0]!.value, where[0]!]));
  byValue.delete(best.where[0]!.value);
  return { ...best, twins: [...byValue.values()].reverse() };
}

/** A second slow run with this share of the first one's gain is the same trouble coming back. */
const RECURRENCE_SHARE = 0.3;

function bestWindow({ requests, usualMs }: Search, splitter: Splitter): Cohort | null {
  const run = slowestRun(splitter.scores);
  const [fromEpochMs, toEpochMs] = [
    requests[run?.from ?? -1]?.startEpochMs,
    requests[(run?.to ?? 0) - 1]?.startEpochMs,
  ];
  if (!run || fromEpochMs == null || toEpochMs == null) return null;
  const split = splitter.split(new Uint8Array(requests.length).fill(1, run.from, run.to));
  if (!matters(split, usualMs, WINDOW_BAR) || !splitter.isBeyondChance(split, requests.length ** 2 / 8)) return null;
  // Trouble that comes back is not confined to a window.
  const second = slowestRun(pick(splitter.scores, (row) => !split.members[row]));
  if (second && second.gain > RECURRENCE_SHARE * run.gain) return null;
  const window = { fromEpochMs, toEpochMs, isOngoing: run.to === requests.length };
  return { ...split, where: windowConditions(window), window, twins: [], alsoSlow: [] };
}

function simpleCohorts(search: Search, splitter: Splitter): Cohort[] {
  if (search.requests.length < MIN_REQUESTS) return [];
  const merit = ({ gain, window }: Cohort) => gain * (window ? WINDOW_HANDICAP : 1);
  const cohorts = [bestLabel(search, splitter), bestWindow(search, splitter)].filter((cohort) => cohort !== null);
  return cohorts.sort((a, b) => merit(b) - merit(a));
}

/** A cohort's remainder that keeps more of the excess is slow too, and must not be left out. */
const MAX_REMAINDER_SHARE = 0.2;

/** Adds a second condition where only part of the cohort is slow, and the remainder is like everyone else. */
function narrowed(cohort: Cohort, search: Search, splitter: Splitter): Cohort {
  const isMember = (_: unknown, row: number) => cohort.members[row] === 1;
  const within: Search = {
    ...search,
    requests: search.requests.filter(isMember),
    ms: search.ms.filter(isMember),
    labels: search.labels.map((label) => ({ ...label, codes: label.codes.filter(isMember) })),
  };
  const [inner] = simpleCohorts(within, new Splitter(within.requests, within.ms, search.usualMs));
  if (!inner || inner.where[0]!.key === cohort.where[0]!.key) return cohort;
  if (inner.outsideMs - cohort.outsideMs > MAX_REMAINDER_SHARE * (inner.insideMs - cohort.outsideMs)) return cohort;
  let next = 0;
  const split = splitter.split(cohort.members.map((member) => member && inner.members[next++]!));
  if (split.gain < MIN_GAIN_RATIO.condition * cohort.gain) return cohort;
  return { ...cohort, ...split, where: [...cohort.where, ...inner.where], window: cohort.window ?? inner.window };
}

/** The best label and the best window that are large enough to matter and beyond chance, the better one first. */
export function findCohorts(search: Search): Cohort[] {
  const splitter = new Splitter(search.requests, search.ms, search.usualMs);
  return simpleCohorts(search, splitter).map((cohort, i) => (i === 0 ? narrowed(cohort, search, splitter) : cohort));
}
