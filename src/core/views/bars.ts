/** Ledgers as bars. The pieces of a mean bar add up to the mean wait, which percentiles' would not. */
import { neverAnswered } from '../model/load-test';
import { cached, groupInto } from '../lists';
import type { RequestRecord, Scope, Segment } from '../model/request';
import { slowAndTypical } from '../stats/cohorts';
import { message, type Text } from '../text/message';
import { sum } from '../stats/moments';
import { weightsOf } from '../stats/weights';

/** One step of a bar, or several small ones merged. Those have no name, part or evidence. */
export interface BarPiece extends Pick<Segment, 'slices' | 'ms'> {
  readonly name: Text | null;
  readonly part: Segment['part'] | null;
  readonly evidence: string | null;
}

/** A ledger, or the mean of several. */
export interface Bar {
  readonly pieces: readonly BarPiece[];
  readonly unresolvedMs: number;
}

/** Neighbouring pieces of the same slices. A caption that names a slice gives the time of its whole run. */
export interface Run<Piece = BarPiece> {
  readonly slices: BarPiece['slices'];
  readonly pieces: Piece[];
  ms: number;
}

/** A bar of more pieces than this has its slivers merged. */
const MAX_UNMERGED = 24;
/** A sliver: on a bar of a few hundred pixels it is too thin to point at. */
const MIN_SHARE = 0.01;
/** Slices that alternate more often than this cannot be seen in order anyway. */
const MAX_PIECES = 240;
/** Fewer requests have no slowest tenth. */
const MIN_REQUESTS_FOR_SLOW_BAR = 10;

const totalMs = (pieces: readonly BarPiece[]) => pieces.reduce((total, { ms }) => total + ms, 0);
export const knownMs = (bar: Bar): number => totalMs(bar.pieces);
export const barLengthMs = (bar: Bar): number => knownMs(bar) + bar.unresolvedMs;

export function runsOf<Piece extends BarPiece>(pieces: readonly Piece[]): Run<Piece>[] {
  const runs: Run<Piece>[] = [];
  for (const piece of pieces) {
    const { slices, ms } = piece;
    if (runs.at(-1)?.slices.join() !== slices.join()) runs.push({ slices, pieces: [], ms: 0 });
    runs.at(-1)!.pieces.push(piece);
    runs.at(-1)!.ms += ms;
  }
  return runs;
}

/** Of a segment, only what is drawn. */
export const pieceOf = ({ slices, ms, name, part, evidence }: BarPiece): BarPiece => ({
  slices,
  ms,
  name,
  part,
  evidence,
});

const unnamed = (slices: BarPiece['slices'], ms: number): BarPiece => ({
  slices,
  ms,
  name: null,
  part: null,
  evidence: null,
});

function shortened(all: readonly BarPiece[]): BarPiece[] {
  const pieces = all.filter(({ ms }) => ms > 0);
  if (pieces.length <= MAX_UNMERGED) return pieces.map(pieceOf);
  const sliverMs = MIN_SHARE * totalMs(pieces);
  const merged: BarPiece[] = [];
  for (const piece of pieces) {
    const last = merged.at(-1);
    const joins =
      last &&
      piece.ms < sliverMs &&
      (last.name === null || last.ms < sliverMs) &&
      last.slices.join() === piece.slices.join();
    if (joins) merged[merged.length - 1] = unnamed(piece.slices, last.ms + piece.ms);
    else merged.push(pieceOf(piece));
  }
  if (merged.length <= MAX_PIECES) return merged;
  return Array.from(groupInto(merged, ({ slices }) => slices.join()).values(), (same) =>
    unnamed(same[0]!.slices, totalMs(same)),
  );
}

export const barOf = (request: RequestRecord, scope: Scope = request.scope): Bar => ({
  pieces: shortened(request.ledger(scope)),
  unresolvedMs: request.unresolvedMs,
});

/** One step's sums over many ledgers. */
interface StepTotal {
  readonly segment: Segment;
  ms: number;
  /** Where it comes in each ledger, from 0 for the first segment toward 1 for the last. */
  place: number;
  count: number;
}

/** A queue comes before the model, even where its figure includes the way back. */
const slicesOf = ({ segment: { part, slices } }: StepTotal) => (part === 'queue-wait' ? slices.slice(0, 1) : slices);

/** By slice, with shared time just before the last slice that it may lie in; within a slice, in the usual order. */
const inOrder = (a: StepTotal, b: StepTotal) =>
  (slicesOf(a).at(-1) ?? '').localeCompare(slicesOf(b).at(-1) ?? '') ||
  slicesOf(b).length - slicesOf(a).length ||
  slicesOf(a).join().localeCompare(slicesOf(b).join()) ||
  a.place / a.count - b.place / b.count;

const isSameStep = (a: Segment, b: Segment) =>
  a.part === b.part &&
  a.service === b.service &&
  a.slices.length === b.slices.length &&
  a.slices.every((slice, at) => slice === b.slices[at]);

/** The mean of some requests' ledgers, step by step. It adds up to their mean known wait. */
export function meanBar(requests: readonly RequestRecord[], scope: Scope): Bar {
  const totalsByLabel = new Map<string, StepTotal[]>();
  const totalWeight = sum(weightsOf(requests));
  let unresolvedMs = 0;
  for (const request of requests) {
    const share = request.weight / totalWeight;
    unresolvedMs += request.unresolvedMs * share;
    request.ledger(scope).forEach((segment, at, ledger) => {
      const totals = cached(totalsByLabel, segment.label, () => []);
      let total = totals.find((other) => isSameStep(other.segment, segment));
      if (!total) totals.push((total = { segment, ms: 0, place: 0, count: 0 }));
      total.ms += segment.ms * share;
      total.place += at / ledger.length;
      total.count++;
    });
  }
  const steps = [...totalsByLabel.values()].flat().sort(inOrder);
  return { pieces: shortened(steps.map(({ segment, ms }) => ({ ...segment, ms }))), unresolvedMs };
}

export interface CohortBar {
  readonly cohort: 'typical' | 'slow';
  readonly name: Text;
  readonly requests: number;
  readonly bar: Bar;
}

/** The typical request, and the slowest tenth where there is one. */
export function cohortBars(requests: readonly RequestRecord[], scope: Scope): CohortBar[] {
  const cohorts = slowAndTypical(requests, scope);
  const count = cohorts.ranked.length;
  const row = (cohort: CohortBar['cohort'], name: Text) => ({
    cohort,
    name,
    requests: cohorts[cohort].length,
    bar: meanBar(cohorts[cohort], scope),
  });
  if (cohorts.ranked.every(neverAnswered)) return [];
  const typical = row('typical', message(count === 1 ? 'This request' : 'Typical request'));
  return count < MIN_REQUESTS_FOR_SLOW_BAR ? [typical] : [typical, row('slow', message('Slowest 10%'))];
}
