/** Sorts the requests into groups of like traffic. A group is split by a key only where both sides share its values. */
import { textOf } from '../filter';
import type { Condition } from '../model/condition';
import type { RequestRecord } from '../model/request';
import { scoreOfChiSquared } from '../stats/distributions';
import { designEffect } from '../stats/estimator';
import { Matching } from '../stats/matching';
import { mean, sum } from '../stats/moments';
import { joined, message, type Text } from '../text/message';
import { formatCount } from '../text/numbers';
import { releaseChanges, type Label } from './label-changes';
import type { Pair } from './pair';
import { Tally, type Value } from './tally';
import { bySide, SIDE_KEYS, type BySide } from './types';

export interface Group {
  /** One for each key that made it. */
  readonly names: readonly Text[];
  readonly where: readonly Condition[];
  readonly rows: BySide<number[]>;
}

export interface Grouping {
  readonly keys: readonly string[];
  readonly groups: readonly Group[];
}

interface Splitter {
  readonly key: string;
  valueOf(request: RequestRecord): Value;
  describe(value: Value): { name: Text; where: Condition[] };
}

export const INPUT_SIZE = 'inputTokens';

const byLabel = (key: string): Splitter => ({
  key,
  valueOf: (request) => textOf(request, key),
  describe: (value) => ({
    name: value ?? message('no {key}', { key }),
    where: [value === null ? { key, op: '!=', value: '*' } : { key, op: '=', value }],
  }),
});

/** Bands of equal ratio, narrower where there are requests enough to fill them. */
function bySize({ requests }: Pair): Splitter {
  const ratio = requests.length < 200 ? Math.SQRT2 : 2 ** 0.25;
  const edge = (band: number) => Math.ceil(ratio ** band - 1e-6);
  return {
    key: INPUT_SIZE,
    valueOf: ({ inputTokens }) =>
      inputTokens ? String(Math.floor(Math.log(inputTokens) / Math.log(ratio) + 1e-9)) : null,
    describe(band) {
      if (band === null) return { name: message('no token count'), where: [] };
      const [from, to] = [edge(Number(band)), edge(Number(band) + 1)];
      const where: Condition[] = [
        { key: INPUT_SIZE, op: '>=', value: from },
        { key: INPUT_SIZE, op: '<', value: to },
      ];
      return { name: message('{from}–{to} tokens', { from: formatCount(from), to: formatCount(to - 1) }), where };
    },
  };
}

function splitGroup({ requests }: Pair, group: Group, splitter: Splitter): Group[] {
  const values = bySide((side) => group.rows[side].map((row) => splitter.valueOf(requests[row]!)));
  const tally = Tally.ofValues(values);
  if (tally.counts.size < 2 || values.before.length === 0 || values.after.length === 0 || tally.isTreatment)
    return [group];
  const parts = new Map(Array.from(tally.counts.keys(), (value) => [value, bySide((): number[] => [])]));
  for (const side of SIDE_KEYS) group.rows[side].forEach((row, at) => parts.get(values[side][at]!)![side].push(row));
  return Array.from(parts, ([value, rows]) => {
    const { name, where } = splitter.describe(value);
    return { names: [...group.names, name], where: [...group.where, ...where], rows };
  });
}

function refine(pair: Pair, grouping: Grouping, splitter: Splitter): Grouping {
  const groups = grouping.groups.flatMap((group) => splitGroup(pair, group, splitter));
  return groups.length === grouping.groups.length ? grouping : { keys: [...grouping.keys, splitter.key], groups };
}

export function matchingOf(pair: Pair, { groups }: Grouping): Matching {
  const groupOf = new Int32Array(pair.requests.length);
  groups.forEach(({ rows }, id) => SIDE_KEYS.forEach((side) => rows[side].forEach((row) => (groupOf[row] = id))));
  const { requests, weights } = pair;
  return new Matching(pair.rows, {
    requests,
    weights,
    groupOf,
    timesMs: pair.column((request) => request.startEpochMs),
  });
}

/** What is left of the scores' variation within each group on each side. */
function scatterOf({ groups }: Grouping, scores: Float64Array) {
  const cells = groups.flatMap(({ rows }) => [rows.before, rows.after]).filter((rows) => rows.length > 0);
  const squares = cells.map((rows) => {
    const centre = mean(rows.map((row) => scores[row]!));
    return sum(rows.map((row) => (scores[row]! - centre) ** 2));
  });
  return { squares: sum(squares), cells: cells.length };
}

const MIN_EXPLAINED_SHARE = 0.01;

