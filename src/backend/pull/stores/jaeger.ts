/** Jaeger, through the API of its own UI or through `/api/v3`. Neither has paging, and both give whole traces. */
import {
  asNumber,
  asObjects,
  asText,
  isObject,
  listIn,
  textIn,
  type JsonObject,
} from '../../../core/formats/json/values';
import { normalizeId } from '../../../core/store/ids';
import { isSampled } from '../../../core/store/excerpt';
import { message } from '../../../core/text/message';
import { isUnknownPath, objectIn } from '../client';
import { walkWindows, type Job, type Store } from '../job';
import { extentOf, otlpTraces, type Trace, type Window } from '../trace';

/** What Jaeger's UI asks for. No server is taken to give fewer. */
const LOWEST_SERVER_CAP = 20;
/** Some stores search by whole seconds. */
const RANGE_SLACK_MS = 1000;

const tagsOf = ({ search: { tags } }: Job) => (Object.keys(tags).length > 0 ? JSON.stringify(tags) : undefined);

function traceOf(trace: JsonObject): Trace {
  const spans = asObjects(trace.spans).map(({ spanID, references, startTime, duration }) => {
    const startMs = (asNumber(startTime) ?? NaN) / 1000;
    const parent = asObjects(references).find(({ refType }) => refType === 'CHILD_OF');
    return {
      id: asText(spanID),
      parentId: asText(parent?.spanID),
      startMs,
      endMs: startMs + (asNumber(duration) ?? 0) / 1000,
    };
  });
  return { id: normalizeId(asText(trace.traceID), 32), record: { data: [trace] }, spans };
}

/** Undefined where the server no longer has this API. */
async function searchOldApi(job: Job, { fromMs, toMs }: Window): Promise<Trace[] | undefined> {
  const { search, client, harvest, pageSize } = job;
  const reply = await client.get('/api/traces', {
    service: search.service,
    operation: search.operation,
    tags: tagsOf(job),
    start: `${fromMs}000`,
    end: `${toMs}000`,
    limit: pageSize,
  });
  if (isUnknownPath(reply)) return undefined;
  const body = objectIn(reply.text);
  const complaint = textIn(body, 'errors', 0, 'msg');
  if (reply.status !== 200 || !(Array.isArray(body.data) || (body.data === null && !complaint)))
    throw client.unexpected(reply);
  if (complaint)
    harvest.warnOfLoss(
      message('Jaeger reported a fault, so traces may be missing: {message}', { message: client.quote(complaint) }),
    );
  return asObjects(body.data).map(traceOf);
}

/** Snake case and `num_traces` suit old and new servers alike. */
async function searchV3(job: Job, { fromMs, toMs }: Window): Promise<Trace[]> {
  const { search, client, pageSize } = job;
  const reply = await client.get('/api/v3/traces', {
    'query.service_name': search.service,
    'query.operation_name': search.operation,
    'query.attributes': tagsOf(job),
    'query.start_time_min': new Date(fromMs).toISOString(),
    'query.start_time_max': new Date(toMs).toISOString(),
    'query.num_traces': pageSize,
    // Otherwise the server may shift spans to hide clock skew.
    'query.raw_traces': 'true',
  });
  if (reply.status === 404 && /no traces found/i.test(reply.text)) return [];
  if (reply.status !== 200) throw client.unexpected(reply);
  // Version 1 streams a result on each line, and nothing where there is none.
  const documents = reply.text.split(/\n(?=\{)/).filter((text) => text.trim() !== '');
  const groups = documents.flatMap((text) => {
    const { result } = objectIn(text);
    if (!isObject(result)) throw client.unexpected({ status: reply.status, text });
    return asObjects(result.resourceSpans);
  });
  return otlpTraces(groups);
}

/** Whether a trace was neither running nor starting in a window. One with no readable time may have been. */
function liesOutside({ spans }: Trace, window: Window): boolean {
  const { fromMs, toMs } = extentOf(spans);
  return fromMs < Infinity && (fromMs > window.toMs + RANGE_SLACK_MS || toMs < window.fromMs - RANGE_SLACK_MS);
}

export const jaeger: Store = {
  async pull(job) {
    const { search, harvest, pageSize } = job;
    // The old API comes first, since before 2.19 the new one cannot search by tag.
    let hasOldApi = true;
    // A server may have a cap of its own below the page size, so a reply is whole only if a larger one has been seen.
    let mostSeen = Math.min(pageSize, LOWEST_SERVER_CAP);
    await walkWindows(job, {
      async visit(window) {
        const found = hasOldApi ? await searchOldApi(job, window) : undefined;
        hasOldApi = found !== undefined;
        const traces = found ?? (await searchV3(job, window));
        for (const trace of traces) if (isSampled(search, trace.id)) harvest.addTrace(trace);
        const mayBeFull = traces.length >= mostSeen;
        mostSeen = Math.min(pageSize, Math.max(mostSeen, traces.length));
        if (2 * traces.filter((trace) => liesOutside(trace, window)).length <= traces.length)
          return mayBeFull ? 'full' : 'whole';
        harvest.warnOfLoss(
          message(
            'The server ignores the time range, so the file has traces from other times, and may lack some from this one.',
          ),
        );
        // Halving would get the same reply for each half, down to every millisecond of the range.
        return mayBeFull ? 'stop' : 'whole';
      },
    });
  },

  async services({ client }) {
    const old = await client.get('/api/services');
    const body = objectIn((isUnknownPath(old) ? await client.get('/api/v3/services') : old).text);
    return [...listIn(body, 'data'), ...listIn(body, 'services')].map(asText);
  },
};
