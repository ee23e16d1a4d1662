/** What the JavaScript SDK's `ConsoleSpanExporter` prints, once `json/inspected.ts` has turned it into JSON. */
import { SPAN_KINDS } from '../../store/tables';
import { asObject, asObjects, asText, isObject, type JsonObject } from '../json/values';
import { isErrorStatus, toSpanLink } from '../otlp/model';
import { addNanos, NS, toNanos } from '../time';
import type { RecordFormat } from './format';
import type { EventRecord, RecordWriter } from './writer';

function readEvent({ name, time, attributes }: JsonObject): EventRecord {
  const [seconds, nanos]: unknown[] = Array.isArray(time) ? time : [];
  const timeNs = addNanos(toNanos(seconds, NS.seconds), toNanos(nanos, NS.nanos));
  return { name: asText(name), timeNs, attributes: asObject(attributes) };
}

function read(span: JsonObject, out: RecordWriter): void {
  const startNs = toNanos(span.timestamp, NS.micros);
  const [status, scope] = [asObject(span.status), asObject(span.instrumentationScope)];
  out.add({
    traceId: asText(span.traceId),
    id: asText(span.id),
    parentId: asText(asObject(span.parentSpanContext).spanId ?? span.parentId),
    name: asText(span.name),
    // The API counts kinds from internal, one lower than OTLP.
    kind: SPAN_KINDS[Number(span.kind) + 1],
    failed: isErrorStatus(status.code),
    statusMessage: asText(status.message),
    startNs,
    endNs: addNanos(startNs, toNanos(span.duration, NS.micros)),
    attributes: asObject(span.attributes),
    events: asObjects(span.events).map(readEvent),
    links: asObjects(span.links).map(toSpanLink),
    traceState: asText(span.traceState),
    resource: asObject(asObject(span.resource).attributes),
    scope: { name: asText(scope.name), version: asText(scope.version) },
  });
}

export const jsConsole: RecordFormat = {
  name: 'js-console',
  containers: [],
  recognises: (record) =>
    'traceId' in record && 'id' in record && typeof record.kind === 'number' && isObject(record.status),
  read,
};
