/** Questions about requests that a load generator sent. */
import type { LoadRun } from './load-run';
import type { RequestRecord } from './request';

export function runsOf(requests: readonly RequestRecord[]): LoadRun[] {
  const runs = new Set<LoadRun>();
  for (const { loadTest } of requests) if (loadTest) runs.add(loadTest.run);
  return [...runs];
}

/** Whether all of these come from a load generator, so that there is no application or page to give advice on. */
export const isLoadTest = (requests: readonly RequestRecord[]): boolean =>
  requests.length > 0 && requests.every(({ loadTest }) => loadTest);

/** A success in the tool's eyes that never had a first token. Its wait has no maximum, and must not pass for 0. */
export const neverAnswered = ({ loadTest, signal, status }: RequestRecord): boolean =>
  loadTest !== null && status === 'ok' && signal === 'none';

/** The generator stopped it, as at the end of a run, after its first token had come. The server did not fail. */
export const wasCutOff = ({ loadTest, status }: RequestRecord): boolean =>
  status === 'cancelled' && loadTest?.firstTokenMs != null;
