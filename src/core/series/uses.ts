/** What follows from a series' use: its name for people, its unit, and how several processes add up. */
import type { Meaning, SeriesUnit, Use } from '../model/series';
import { translatable } from '../text/message';

interface UseTraits {
  readonly title: string;
  readonly meaning: Meaning;
  /** Left out: that of the metric itself. */
  readonly unit?: SeriesUnit;
  /** Over several processes: their `sum`, the `max` of any one, or their `mean` by how many things each counted. */
  readonly gathered: 'sum' | 'max' | 'mean';
  /** A counter has this use only beside the counter that it is divided by. */
  readonly isRatio?: boolean;
}

const counted = (title: string, meaning: Meaning, unit: SeriesUnit): UseTraits => ({
  title,
  meaning,
  unit,
  gathered: 'sum',
});
const worst = (title: string, meaning: Meaning, unit: SeriesUnit): UseTraits => ({
  title,
  meaning,
  unit,
  gathered: 'max',
});
const ratio = (title: string, meaning: Meaning, unit: SeriesUnit): UseTraits => ({
  title,
  meaning,
  unit,
  gathered: 'mean',
  isRatio: true,
});

/** In the order in which they are listed. */
export const USES: Readonly<Record<Use, UseTraits>> = {
  waiting: counted(translatable("Waiting in the engine's queue"), 'waiting', 'requests'),
  'kv-cache': worst(translatable('KV cache in use'), 'kv-cache', 'share'),
  preemptions: counted(translatable('Preemptions'), 'preemptions', 'per-second'),
  'pool-wait': ratio(translatable('Wait for a database connection'), 'pool-wait', 'seconds'),
  'pool-pending': counted(translatable('Waiting for a database connection'), 'pool-wait', 'requests'),
  'event-loop-delay': worst(translatable('Event-loop delay'), 'event-loop-delay', 'seconds'),
  'gc-pause': worst(translatable('Time spent collecting garbage'), 'gc-pause', 'share'),
  'prefix-cache': ratio(translatable('Prefix-cache hits'), 'prefix-cache', 'share'),
  running: counted(translatable('Running in the engine'), 'running', 'requests'),
  'queue-time': ratio(translatable('Queue time, as the engine reports it'), 'other', 'seconds'),
  admitted: counted(translatable('First tokens'), 'other', 'per-second'),
  finished: counted(translatable('Finished requests'), 'other', 'per-second'),
  other: { title: translatable('Other metric'), meaning: 'other', gathered: 'max' },
};
