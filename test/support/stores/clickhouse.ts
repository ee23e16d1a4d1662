import { standIn } from './stand-in';

const inStrings = (attributes) =>
  Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, String(value)]));

/** A row of the Collector's `otel_traces`. */
export const rowOf = ({ traceId, id, parentId, name, kind, service, startMs, endMs, attributes }) => ({
  Timestamp: new Date(startMs).toISOString(),
  TraceId: traceId,
  SpanId: id,
  ParentSpanId: parentId,
  SpanName: name,
  SpanKind: kind,
  ServiceName: service,
  Duration: (endMs - startMs) * 1e6,
  SpanAttributes: inStrings(attributes),
});

/** It runs no SQL, and tells the queries apart by their parameters. `npm run check:stores` has the real engine. */
export function clickHouseStandIn(traces) {
  const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  return standIn(
    (_, { param_table: table, param_ids: ids, param_fromMs: fromMs, param_toMs: toMs, param_limit: limit }) => {
      if (table !== 'otel_traces')
        return [404, `Code: 60. DB::Exception: Unknown table expression identifier '${table}'. (UNKNOWN_TABLE)`];
      if (fromMs === undefined) return lines([{ type: 'Map(LowCardinality(String), String)' }]);
      const spans = traces.flat().filter(({ startMs }) => startMs >= fromMs && startMs < toMs);
      if (ids) return lines(spans.filter(({ traceId }) => ids.includes(traceId)).map(rowOf));
      if (!limit) return lines([{ ServiceName: 'api' }]);
      const firsts = spans
        .filter((span, at) => spans[at - 1]?.traceId !== span.traceId)
        .sort((a, b) => a.startMs - b.startMs);
      return lines(
        firsts.slice(0, +limit).map(({ traceId, startMs }) => ({ TraceId: traceId, firstMs: `${startMs}` })),
      );
    },
  );
}
