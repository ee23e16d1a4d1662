import { serve } from './loopback';

export const START_MS = 1_790_000_000_000;

function traceAt(offsetMs: number, number: number) {
  const traceID = String(number).padStart(32, 'a');
  const span = {
    traceID,
    spanID: 'b'.repeat(16),
    operationName: 'GET /answer',
    startTime: (START_MS + offsetMs) * 1000,
    duration: 250_000,
    processID: 'p1',
  };
  return { traceID, spans: [span], processes: { p1: { serviceName: 'api' } } };
}

/** Jaeger's search over traces that start at these offsets. It gives at most `cap`, whatever is asked for. */
export async function jaegerMock(offsetsMs: number[], cap = Infinity) {
  const traces = offsetsMs.map(traceAt);
  const seen: { query: Record<string, string>; authorization?: string }[] = [];
  const url = await serve((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    if (pathname === '/api/services') return response.end('{"data":["api"]}');
    const query = Object.fromEntries(searchParams);
    seen.push({ query, authorization: request.headers.authorization });
    const found = traces.filter(({ spans: [{ startTime }] }) => startTime >= +query.start && startTime <= +query.end);
    response.end(JSON.stringify({ data: found.slice(0, Math.min(+query.limit, cap)), errors: null }));
  });
  return { url, seen };
}
