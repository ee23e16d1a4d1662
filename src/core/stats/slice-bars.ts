/** Ledgers as bars. The pieces of a mean bar add up to the mean wait, which percentiles' would not. */
import type { Part, RequestRecord, Scope, SliceKey } from '../model/request';

export interface BarPiece {
  readonly slices: readonly SliceKey[];
  readonly ms: number;
  /** Null where several steps are merged. */
  readonly label: string | null;
  readonly part: Part | null;
  readonly evidence: string | null;
}

/** A ledger, or the mean of several, as one bar. */
export interface Bar {
  readonly pieces: readonly BarPiece[];
  readonly unresolvedMs: number;
}

/** Time that may lie in several slices comes just before the last of them. */
const orderOf = (slices: readonly SliceKey[]) => Number(slices.at(-1)![1]) - (slices.length - 1) / 10;

/** One piece for each set of slices, in the order of the slices. */
export function meanBar(requests: readonly RequestRecord[], scope: Scope): Bar {
  const pieces = new Map<string, { -readonly [K in keyof BarPiece]: BarPiece[K] }>();
  let unresolvedMs = 0;
  for (const request of requests) {
    unresolvedMs += request.unresolvedMs / requests.length;
    for (const { slices, label, part, evidence, ms } of request.ledger(scope)) {
      const key = slices.length === 1 ? slices[0]! : slices.join();
      const piece = pieces.get(key) ?? { slices, ms: 0, label, part, evidence };
      pieces.set(key, piece);
      piece.ms += ms / requests.length;
      if (piece.label !== label) piece.label = null;
      if (piece.part !== part) piece.part = null;
      if (piece.evidence !== evidence) piece.evidence = null;
    }
  }
  return { pieces: [...pieces.values()].sort((a, b) => orderOf(a.slices) - orderOf(b.slices)), unresolvedMs };
}

export const barLengthMs = ({ pieces, unresolvedMs }: Bar): number =>
  pieces.reduce((sum, piece) => sum + piece.ms, unresolvedMs);
