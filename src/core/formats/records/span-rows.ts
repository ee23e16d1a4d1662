/** Flat rows of spans, as many tools dump them and as ClickHouse's `otel_traces` holds them. See `row-spellings.ts`. */
import { normalizeId } from '../../store/ids';
import type { Place } from '../../store/problems';
import type { SpanLink } from '../../store/types';
import { asNumber, asObject, asObjects, asText, isObject, unwrapJson, type JsonObject } from '../json/values';
import { isLoneSpan } from '../otlp/json';
import { fromAnyValue } from '../otlp/json-attributes';
import { isErrorStatus, toSpanKind } from '../otlp/model';
import { NS } from '../time';
import type { Envelope } from './envelope';
import type { RecordFormat } from './format';
import { Row } from './row-spellings';
import { readTimes, timeToNanos } from './row-times';
import { mapValues, restoreType } from './tags';
import type { EventRecord, RecordWriter, SpanRecord } from './writer';

/** Only an integer has so many digits. It is the Python SDK's own form of a trace id, and its span ids are then integers too. */
const INTEGER_TRACE_ID = /^\d{33,39}$/;
const COLUMN_PREFIX = /^(?:(span[_.]?)?attributes?|(resource)(?:[_.]?attributes)?)\.(?=.)/i;
const OTLP_SPAN_KEY =
  /^((trace|span|parent_?span)_?id|trace_?state|name|kind|flags|status|attributes|events|links|\w+_?unix_?nano|dropped\w+)$/i;

interface PlacedSpan {
  readonly span: SpanRecord;
  readonly record: JsonObject;
  readonly place: Place;
}

const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

/** A map, OTLP's list of pairs, or either as JSON text. */
function readMap(written: unknown): JsonObject {
  const value = unwrapJson(written);
  if (!Array.isArray(value)) return asObject(value);
  return Object.fromEntries(asObjects(value).map((pair) => [asText(pair.key), fromAnyValue(pair.value)]));
}

/** The ids that a row, a parent or a link holds: as its own members, or in a context. */
function readIds(row: Row): SpanLink {
  const context = new Row(asObject(row.get('context')));
  const idOf = (field: 'traceId' | 'id') => asText(row.get(field) ?? context.get(field));
  return { traceId: idOf('traceId'), spanId: idOf('id') };
}

function readParentId(row: Row): string {
  const parent = row.get('parent') ?? new Row(asObject(row.get('context'))).get('parent');
  return isObject(parent) ? readIds(new Row(parent)).spanId : asText(parent);
}

const asHex = (id: string): string => (/^\d+$/.test(id) ? `0x${BigInt(id).toString(16)}` : id);

/** A list of objects, or ClickHouse's parallel lists. */
function readEvents(row: Row, out: RecordWriter, readAttributes: typeof readMap): EventRecord[] {
  const listed = unwrapJson(row.get('events'));
  if (typeof listed === 'string' || typeof row.get('eventTimes') === 'string') out.note('unreadEvents');
  const [names, attributes] = [listOf(row.get('eventNames')), listOf(row.get('eventAttributes'))];
  const parallel = listOf(row.get('eventTimes')).map((time, at) => ({
    time,
    name: names[at],
    attributes: attributes[at],
  }));
  return [...asObjects(listed), ...parallel].map((written) => {
    const event = new Row(written);
    return {
      name: asText(event.get('name')),
      timeNs: timeToNanos(event.get('start'), event.unitNs('start')),
      attributes: readAttributes(event.get('attributes')),
    };
  });
}

function readLinks(row: Row): SpanLink[] {
  const spanIds = listOf(row.get('linkSpanIds'));
  return [
    ...asObjects(unwrapJson(row.get('links'))).map((link) => readIds(new Row(link))),
    ...listOf(row.get('linkTraceIds')).map((id, at) => ({ traceId: asText(id), spanId: asText(spanIds[at]) })),
  ];
}

function readStatus(row: Row): Pick<SpanRecord, 'failed' | 'statusMessage'> {
  const [written, error] = [row.get('status'), row.get('error')];
  const status = isObject(written) ? written : { code: written };
  const code = status.code ?? status.status_code ?? status.statusCode;
  return {
    failed: isErrorStatus(code) || /^fail/i.test(asText(code)) || (Boolean(error) && error !== 'false'),
    statusMessage: asText(row.get('statusMessage') ?? status.message ?? status.description),
  };
}

/** A table has a column for each attribute, with or without a prefix. */
function readColumns(row: Row): { attributes: JsonObject; resource: JsonObject } {
  const columns = row.others().map(([key, value]) => {
    const [prefix = '', , ofResource] = COLUMN_PREFIX.exec(key) ?? [];
    return { ofResource, entry: [key.slice(prefix.length), value] as const };
  });
  const of = (isResource: boolean) =>
    Object.fromEntries(
      columns.filter(({ ofResource }) => Boolean(ofResource) === isResource).map(({ entry }) => entry),
    );
  return { attributes: of(false), resource: of(true) };
}

interface Dialect {
  readonly durationUnitNs?: number;
  readAttributes(written: unknown): JsonObject;
}

