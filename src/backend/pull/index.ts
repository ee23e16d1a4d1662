/** Saves all the traces that match a search. Jaeger has no paging, so a window of time that may be full is halved. */
import { existsSync, renameSync, rmSync } from 'node:fs';
import { InputError } from '../../core/formats/input-error';
import { asText } from '../../core/formats/json/values';
import { momentText } from '../../core/text/excerpt';
import { message, type Text } from '../../core/text/message';
import type { JaegerSearch, Pulled } from '../../protocol/pull';
import { LineFile } from '../line-file';
import { JaegerApi, type Connection } from './jaeger-api';

export const PULL_DEFAULTS = { pageSize: 500, timeoutMs: 60_000 };
/** What Jaeger's UI asks for. No server is taken to give fewer. */
const LOWEST_SERVER_CAP = 20;
const SERVICES_NAMED = 20;

export interface PullOptions extends Partial<Connection> {
  readonly path: string;
  readonly pageSize?: number;
  onProgress?(progress: { share: number; traces: number }): void;
}

async function saveTraces(api: JaegerApi, search: JaegerSearch, file: LineFile, options: PullOptions): Promise<Pulled> {
  const { pageSize = PULL_DEFAULTS.pageSize, onProgress } = options;
  const { sinceEpochMs, untilEpochMs } = search;
  const saved = new Set<string>();
  const crowded: number[] = [];
  let complaint: string | undefined;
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
  return { traces: saved.size, warnings: warningsOf(crowded, complaint) };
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
  if (existsSync(path)) throw new InputError(message('{path} exists already, and was left as it is.', { path }));
  const api = new JaegerApi(search.url, { token, signal, timeoutMs });
  const file = new LineFile(`${path}.partial`, { append: false });
  try {
    const pulled = await saveTraces(api, search, file, options).finally(() => file.close());
    if (pulled.traces === 0)
      throw pulled.warnings[0] ? new InputError(pulled.warnings[0]) : await nothingFound(api, search);
    renameSync(file.path, path);
    return pulled;
  } finally {
    rmSync(file.path, { force: true });
  }
}
