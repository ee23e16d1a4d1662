import { standIn } from './stand-in';
import { PROMPT } from './traffic';

const iso = (ms) => new Date(ms).toISOString();

/** By the field groups of Langfuse's v2 API. */
const groupsOf = ({ traceId, id, parentId, name, startMs, endMs, firstChunkMs, attributes, service, output }) => ({
  core: {
    id,
    traceId,
    parentObservationId: parentId || null,
    type: name === 'chat' ? 'GENERATION' : 'SPAN',
    startTime: iso(startMs),
    endTime: iso(endMs),
  },
  basic: { name, level: 'DEFAULT', environment: 'prod' },
  time: { completionStartTime: firstChunkMs ? iso(startMs + firstChunkMs) : null },
  model: { model: attributes['gen_ai.request.model'] ?? null },
  trace_context: { traceName: 'answer', release: 'r7' },
  io: { input: PROMPT, output: output ?? null },
  metadata: {
    metadata: {
      lane: attributes.lane,
      resourceAttributes: { 'service.name': service },
      attributes: { 'gen_ai.input.messages': attributes['gen_ai.input.messages'] },
    },
  },
});

export function langfuseStandIn(traces, { api = 'v2' } = {}) {
  const spans = traces.flat().sort((a, b) => b.startMs - a.startMs);
  return standIn((path, { fromStartTime, toStartTime, traceId, fields = 'core,basic', limit, cursor, page }) => {
    if (api === 'old' && path === '/api/public/traces') {
      const data = traces
        .slice((page - 1) * limit, page * limit)
        .map(([{ traceId: id }]) => ({ id, name: 'answer', release: 'r7' }));
      return { data, meta: { totalPages: Math.ceil(traces.length / limit) } };
    }
    if (path !== (api === 'v2' ? '/api/public/v2/observations' : '/api/public/observations')) return undefined;
    if (limit > (api === 'v2' ? 1000 : 100)) return [400, { message: 'Invalid request data' }];
    const found = spans.filter(
      (span) =>
        !(span.startMs < Date.parse(fromStartTime) || span.startMs >= Date.parse(toStartTime)) &&
        span.traceId === (traceId ?? span.traceId),
    );
    const first = api === 'v2' ? Number(atob(cursor ?? '')) : (page - 1) * limit;
    const data = found.slice(first, first + +limit).map((span) => {
      const groups = Object.entries(groupsOf(span)).filter(([name]) =>
        api === 'v2' ? fields.split(',').includes(name) : name !== 'trace_context',
      );
      return Object.assign({}, ...groups.map(([, group]) => group));
    });
    const next = first + data.length < found.length ? btoa(`${first + data.length}`) : null;
    return {
      data,
      meta: api === 'v2' ? { cursor: next } : { page: +page, totalPages: Math.ceil(found.length / limit) },
    };
  });
}
