import { InputError } from '../../core/formats/input-error';
import { message } from '../../core/text/message';
import type { TimeRange } from '../../protocol/pull';
import { openSet, type OpenOptions } from '../open-set';

/** A counter needs a sample on each side of the traces, and Prometheus's default is one a minute. */
const PADDING_MS = 60_000;

/** From a little before the first trace in some files to a little after the last has ended. */
export async function timeOfTraces(paths: readonly string[], options: OpenOptions = {}): Promise<TimeRange> {
  let [firstMs, lastMs] = [Infinity, -Infinity];
  const { store } = (await openSet(paths, options)).input;
  for (let trace = 0; trace < store.traceCount; trace++) {
    const epochMs = store.traceEpochMs(trace);
    if (epochMs === null) continue;
    firstMs = Math.min(firstMs, epochMs);
    for (const row of store.rowsOf(trace)) lastMs = Math.max(lastMs, epochMs + store.span(row).endMs);
  }
  if (firstMs === Infinity)
    throw new InputError(message('No trace in {paths} has a time of day.', { paths: paths.join(', ') }));
  return { sinceEpochMs: Math.floor(firstMs) - PADDING_MS, untilEpochMs: Math.ceil(lastMs) + PADDING_MS };
}
