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
