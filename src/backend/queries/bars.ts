/** Ledgers as bars of a few dozen pieces at most. */
import { cached, groupInto } from '../../core/lists';
import type { RequestRecord, Scope, SegmentKind } from '../../core/model/request';
import type { Bar, BarPiece } from '../../core/stats/slice-bars';
import { labelName } from '../../core/text/names';
import type { Requests } from './explorer';

/** In a long ledger, a piece below this share of the bar is merged with its neighbours. */
const MIN_SHARE = 0.01;
const MAX_UNMERGED = 24;
const MAX_PIECES = 240;

/** Only what a page draws, with the label translated. */
export const pieceOf = ({ slices, ms, label, part, evidence }: BarPiece): BarPiece => ({
  slices,
  ms,
  label: label && labelName(label),
  part,
  evidence,
});

const totalOf = (pieces: readonly BarPiece[]) => pieces.reduce((sum, { ms }) => sum + ms, 0);
const unnamed = (slices: BarPiece['slices'], ms: number): BarPiece => ({
  slices,
  ms,
  label: null,
  part: null,
  evidence: null,
});

function shortened(all: readonly BarPiece[]): BarPiece[] {
  const pieces = all.filter(({ ms }) => ms > 0);
  if (pieces.length <= MAX_UNMERGED) return pieces;
  const smallMs = MIN_SHARE * totalOf(pieces);
  const merged: BarPiece[] = [];
  for (const piece of pieces) {
    const last = merged.at(-1);
    const joins =
      last &&
      piece.ms < smallMs &&
      (last.label === null || last.ms < smallMs) &&
      (last.slices === piece.slices || `${last.slices}` === `${piece.slices}`);
    if (joins) merged[merged.length - 1] = unnamed(piece.slices, last.ms + piece.ms);
    else merged.push(piece);
  }
  if (merged.length <= MAX_PIECES) return merged;
  // Slices that alternate so often cannot be seen in order anyway.
  return [...groupInto(merged, ({ slices }) => `${slices}`).values()].map((same) =>
    unnamed(same[0]!.slices, totalOf(same)),
  );
}

export const barOf = (request: RequestRecord, scope: Scope = request.scope): Bar => ({
  // Only the few pieces that stay are worth translating.
  pieces: shortened(request.ledger(scope)).map(pieceOf),
  unresolvedMs: request.unresolvedMs,
});

interface Step {
  readonly segment: SegmentKind;
  ms: number;
  /** The sum of where it starts, as a share of its ledger's segments. */
  place: number;
  count: number;
}

/** By slice, with shared time just before the last slice that it may lie in; within a slice, in the usual order. */
const inOrder = (a: Step, b: Step) =>
  (a.segment.slices.at(-1) ?? '').localeCompare(b.segment.slices.at(-1) ?? '') ||
  b.segment.slices.length - a.segment.slices.length ||
  `${a.segment.slices}`.localeCompare(`${b.segment.slices}`) ||
  a.place / a.count - b.place / b.count;

/** The mean of some requests' ledgers, step by step. It adds up to their mean known wait. */
export function meanStepsBar(requests: Requests, scope: Scope): Bar {
  const stepsByLabel = new Map<string, Step[]>();
  const stepOf = (segment: SegmentKind): Step => {
    const { label, part, service, slices } = segment;
    const steps = cached(stepsByLabel, label, () => []);
    const known = steps.find(
      ({ segment: s }) =>
        s.part === part && s.service === service && s.slices.length === slices.length && s.slices[0] === slices[0],
    );
    return known ?? steps[steps.push({ segment, ms: 0, place: 0, count: 0 }) - 1]!;
  };
  // The steps of one request. They mostly follow one another as in the request before.
  const own: Step[] = [];
  let length = 0;
  const add = (segment: SegmentKind, ms: number) => {
    if (own[length]?.segment !== segment) own[length] = stepOf(segment);
    own[length++]!.ms += ms / requests.length;
  };
  let unresolvedMs = 0;
  for (const request of requests) {
    unresolvedMs += request.unresolvedMs / requests.length;
    length = 0;
    for (const segment of request.ledger(scope)) add(segment, segment.ms);
    for (let at = 0; at < length; at++) {
      own[at]!.place += at / length;
      own[at]!.count++;
    }
  }
  const steps = [...stepsByLabel.values()].flat().sort(inOrder);
  return { pieces: shortened(steps.map(({ segment, ms }) => pieceOf({ ...segment, ms }))), unresolvedMs };
}
