/** Grafana Tempo. Its search has no paging and gives only ids, so each trace is one more request. */
import { amountIn, asObject, asObjects, asText, isObject, listIn } from '../../../core/formats/json/values';
import { HOUR_MS } from '../../../core/stats/hours';
import { isSampled } from '../../../core/store/excerpt';
import { message } from '../../../core/text/message';
import type { Search } from '../../../protocol/pull';
import { objectIn } from '../client';
import { walkWindows, type Job, type Outcome, type Store } from '../job';
import { otlpTraces, type Trace, type Window } from '../trace';

/** Tempo's default. A server with a lower cap says so, and gets halves. */
const LONGEST_WINDOW_MS = 7 * 24 * HOUR_MS;
const TRACES_AT_ONCE = 4;

/** TraceQL compares values of one type only, and what was typed may be of either. */
function conditionOf([key, value]: [string, string]): string {
  if (key === 'error' && value === 'true') return 'status = error';
  const name = /^[\w.]+$/.test(key) ? `.${key}` : `.${JSON.stringify(key)}`;
  const asString = `${name} = ${JSON.stringify(value)}`;
  return /^(true|false|-?\d{1,15}(\.\d+)?)$/.test(value) ? `(${asString} || ${name} = ${value})` : asString;
}

function traceQlOf({ queries, service, operation, tags }: Search): string {
  const conditions = [
    service && `resource.service.name = ${JSON.stringify(service)}`,
    operation && `name = ${JSON.stringify(operation)}`,
    ...Object.entries(tags).map(conditionOf),
  ];
  return queries?.[0] ?? `{${conditions.filter(Boolean).join(' && ')}}`;
}

class TempoPull {
  private hasV2 = true;
  /** Also of traces that the search names and the store does not have. */
  private readonly asked = new Set<string>();

  constructor(private readonly job: Job) {}

  async visit({ fromMs, toMs }: Window, report: (share: number) => void): Promise<Outcome> {
    const { search, client, harvest, pageSize } = this.job;
    const [start, end] = [fromMs / 1000, toMs / 1000];
    const reply = await client.get('/api/search', { q: traceQlOf(search), start, end, limit: pageSize, spss: 1 });
    if (reply.status === 400 && /start and end exceeds/.test(reply.text) && end - start > 1) return 'full';
    const body = objectIn(reply.text);
    // Empty fields are left out.
    const isResult = Array.isArray(body.traces) || isObject(body.metrics) || reply.text.trim() === '{}';
    if (reply.status !== 200 || !isResult) throw client.unexpected(reply);
    const found = asObjects(body.traces).map(({ traceID }) => asText(traceID).toLowerCase().padStart(32, '0'));
    // Each half finds them again. Only a window that cannot be halved, or a limit, needs them now.
    const isFull = found.length >= pageSize;
    if (isFull && end - start > 1 && search.limit === undefined) return 'full';
    const [done, all] = [amountIn(body, 'metrics', 'completedJobs'), amountIn(body, 'metrics', 'totalJobs')];
    if (!isFull && done !== undefined && all !== undefined && done < all)
      harvest.warn(
        message('Tempo finished {done} of the {all} parts of a search, so traces may be missing.', { done, all }),
      );
    const ids = found.filter((id) => !this.asked.has(id) && isSampled(search, id));
    for (let at = 0; at < ids.length; at += TRACES_AT_ONCE) {
      await this.save(ids.slice(at, at + TRACES_AT_ONCE));
      report(isFull ? 0 : (at + 1) / ids.length);
    }
    return isFull ? 'full' : 'whole';
  }

  /** If one fails, the others are still kept. */
  private async save(ids: readonly string[]): Promise<void> {
    const results = await Promise.allSettled(ids.map((id) => this.fetchTrace(id)));
    for (const result of results)
      if (result.status === 'fulfilled' && result.value) this.job.harvest.addTrace(result.value);
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  /** With no time range, so that the trace is not cut. */
  private async fetchTrace(id: string): Promise<Trace | undefined> {
    const { client, harvest } = this.job;
    this.asked.add(id);
    const name = encodeURIComponent(id);
    // A server can be set to fold similar spans. Version 2 gives an empty trace for an unknown id, never 404.
    let reply = this.hasV2 ? await client.get(`/api/v2/traces/${name}`, { span_pruning: 'false' }) : undefined;
    if (!reply || reply.status === 404) {
      reply = await client.get(`/api/traces/${name}`);
      if (reply.status === 200) this.hasV2 = false;
    }
    if (reply.status !== 200 && reply.status !== 404) throw client.unexpected(reply);
    const body = objectIn(reply.text);
    const [trace] = otlpTraces(asObjects(body.batches ?? asObject(body.trace).resourceSpans));
    if (!trace)
      harvest.warnOfLoss(
        message('Tempo found traces that it then could not give, such as {id}.', { id: client.quote(id) }),
      );
    if (trace && body.status === 'PARTIAL')
      harvest.warnOfLoss(message('Tempo cut traces at its size limit, such as {id}.', { id: client.quote(id) }));
    return trace;
  }
}

export const tempo: Store = {
  pull(job) {
    const pull = new TempoPull(job);
    return walkWindows(job, {
      grainMs: 1000,
      longestMs: LONGEST_WINDOW_MS,
      visit: (window, report) => pull.visit(window, report),
    });
  },

  async services({ client, search }) {
    const range = { start: Math.floor(search.sinceEpochMs / 1000), end: Math.ceil(search.untilEpochMs / 1000) };
    const { text } = await client.get('/api/search/tag/service.name/values', range);
    return listIn(objectIn(text), 'tagValues').map(asText);
  },
};
