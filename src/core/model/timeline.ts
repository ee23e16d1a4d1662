/** One request laid out for drawing. Times are ms from the start of its ledger, so a voice turn's speech is before 0. */
import type { Text } from './text';
import type { Part, Segment, SliceKey } from './request';

export const MARK_KEYS = ['t0', 't1', 't2', 't3', 't4', 't5', 't6', 't7'] as const;
export type MarkKey = (typeof MARK_KEYS)[number];

export interface TimelineRow {
  /** The store row, or that of the span whose figures it shows (DNS, an engine's queue) where `reported` is set. */
  readonly row: number;
  /** A phase that a span reports, not a span of its own. */
  readonly reported: boolean;
  /** Index of the parent in `Timeline.rows`, or -1. */
  readonly parent: number;
  readonly depth: number;
  readonly label: string;
  readonly name: Text;
  readonly service: string | null;
  /** Placed inside its caller where another machine's clock put it outside. */
  readonly startMs: number;
  /** Null where the span has no end. */
  readonly durationMs: number | null;
  /** What placing added to the recorded start. Subtract it to draw the clocks as recorded. */
  readonly shiftMs: number;
  /** Its duration less what its children cover. */
  readonly selfMs: number;
  /** Its own share of the ledger. */
  readonly criticalMs: number;
  /** It or a descendant is in the ledger. */
  readonly onCriticalPath: boolean;
  /** Of its largest ledger segment. */
  readonly part: Part | null;
  readonly slices: readonly SliceKey[];
  readonly failed: boolean;
  readonly isModelCall: boolean;
  readonly isAnsweringCall: boolean;
  /** On a model call of a tool loop: its place there, from 1. */
  readonly round: number | null;
  /** On one of the application's own model calls: its place among them, from 1, as `answeringCalls` counts. */
  readonly callPosition: number | null;
}

export interface TimelineMark {
  readonly key: MarkKey;
  readonly atMs: number;
  /** False where the mark came at this time or later. */
  readonly exact: boolean;
  readonly evidence: string;
}

export interface Timeline {
  /** Depth first, siblings by start. */
  readonly rows: readonly TimelineRow[];
  /** The ledger, end to end from 0. */
  readonly segments: readonly (Segment & { readonly startMs: number })[];
  /** Each row's own. A phase that a span reports has a row of its own, which then holds that segment. */
  readonly segmentsByRow: readonly Timeline['segments'][];
  readonly marks: readonly TimelineMark[];
  readonly endMs: number;
}