function toSpan(row: Row, out: RecordWriter, { durationUnitNs, readAttributes }: Dialect): SpanRecord | undefined {
  const times = readTimes(row, out, durationUnitNs);
  if (!times) return undefined;
  const { traceId, spanId } = readIds(row);
  const inHex = INTEGER_TRACE_ID.test(traceId) ? asHex : (id: string) => id;
  const [columns, resource, scope] = [readColumns(row), readMap(row.get('resource')), asObject(row.get('scope'))];
  const kind = row.get('kind');
  return {
    traceId: inHex(traceId),
    id: inHex(spanId),
    parentId: inHex(readParentId(row)),
    name: asText(row.get('name')),
    // The JavaScript SDK, known by its pairs, counts kinds from one lower than OTLP.
    kind: toSpanKind(typeof kind === 'number' && Array.isArray(row.get('start')) ? kind + 1 : kind),
    ...times,
    ...readStatus(row),
    attributes: { ...columns.attributes, ...readAttributes(row.get('attributes')) },
    events: readEvents(row, out, readAttributes),
    droppedEvents: asNumber(row.get('droppedEvents')),
    links: readLinks(row).map((link) => ({ traceId: inHex(link.traceId), spanId: inHex(link.spanId) })),
    traceState: asText(row.get('traceState')),
    resource: {
      'service.name': asText(row.get('service')) || undefined,
      ...columns.resource,
      ...(typeof resource.attributes === 'object' ? readMap(resource.attributes) : resource),
    },
    scope: {
      name: asText(row.get('scopeName') ?? scope.name),
      version: asText(row.get('scopeVersion') ?? scope.version),
    },
  };
}

/** Rows that name no trace are in the one that stands around them, or else in one with their topmost ancestor. */
function addWithTraces(rows: PlacedSpan[], { fields }: Envelope, out: RecordWriter): void {
  const around = new Row(fields);
  const named = asText(around.get('traceId') ?? around.get('id'));
  const parents = new Map(rows.map(({ span }) => [span.id!, normalizeId(span.parentId!, 16) && span.parentId!]));
  const tops = new Map<string, string>();
  function topOf(id: string): string {
    const chain = new Set<string>();
    for (; !tops.has(id) && parents.get(id) && !chain.has(id); id = parents.get(id)!) chain.add(id);
    const top = tops.get(id) ?? id;
    for (const below of chain) tops.set(below, top);
    return top;
  }
  // Ids such as 1 and 2 start again in the next list.
  const list = `${out.fileNumber}-${rows[0]!.place.offset}`;
  for (const { span, record, place } of rows) {
    out.begin(record, place);
    out.add({ ...span, traceId: named || `${topOf(span.id!)}-${list}` });
  }
}

interface ParentTally {
  rows: number;
  withParentField: number;
}

const tallies = new WeakMap<RecordWriter, ParentTally>();

/** A root may leave its parent out, so only a whole file with no such field shows that the export has lost them. */
function tallyParents(out: RecordWriter, hasParentField: boolean): void {
  if (!tallies.has(out)) {
    const tally = { rows: 0, withParentField: 0 };
    tallies.set(out, tally);
    out.atEnd(() => tally.rows > 1 && tally.withParentField === 0 && out.note('noParents', tally.rows));
  }
  const tally = tallies.get(out)!;
  tally.rows++;
  tally.withParentField += Number(hasParentField);
}

function readerOf(dialect: Dialect): RecordFormat['read'] {
  function read(record: JsonObject, out: RecordWriter, envelope: Envelope, above?: SpanRecord): void {
    const row = new Row(record);
    const span = toSpan(row, out, dialect);
    if (!span) return;
    span.parentId ||= above?.id ?? '';
    span.traceId ||= above?.traceId;
    tallyParents(out, span.parentId !== '' || Object.keys(record).some((key) => /^parent/i.test(key)));
    if (span.traceId) out.add(span);
    else (envelope.parent ? envelope : out.file).defer(addWithTraces, { span, record, place: out.place }, out);
    for (const child of asObjects(row.get('children'))) read(child, out, envelope, span);
  }
  return read;
}

/** Its maps hold only strings, and its `Duration` is in nanoseconds. */
export const clickHouse: RecordFormat = {
  name: 'clickhouse',
  containers: ['data'],
  recognises: (record) => 'SpanId' in record && 'SpanName' in record && 'Timestamp' in record && 'Duration' in record,
  read: readerOf({ durationUnitNs: NS.nanos, readAttributes: (written) => mapValues(readMap(written), restoreType) }),
};

/** A program's log line may carry a span's id, a logger's name and a duration. */
const isLogLine = (record: JsonObject): boolean =>
  ('msg' in record || 'message' in record) && !('span_name' in record) && !new Row(record).has('parent');

export const spanRows: RecordFormat = {
  name: 'span-rows',
  containers: ['spans', 'data'],
  recognises(record) {
    const row = new Row(record);
    const isTimed = row.has('start') && (row.has('end') || row.has('duration'));
    if (!isTimed || !row.has('name') || !(row.has('id') || row.has('context')) || isLogLine(record)) return false;
    // Anything may have an id, a name and times: a calendar's entries do.
    const isOfTrace = Object.keys(record).some((key) => /trace|span|parent|^(context|children|attributes)$/i.test(key));
    return isOfTrace && !(isLoneSpan(record) && Object.keys(record).every((key) => OTLP_SPAN_KEY.test(key)));
  },
  read: readerOf({ readAttributes: readMap }),
};
