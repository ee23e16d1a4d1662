/** A trace on its way from a store to the file, and the signs that part of it is missing. */
import { asNumber, asObjects, asText, type JsonObject } from '../../core/formats/json/values';
import { isScopeListKey } from '../../core/formats/otlp/json';
import { addTo, groupInto } from '../../core/lists';
import { normalizeId } from '../../core/store/ids';

export interface Window {
  readonly fromMs: number;
  readonly toMs: number;
}

/** Times are epoch ms, and NaN where there is none. A root's parent is empty. */
export interface SpanOutline {
  readonly id: string;
  readonly parentId: string;
  readonly startMs: number;
  readonly endMs: number;
}

export interface Trace {
  readonly id: string;
  /** Its line in the file. */
  readonly record: object;
  readonly spans: readonly SpanOutline[];
  /** Where only its spans that start in some stretch of time were asked for. */
  readonly searched?: Window;
}

/** From the first start to the last end. Both are infinite where no span has a time. */
export function extentOf(spans: readonly SpanOutline[]): Window {
  let [fromMs, toMs] = [Infinity, -Infinity];
  for (const { startMs, endMs } of spans) {
    if (startMs < fromMs) fromMs = startMs;
    if ((endMs || startMs) > toMs) toMs = endMs || startMs;
  }
  return { fromMs, toMs };
}

export function lacksParent(spans: readonly SpanOutline[]): boolean {
  const ids = new Set(spans.map(({ id }) => id));
  return spans.some(({ parentId }) => parentId !== '' && !ids.has(parentId));
}

/** A parent may have begun before the search, and a span that ends after it may have later children. */
export const mayBeCut = ({ spans, searched }: Trace): boolean =>
  searched !== undefined && (lacksParent(spans) || extentOf(spans).toMs > searched.toMs);

const outlineOf = (span: JsonObject): SpanOutline => ({
  id: normalizeId(asText(span.spanId), 16),
  parentId: normalizeId(asText(span.parentSpanId), 16),
  startMs: (asNumber(span.startTimeUnixNano) ?? NaN) / 1e6,
  endMs: (asNumber(span.endTimeUnixNano) ?? NaN) / 1e6,
});

/** Sorts OTLP's groups, in which the spans of many traces may be mixed, into a request for each trace. */
export function otlpTraces(resourceGroups: readonly JsonObject[]): Trace[] {
  const parts = new Map<string, { group: JsonObject; spans: JsonObject[] }[]>();
  for (const group of resourceGroups) {
    const key = Object.keys(group).find(isScopeListKey) ?? '';
    for (const scope of asObjects(group[key])) {
      for (const [id, spans] of groupInto(asObjects(scope.spans), (span) => normalizeId(asText(span.traceId), 32)))
        addTo(parts, id, { group: { ...group, [key]: [{ ...scope, spans }] }, spans });
    }
  }
  return [...parts].map(([id, own]) => ({
    id,
    record: { resourceSpans: own.map(({ group }) => group) },
    spans: own.flatMap(({ spans }) => spans.map(outlineOf)),
  }));
}
