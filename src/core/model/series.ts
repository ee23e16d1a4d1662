/** Metrics over time, which are opened beside the traces. They are evidence, and never enter a ledger. */

export const MEANINGS = [
  'waiting',
  'running',
  'kv-cache',
  'preemptions',
  'prefix-cache',
  'event-loop-delay',
  'gc-pause',
  'pool-wait',
  'other',
] as const;

export type Meaning = (typeof MEANINGS)[number];

/**
 * What a series is used for. Most uses are a meaning of their own. `admitted` and `finished` count an engine's requests
 * at their first token and at their end, `queue-time` is their wait as the engine timed it, and `pool-pending` counts
 * those that wait for a connection.
 */
export type Use = Meaning | 'admitted' | 'finished' | 'queue-time' | 'pool-pending';

/** `plain` where nothing is known of the unit. */
export type SeriesUnit = 'requests' | 'share' | 'seconds' | 'per-second' | 'plain';

export interface Points {
  /** Ascending. */
  readonly epochMs: Float64Array;
  /** NaN where nothing is known, which is not zero. */
  readonly values: Float64Array;
  /** For a mean or a share: of how many things. */
  readonly counts?: Float64Array;
}

/** One metric of one process, as a figure to read: a gauge's level, a counter's rate, or a histogram's mean. */
export interface Series {
  /** Like the labels, it is safe to print. */
  readonly name: string;
  /** The name is a legend or a query, which may hold anything. */
  readonly isFreeText: boolean;
  readonly labels: Readonly<Record<string, string>>;
  readonly path: string;
  readonly use: Use;
  readonly unit: SeriesUnit;
  /** Each value describes the time since the point before, and not its own moment. */
  readonly isOfInterval: boolean;
  /** The usual time between two points. 0 with only one. */
  readonly stepMs: number;
  readonly fromEpochMs: number;
  readonly untilEpochMs: number;
  /** Worked out anew on each call, unless the series has a known use. */
  points(): Points;
}

export type Stretch = readonly [fromEpochMs: number, untilEpochMs: number];