/** How far beyond chance the finer grouping predicts the wait within a side, as a normal score. */
function predictiveScore(pair: Pair, coarse: Grouping, fine: Grouping): number {
  const scores = pair.once('logWaits', () => pair.waitMs.map((ms) => Math.log(ms + pair.usualMs / 10 + 0.001)));
  const [was, is] = [scatterOf(coarse, scores), scatterOf(fine, scores)];
  const [gain, degreesOfFreedom] = [was.squares - is.squares, scores.length - is.cells];
  if (degreesOfFreedom < is.cells || is.cells === was.cells || !(gain > MIN_EXPLAINED_SHARE * was.squares + 1e-9))
    return -Infinity;
  // Any label of whole conversations seems to predict their turns (Rao and Scott).
  const members = new Uint8Array(scores.length);
  fine.groups.forEach(({ rows }, id) =>
    SIDE_KEYS.forEach((side) => rows[side].forEach((row) => (members[row] = id % 2))),
  );
  const effect = pair.sessions ? designEffect([pair.sessions], scores, members) : 1;
  return scoreOfChiSquared(gain / effect / (is.squares / degreesOfFreedom), is.cells - was.cells);
}

/** Chance moves a label's shares this far about one time in 40. */
const MOVED_SCORE = 2;
/** Chance exceeds the first once in 4,000 tries, and the second once in 15. */
const NEEDED_SCORE = { steady: 3.5, moved: 1.5 };

/** A key whose mix moved can fake a change, so it needs less proof than one that would only trim the noise. */
function neededScore({ role, tally }: Label): number {
  if (tally.shiftScore < MOVED_SCORE) return NEEDED_SCORE.steady;
  return role === 'traffic' ? 0 : NEEDED_SCORE.moved;
}

/** A label that more requests lack marks a step that the others took, and that may be the change. */
const MAX_UNLABELLED_SHARE = 0.2;

function candidatesOf({ requests }: Pair, labels: readonly Label[]): Label[] {
  // After a fallback, the model is a result of the slowness.
  const fellBack = requests.some((request) => request.call?.fellBack);
  return labels.filter(({ role, topic, tally, isChanged }) => {
    if (isChanged || tally.counts.size < 2 || (fellBack && (topic === 'model' || topic === 'provider'))) return false;
    const unlabelled = tally.counts.get(null) ?? { before: 0, after: 0 };
    const isUsual = SIDE_KEYS.every((side) => unlabelled[side] < MAX_UNLABELLED_SHARE * tally.totals[side]);
    return role === 'traffic' || (role === null && isUsual);
  });
}

const MAX_KEYS = 4;

function byTraffic(pair: Pair, start: Grouping, labels: readonly Label[]): Grouping {
  let grouping = start;
  let left = candidatesOf(pair, labels).filter(({ key }) => key !== 'route');
  while (left.length > 0 && grouping.keys.length < MAX_KEYS) {
    const options = left.map((label) => {
      const finer = refine(pair, grouping, byLabel(label.key));
      return { label, finer, score: predictiveScore(pair, grouping, finer) };
    });
    const [best] = options.filter(({ label, score }) => score > neededScore(label)).sort((a, b) => b.score - a.score);
    if (!best) break;
    grouping = best.finer;
    left = left.filter((label) => label !== best.label);
  }
  return grouping;
}

const MIN_DOCUMENT_GROWTH = 0.2;
const MIN_SIZE_SCORE = 1.5;

/**
 * Input size is a candidate cause. Only where it moved and nothing else did may it be the questions that got longer,
 * and then requests of equal size are compared, if both sides have enough of those.
 */
function byTrafficAndSize(pair: Pair, byRoute: Grouping, labels: readonly Label[]): Grouping {
  const grouping = byTraffic(pair, byRoute, labels);
  const matching = matchingOf(pair, grouping);
  const tokens = pair.column((request) => request.inputTokens);
  const documents = pair.column((request) => request.documentCount);
  if (releaseChanges(labels).length > 0 || !matching.clearChange(tokens, 0.1, 0.1)) return grouping;
  if (matching.clearChange(documents, MIN_DOCUMENT_GROWTH)) return grouping;
  const finer = refine(pair, grouping, bySize(pair));
  if (predictiveScore(pair, grouping, finer) > MIN_SIZE_SCORE) return finer;
  // Other keys may have left too few requests in each group to tell.
  const sizeFirst = refine(pair, byRoute, bySize(pair));
  return predictiveScore(pair, byRoute, sizeFirst) > MIN_SIZE_SCORE ? byTraffic(pair, sizeFirst, labels) : grouping;
}

/** `keys` are the user's choice. */
export function groupingOf(pair: Pair, labels: readonly Label[], keys?: readonly string[]): Grouping {
  const whole: Grouping = { keys: [], groups: [{ names: [], where: [], rows: pair.rows }] };
  if (!keys) return byTrafficAndSize(pair, refine(pair, whole, byLabel('route')), labels);
  return keys.reduce((coarse, key) => refine(pair, coarse, key === INPUT_SIZE ? bySize(pair) : byLabel(key)), whole);
}

export const nameOf = ({ names }: Group): Text => (names.length > 0 ? joined(names, ' · ') : message('All requests'));
