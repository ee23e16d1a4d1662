import { standIn } from './stand-in';
import { otlpGroup } from './traffic';

const inOldForm = (spans) => ({
  traceID: spans[0].traceId,
  processes: { p1: { serviceName: 'api' } },
  spans: spans.map(({ traceId, id, parentId, name, kind, startMs, endMs, attributes }) => ({
    traceID: traceId,
    spanID: id,
    references: parentId ? [{ refType: 'CHILD_OF', traceID: traceId, spanID: parentId }] : [],
    operationName: name,
    startTime: startMs * 1000,
    duration: (endMs - startMs) * 1000,
    processID: 'p1',
    tags: Object.entries({ ...attributes, 'span.kind': kind.toLowerCase() }).map(([key, value]) => ({ key, value })),
  })),
});

/** It gives at most `cap` traces, whatever is asked for. With `api: 'v3'`, the old paths give the UI's page. */
export function jaegerStandIn(traces, { api = 'old', cap = Infinity } = {}) {
  const find = (isInRange, limit) => traces.filter(([root]) => isInRange(root.startMs)).slice(0, Math.min(limit, cap));
  return standIn((path, query) => {
    if (api === 'old' && path === '/api/services') return { data: ['api'] };
    if (api === 'old' && path === '/api/traces')
      return {
        data: find((ms) => ms * 1000 >= +query.start && ms * 1000 <= +query.end, query.limit).map(inOldForm),
        errors: null,
      };
    if (path === '/api/v3/services') return { services: ['api'] };
    if (path !== '/api/v3/traces') return '<!doctype html><title>Jaeger UI</title>';
    const [fromMs, toMs] = [query['query.start_time_min'], query['query.start_time_max']].map(Date.parse);
    const found = find((ms) => ms >= fromMs && ms < toMs, query['query.num_traces']);
    return found.length > 0
      ? { result: { resourceSpans: [otlpGroup(found.flat())] } }
      : [404, { error: { httpCode: 404, message: 'No traces found' } }];
  });
}
