/** What the Python SDK's `ConsoleSpanExporter` prints. */
import { asObject, asObjects, asText, isObject, type JsonObject } from '../json/values';
import { isErrorStatus, toSpanKind, toSpanLink } from '../otlp/model';
import { momentToNanos } from '../time';
import type { RecordFormat } from './format';
import type { EventRecord, RecordWriter, SpanRecord } from './writer';

const readEvent = (event: JsonObject): EventRecord => ({
  name: asText(event.name),
  timeNs: momentToNanos(event.timestamp ?? event.time_unix_nano),
  attributes: asObject(event.attributes),
});

/** Python prints `ot=th:8` as `['{key=ot, value=th:8}']`. */
const readTraceState = (printed: string): string =>
  Array.from(printed.matchAll(/\{key=([^,{]+), value=([^{}]*)\}/g), ([, key, value]) => `${key}=${value}`).join(',');

/** The fields that Phoenix and MLflow, which grew out of the Python SDK's span, share with it. */
export function readPythonSpan(span: JsonObject): SpanRecord {
  const [context, status] = [asObject(span.context), asObject(span.status)];
  return {
    traceId: asText(context.trace_id ?? span['context.trace_id'] ?? span.trace_id),
    id: asText(context.span_id ?? span['context.span_id'] ?? span.span_id),
    parentId: asText(span.parent_id ?? span.parent_span_id),
    name: asText(span.name),
    failed: isErrorStatus(status.status_code ?? status.code ?? span.status_code ?? span.status),
    statusMessage: asText(status.description ?? status.message ?? span.status_message),
    startNs: momentToNanos(span.start_time ?? span.start_time_unix_nano ?? span.start_time_ns),
    endNs: momentToNanos(span.end_time ?? span.end_time_unix_nano ?? span.end_time_ns),
    attributes: asObject(span.attributes),
    events: asObjects(span.events).map(readEvent),
    links: asObjects(span.links).map(toSpanLink),
    traceState: readTraceState(asText(context.trace_state)),
  };
}

function read(span: JsonObject, out: RecordWriter): void {
  // Early versions print the resource's attributes directly.
  const resource = asObject(span.resource);
  out.add({
    ...readPythonSpan(span),
    kind: toSpanKind(span.kind),
    resource: isObject(resource.attributes) ? resource.attributes : resource,
  });
}

export const pythonConsole: RecordFormat = {
  name: 'python-console',
  containers: [],
  recognises: (record) => 'span_id' in asObject(record.context) && 'start_time' in record && !('parent' in record),
  read,
};
