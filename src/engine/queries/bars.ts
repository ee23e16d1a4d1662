/** Ledgers as bars of a few dozen pieces at most. */
import { groupInto } from '../../core/lists';
import type { RequestRecord, Scope, Segment } from '../../core/model/request';
import { ledgerAt } from '../../core/model/scopes';
import { labelName } from '../../core/text/names';
import type { Bar, BarPiece } from '../../core/stats/slice-bars';
import type { Requests } from './explorer';

/** In a long ledger, a piece below this share of the bar is merged with its neighbours. */
const MIN_SHARE = 0.01;
const MAX_UNMERGED = 24;
const MAX_PIECES = 240;

export const pieceOf = ({ slices, ms, label, part, evidence }: Segment): BarPiece => ({
  slices,
  ms,
  label: labelName(label),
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
      `${last.slices}` === `${piece.slices}`;
    if (joins) merged[merged.length - 1] = unnamed(piece.slices, last.ms + piece.ms);
    else merged.push(piece);
  }
  if (merged.length <= MAX_PIECES) return merged;
  // Slices that alternate so often cannot be seen in order anyway.
  return [...groupInto(merged, ({ slices }) => `${slices}`).values()].map((same) =>
    unnamed(same[0]!.slices, totalOf(same)),
  );
}

export const barOf = (request: RequestRecord, scope: Scope = request.ttft.scope): Bar => ({
  pieces: shortened(ledgerAt(request, scope).map(pieceOf)),
  unresolvedMs: request.unresolvedMs,
});

interface Step {
  readonly segment: Segment;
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
  let unresolvedMs = 0;
  for (const request of requests) {
    unresolvedMs += request.unresolvedMs / requests.length;
    ledgerAt(request, scope).forEach((segment, index, ledger) => {
      const steps = stepsByLabel.get(segment.label) ?? stepsByLabel.set(segment.label, []).get(segment.label)!;
      const { part, service, slices } = segment;
      let step = steps.find(
        ({ segment: s }) =>
          s.part === part && s.service === service && s.slices.length === slices.length && s.slices[0] === slices[0],
      );
      if (!step) steps.push((step = { segment, ms: 0, place: 0, count: 0 }));
      step.ms += segment.ms / requests.length;
      step.place += index / ledger.length;
      step.count++;
    });
  }
  const steps = [...stepsByLabel.values()].flat().sort(inOrder);
  return { pieces: shortened(steps.map(({ segment, ms }) => ({ ...pieceOf(segment), ms }))), unresolvedMs };
}
