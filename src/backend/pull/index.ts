/** Saves all the traces that match a search. Jaeger has no paging, so a window of time that may be full is halved. */
import { existsSync, renameSync, rmSync } from 'node:fs';
import { InputError } from '../../core/formats/input-error';
import { asNumber, asObjects, asText, type JsonObject } from '../../core/formats/json/values';
import { momentText } from '../../core/text/excerpt';
import { message, type Text } from '../../core/text/message';
import type { JaegerSearch, Pulled } from '../../protocol/pull';
import { STANDARD_STREAM } from '../input/disk-file';
import { LineFile } from '../line-file';
import { pathBeside } from '../replace-file';
import { JaegerApi, type Connection } from './jaeger-api';

export const PULL_DEFAULTS = { pageSize: 500, timeoutMs: 60_000 };
/** What Jaeger's UI asks for. No server is taken to give fewer. */
const LOWEST_SERVER_CAP = 20;
/** Some stores search by whole seconds. */
const RANGE_SLACK_MS = 1000;
const SERVICES_NAMED = 20;

export interface PullOptions extends Partial<Connection> {
  readonly path: string;
  readonly pageSize?: number;
  onProgress?(progress: { share: number; traces: number }): void;
}

/** Whether a trace was neither running nor starting in a window. One with no readable time may have been. */
function liesOutside({ spans }: JsonObject, fromMs: number, toMs: number): boolean {
  let [firstMs, lastMs] = [Infinity, -Infinity];
  for (const { startTime, duration } of asObjects(spans)) {
    const startMs = (asNumber(startTime) ?? NaN) / 1000;
    if (startMs < firstMs) firstMs = startMs;
    lastMs = Math.max(lastMs, startMs + (asNumber(duration) ?? 0) / 1000 || lastMs);
  }
  return firstMs < Infinity && (firstMs > toMs + RANGE_SLACK_MS || lastMs < fromMs - RANGE_SLACK_MS);
}

async function saveTraces(api: JaegerApi, search: JaegerSearch, file: LineFile, options: PullOptions): Promise<Pulled> {
  const { pageSize = PULL_DEFAULTS.pageSize, onProgress } = options;
  const { sinceEpochMs, untilEpochMs } = search;
  const saved = new Set<string>();
  const crowded: number[] = [];
  let complaint: string | undefined;
  let ignoresRange = false;
  // A server may have a cap of its own below the page size, so a reply is whole only if a larger one has been seen.
  let mostSeen = Math.min(pageSize, LOWEST_SERVER_CAP);
  const windows: [from: number, to: number][] = [[sinceEpochMs, untilEpochMs]];
  for (let window = windows.pop(); window; window = windows.pop()) {
    const [from, to] = window;
    const reply = await api.traces({ ...search, sinceEpochMs: from, untilEpochMs: to }, pageSize);
    complaint ??= reply.complaint;
    for (const trace of reply.items) {
      const id = asText(trace.traceID);
      if (!saved.has(id)) file.append(JSON.stringify({ data: [trace] }));
      saved.add(id);
    }
    const strays = reply.items.filter((trace) => liesOutside(trace, from, to)).length;
    ignoresRange = 2 * strays > reply.items.length;
    // Halving would get the same reply for each half, down to every millisecond of the range.
    if (ignoresRange && reply.items.length >= mostSeen) break;
    const mayBeFull = reply.items.length >= mostSeen;
    mostSeen = Math.min(pageSize, Math.max(mostSeen, reply.items.length));
    const middle = Math.floor((from + to) / 2);
    if (mayBeFull && middle > from) windows.push([middle, to], [from, middle]);
    else if (mayBeFull) crowded.push(from);
    onProgress?.({
      share: ((windows.at(-1)?.[0] ?? untilEpochMs) - sinceEpochMs) / (untilEpochMs - sinceEpochMs),
      traces: saved.size,
    });
  }
  const warnings = warningsOf(crowded, complaint);
  if (ignoresRange) {
    warnings.push(
      message(
        'The server ignores the time range, so the file has traces from other times, and may lack some from this one.',
      ),
    );
  }
  return { traces: saved.size, warnings };
}

function warningsOf(crowded: readonly number[], complaint: string | undefined): Text[] {
  const warnings = complaint
    ? [message('Jaeger reported a fault, so traces may be missing: {message}', { message: complaint })]
    : [];
  if (crowded[0] === undefined) return warnings;
  const time = momentText(crowded[0]);
  return [
    ...warnings,
    message(
      'Traces may be missing: one millisecond, at {time} UTC, filled a whole reply. Narrow the search, or raise --page-size.',
      { time },
    ),
  ];
}

async function nothingFound(
  api: JaegerApi,
  { service, sinceEpochMs, untilEpochMs }: JaegerSearch,
): Promise<InputError> {
  const services = await api.services().catch(() => [service]);
  const names = services.slice(0, SERVICES_NAMED).join(', ');
  const range = { since: momentText(sinceEpochMs), until: momentText(untilEpochMs) };
  return new InputError(
    services.length === 0 || services.includes(service)
      ? message('Jaeger has no matching trace from {since} to {until} UTC.', range)
      : message('Jaeger has no service named "{service}". It has: {names}.', { service, names }),
  );
}

/** The file must be new. It appears only once the pull has succeeded, so that part of a range is never taken for all of it. */
export async function pull(search: JaegerSearch, options: PullOptions): Promise<Pulled> {
  const { path, token, signal, timeoutMs = PULL_DEFAULTS.timeoutMs } = options;
  const isFile = path !== STANDARD_STREAM;
  if (isFile && existsSync(path))
    throw new InputError(message('{path} exists already, and was left as it is.', { path }));
  const api = new JaegerApi(search.url, { token, signal, timeoutMs });
  const file = new LineFile(isFile ? pathBeside(path) : path, { append: false });
  try {
    const pulled = await saveTraces(api, search, file, options).finally(() => file.close());
    if (pulled.traces === 0)
      throw pulled.warnings[0] ? new InputError(pulled.warnings[0]) : await nothingFound(api, search);
    if (isFile) renameSync(file.path, path);
    return pulled;
  } finally {
    if (isFile) rmSync(file.path, { force: true });
  }
}
