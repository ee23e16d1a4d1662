/** What each store's file gets, and the two ways in which all of them go through a range of time. */
import { message, type Text } from '../../core/text/message';
import { momentText } from '../../core/text/excerpt';
import type { Search } from '../../protocol/pull';
import type { StoreClient } from './client';
import type { Harvest } from './harvest';
import type { Window } from './trace';

export interface Job {
  readonly search: Search;
  readonly client: StoreClient;
  readonly harvest: Harvest;
  readonly pageSize: number;
  /** The share of the work that is done. */
  progress(share: number): void;
}

export interface Store {
  pull(job: Job): Promise<void>;
  /** The services that it has, for the message when nothing matches. */
  services?(job: Job): Promise<string[]>;
  /** In place of the usual message. */
  nothingFound?(job: Job, range: { since: string; until: string }): Text;
}

/** A `full` window held more than one reply gives. `stop` ends the walk. */
export type Outcome = 'whole' | 'full' | 'stop';

interface Walk {
  /** The store's times are whole multiples of this. */
  readonly grainMs?: number;
  readonly longestMs?: number;
  /** In place of the search's. */
  readonly range?: Window;
  /** `report` takes the share of this window that is done. */
  visit(window: Window, report: (share: number) => void): Promise<Outcome>;
}

/** Visits the range from its start, and each half of a full window again. Neighbours share the moment between them. */
export async function walkWindows(job: Job, { grainMs = 1, longestMs = Infinity, range, visit }: Walk): Promise<void> {
  const startMs = Math.floor((range?.fromMs ?? job.search.sinceEpochMs) / grainMs) * grainMs;
  const endMs = Math.ceil((range?.toMs ?? job.search.untilEpochMs) / grainMs) * grainMs;
  const windows: Window[] = [{ fromMs: startMs, toMs: endMs }];
  for (let window = windows.pop(); window; window = windows.pop()) {
    const { fromMs, toMs } = window;
    const splitAt = (atMs: number) => windows.push({ fromMs: atMs, toMs }, { fromMs, toMs: atMs });
    if (toMs - fromMs > longestMs) {
      splitAt(fromMs + longestMs);
      continue;
    }
    const report = (share: number) => job.progress((fromMs + share * (toMs - fromMs) - startMs) / (endMs - startMs));
    const outcome = await visit(window, report);
    if (outcome === 'stop') return;
    const middleMs = fromMs + Math.floor((toMs - fromMs) / 2 / grainMs) * grainMs;
    const isHalved = outcome === 'full' && middleMs > fromMs;
    if (isHalved) splitAt(middleMs);
    else if (outcome === 'full') {
      job.harvest.warnOfLoss(
        message(
          'Some may be missing: {lengthMs} at {time} UTC filled a whole reply. Narrow the search, or raise --page-size.',
          {
            lengthMs: grainMs,
            time: momentText(fromMs),
          },
        ),
      );
    }
    report(isHalved ? 0 : 1);
  }
}

/** Follows a store's own paging. `visit` gets what names its page, and returns what names the next, if there is one. */
export async function walkPages(
  job: Job,
  visit: (cursor: string | undefined) => Promise<string | undefined>,
): Promise<void> {
  const seen = new Set<string>();
  for (let cursor = await visit(undefined); cursor !== undefined; cursor = await visit(cursor)) {
    if (seen.has(cursor))
      return job.harvest.warnOfLoss(message('The server gave the same page twice, so the later ones are missing.'));
    seen.add(cursor);
  }
}
