import { standIn } from './stand-in';
import { otlpGroup } from './traffic';

const base64 = (hex) => Buffer.from(hex, 'hex').toString('base64');

/** As Tempo's manual has it: whole seconds, ids without their leading zeros, and base64 inside a trace. */
export function tempoStandIn(traces, { hasV2 = true, longestSeconds = Infinity, lost = [], partial = [] } = {}) {
  return standIn((path, { start, end, limit }) => {
    if (path === '/api/search/tag/service.name/values') return { tagValues: ['api'] };
    if (path === '/api/search') {
      if (end - start > longestSeconds) return [400, `range specified by start and end exceeds ${longestSeconds}s.`];
      const found = traces
        .filter(([root]) => root.endMs >= start * 1000 && root.startMs <= end * 1000)
        .slice(0, +limit);
      const listed = found.map(([root]) => ({ traceID: root.traceId.replace(/^0+/, '') }));
      return { traces: listed.length > 0 ? listed : undefined, metrics: { completedJobs: 1, totalJobs: 1 } };
    }
    const [, isV2, id] = /^\/api(\/v2)?\/traces\/(\w+)$/.exec(path) ?? [];
    const spans = traces.find(([root]) => root.traceId === id && !lost.includes(id));
    const groups = spans && [otlpGroup(spans, base64)];
    if (isV2 && hasV2)
      return { trace: { resourceSpans: groups }, status: partial.includes(id) ? 'PARTIAL' : undefined };
    return !isV2 && groups ? { batches: groups } : undefined;
  });
}
