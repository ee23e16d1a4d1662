/** What counts as a stall in a streamed answer, for the diagnosis and for the marks on a request's chunks alike. */
import type { Chunks } from '../model/request';

/** A reader does not notice a shorter pause. */
const MIN_STALL_MS = 250;
/** A stream that is slow throughout has a slow pace, and no stall. */
const STALL_TO_OTHER_GAPS = 5;

export const isStall = (gapMs: number, otherGapsMeanMs: number): boolean =>
  gapMs >= Math.max(MIN_STALL_MS, STALL_TO_OTHER_GAPS * otherGapsMeanMs);

export const chunkGapsMs = ({ offsetsMs }: Chunks): number[] =>
  Array.from({ length: Math.max(0, offsetsMs.length - 1) }, (_, at) => offsetsMs[at + 1]! - offsetsMs[at]!);
