/** Zipkin v2. The store joins the halves and fragments that share an id. */
import type { SpanLink } from '../../store/types';
import { asObject, asObjects, asText, isObject, unwrapJson, type JsonObject } from '../json/values';
import { toSpanKind } from '../otlp/model';
import { addNanos, NS, toNanos } from '../time';
import type { RecordFormat } from './format';
import { FIELD_TAGS, restoreType, setOwn, taggedFields } from './tags';
import type { EventRecord, RecordWriter } from './writer';

/** Exporters copy the resource into each span's tags. These are the ones that can only have come from there. */
const RESOURCE_TAG = /^(service|telemetry|host|process|os|deployment|k8s|container|cloud)\./;
const KEYS = new Set(
  'traceId id parentId name kind timestamp duration remoteEndpoint annotations binaryAnnotations tags shared debug'.split(
    ' ',
  ),
);

/** OpenTelemetry writes an event as `"name":{…}`, `{"name":{…}}` or, from the Collector, `name|{…}|dropped`. */
function readAnnotation({ timestamp, value }: JsonObject): EventRecord {
  const text = asText(value);
  const timeNs = toNanos(timestamp, NS.micros);
  const piped = /^([^|]*)\|(\{.*\})\|\d+$/s.exec(text);
  if (piped) return { name: piped[1]!, timeNs, attributes: asObject(unwrapJson(piped[2])) };
  const plain = /^([^"{:]+): (\{.*\})$/s.exec(text);
  const json = plain ? `{"${plain[1]}":${plain[2]}}` : text.startsWith('"') ? `{${text}}` : text;
  const members = json.startsWith('{') ? Object.entries(asObject(unwrapJson(json))) : [];
  const [name, attributes] = members.length === 1 ? members[0]! : [];
  return name !== undefined && isObject(attributes) ? { name, timeNs, attributes } : { name: text, timeNs };
}

/** Zipkin has no links, so the Collector writes each as a tag: `otlp.link.0` is `traceId|spanId|…`. */
const readLinks = (tags: JsonObject): SpanLink[] =>
  Object.keys(tags)
    .filter((key) => key.startsWith('otlp.link.'))
    .map((key) => {
      const [traceId = '', spanId = ''] = asText(tags[key]).split('|');
      return { traceId, spanId };
    });

function read(span: JsonObject, out: RecordWriter): void {
  if ('binaryAnnotations' in span) return out.note('zipkinV1');
  const tags = asObject(span.tags);
  const local = asObject(span.localEndpoint);
  const resource: Record<string, unknown> = { 'service.name': local.serviceName, 'host.ip': local.ipv4 ?? local.ipv6 };
  const attributes: Record<string, unknown> = { 'peer.service': asObject(span.remoteEndpoint).serviceName };
  for (const key in tags) {
    if (RESOURCE_TAG.test(key)) resource[key] = tags[key];
    else if (!FIELD_TAGS.has(key)) setOwn(attributes, key, restoreType(tags[key]));
  }
  const fields = taggedFields(tags);
  const startNs = toNanos(span.timestamp, NS.micros);
  const kind = span.kind != null ? toSpanKind(span.kind) : span.shared === true ? 'server' : fields.kind;
  out.add({
    traceId: asText(span.traceId),
    id: asText(span.id),
    parentId: asText(span.parentId),
    inParts: true,
    name: asText(span.name),
    // Zipkin has no word for an internal span, but one that OpenTelemetry wrote without a kind is one.
    kind: kind === 'unspecified' && fields.scope?.name ? 'internal' : kind,
    failed: fields.failed,
    statusMessage: fields.statusMessage,
    scope: fields.scope,
    droppedEvents: fields.droppedEvents,
    traceState: fields.traceState,
    links: readLinks(tags),
    startNs,
    endNs: addNanos(startNs, toNanos(span.duration, NS.micros)),
    events: asObjects(span.annotations).map(readAnnotation),
    attributes,
    resource,
  });
}

export const zipkin: RecordFormat = {
  name: 'zipkin',
  containers: [],
  recognises: (record) =>
    'traceId' in record &&
    'id' in record &&
    // A program's log line may have these two ids as well, but it has other keys beside them.
    ('localEndpoint' in record || Object.keys(record).every((key) => KEYS.has(key))),
  read,
};
