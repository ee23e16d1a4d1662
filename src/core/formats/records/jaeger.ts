/** Jaeger's query API and its UI's download. */
import { normalizeId } from '../../store/ids';
import type { SpanLink } from '../../store/types';
import { asInteger, asNumber, asObject, asObjects, asText, isObject, type JsonObject } from '../json/values';
import { addNanos, NS, toNanos } from '../time';
import type { Envelope } from './envelope';
import type { RecordFormat } from './format';
import { FIELD_TAGS, restoreList, setOwn, taggedFields } from './tags';
import type { EventRecord, RecordWriter } from './writer';

function readTags(tags: unknown): JsonObject {
  const typed = ({ type, value }: JsonObject) => {
    if (type === 'int64') return asInteger(value);
    if (type === 'float64') return asNumber(value);
    return type === 'bool' && typeof value === 'string' ? value === 'true' : restoreList(value);
  };
  return Object.fromEntries(asObjects(tags).map((tag) => [asText(tag.key), typed(tag)]));
}

const readProcess = (process: JsonObject): JsonObject => ({
  'service.name': process.serviceName,
  ...readTags(process.tags),
});

function readLog(log: JsonObject): EventRecord {
  const { event, ...attributes } = readTags(log.fields);
  return { name: asText(event) || 'log', timeNs: toNanos(log.timestamp, NS.micros), attributes };
}

/** A reference may be a link into another trace, and may come before the parent. */
function findParent(span: JsonObject): JsonObject | undefined {
  const traceId = normalizeId(asText(span.traceID), 32);
  const local = asObjects(span.references).filter(
    (reference) => reference.traceID == null || normalizeId(asText(reference.traceID), 32) === traceId,
  );
  return local.find((reference) => reference.refType !== 'FOLLOWS_FROM') ?? local[0];
}

/** A `FOLLOWS_FROM` is a link even where it also stands in for the parent: that is how Jaeger writes an OTLP link. */
const readLinks = (span: JsonObject, parent: JsonObject | undefined): SpanLink[] =>
  asObjects(span.references)
    .filter((reference) => reference !== parent || reference.refType === 'FOLLOWS_FROM')
    .map((reference) => ({ traceId: asText(reference.traceID ?? span.traceID), spanId: asText(reference.spanID) }));

/** A trace's processes are written after its spans. */
function applyProcesses(spans: { handle: number; processId: string }[], trace: Envelope, out: RecordWriter): void {
  const processes = Object.entries(asObject(trace.fields.processes));
  const resources = new Map(processes.map(([id, process]) => [id, out.resource(readProcess(asObject(process)))]));
  for (const { handle, processId } of spans) {
    const resource = resources.get(processId);
    if (resource === undefined) out.noteAt(handle, 'noProcess');
    else out.setResource(handle, resource);
  }
}

function read(span: JsonObject, out: RecordWriter, trace: Envelope): void {
  const startNs = toNanos(span.startTime, NS.micros);
  const parent = findParent(span);
  const tags = readTags(span.tags);
  const attributes = {};
  for (const key in tags) if (!FIELD_TAGS.has(key)) setOwn(attributes, key, tags[key]);
  const record = {
    traceId: asText(span.traceID),
    id: asText(span.spanID),
    parentId: asText(parent?.spanID ?? span.parentSpanID),
    notAwaited: parent?.refType === 'FOLLOWS_FROM',
    name: asText(span.operationName),
    startNs,
    endNs: addNanos(startNs, toNanos(span.duration, NS.micros)),
    events: asObjects(span.logs).map(readLog),
    links: readLinks(span, parent),
    attributes,
    resource: isObject(span.process) ? readProcess(span.process) : undefined,
  };
  const handle = out.add(Object.assign(taggedFields(tags), record));
  if (!isObject(span.process)) trace.defer(applyProcesses, { handle, processId: asText(span.processID) }, out);
}

export const jaeger: RecordFormat = {
  name: 'jaeger',
  containers: ['data', 'spans'],
  recognises: (record) => 'spanID' in record && 'operationName' in record,
  read,
};
