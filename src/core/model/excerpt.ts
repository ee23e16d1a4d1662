/** The part of some files that was asked for: the traces that begin in a stretch of time, or a share chosen by id. */
export interface Excerpt {
  readonly sinceEpochMs?: number;
  /** Traces that begin at this moment are left out. */
  readonly untilEpochMs?: number;
  /** The share of the traces, above 0 and below 1. */
  readonly sample?: number;
}
