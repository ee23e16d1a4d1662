/** What OTLP means in both of its encodings. */
import type { Draft, StoreBuilder } from '../../store/builder';
import type { Column } from '../../store/column';
import type { Instant } from '../../store/instant';
import type { Place } from '../../store/problems';
import { FLAG, SPAN_KINDS } from '../../store/tables';
import type { SpanKind, SpanLink } from '../../store/types';
import { asJsonText, asNumber, asObject, asText, type JsonObject } from '../json/values';

export const STATUS_MESSAGE = 'otel.status_description';
/** In 1973. A span that ends later than this did not start at 0. */
const REAL_EPOCH_SECONDS = 1e8;
const SEVERITIES = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'FATAL'];

/** From OTLP's number, or any spelling of the name: `SPAN_KIND_SERVER`, `SpanKind.SERVER`, `server`. */
export function toSpanKind(written: unknown): SpanKind {
  const name = asText(written)
    .toLowerCase()
    .replace(/^span_?kind[_.]/, '');
  return SPAN_KINDS.find((kind, number) => name === kind || asNumber(name) === number) ?? 'unspecified';
}

export const isErrorStatus = (code: unknown): boolean => /^(2(\.0+)?|(status_?code[_.])?error)$/i.test(asText(code));

/** A link as OTLP JSON writes it, or as the SDKs print it, with its ids in a `context`. */
export function toSpanLink(link: JsonObject): SpanLink {
  const ids = asObject(link.context ?? link);
  return { traceId: asText(ids.traceId ?? ids.trace_id), spanId: asText(ids.spanId ?? ids.span_id) };
}

/** Protobuf cannot tell 0 from absent. */
export function clearIfZero(time: Instant): void {
  if (time.isZero) time.clear();
}

export function setStatus(builder: StoreBuilder, draft: Draft, code: unknown, message: string): void {
  if (isErrorStatus(code)) draft.flags |= FLAG.failed;
  if (message !== '') builder.tables.spanAttributes.add(STATUS_MESSAGE, message);
}

export function commitSpan(builder: StoreBuilder, draft: Draft, place: Place): void {
  clearIfZero(draft.end);
  if (!(draft.end.seconds < REAL_EPOCH_SECONDS)) clearIfZero(draft.start);
  else if (!draft.start.isKnown) draft.start.set(0, 0);
  builder.commitSpan(place);
}

export interface LogFields {
  body?: unknown;
  severityText?: string;
  severityNumber?: number;
}

/** The draft's end holds the time at which the record was observed, which stands in for a missing time. */
export function commitLog(builder: StoreBuilder, draft: Draft, fields: LogFields, place: Place): void {
  const { eventAttributes, events, values } = builder.tables;
  clearIfZero(draft.start);
  clearIfZero(draft.end);
  if (!draft.start.isKnown) draft.start.set(draft.end.seconds, draft.end.nanos);
  const eventName = eventAttributes.get('event.name', events.attributesStart(events.length), eventAttributes.length);
  draft.name ||= values.strings.intern(asText(eventName) || 'log');
  eventAttributes.add('log.body', asJsonText(fields.body));
  eventAttributes.add('log.severity', fields.severityText || SEVERITIES[((fields.severityNumber ?? 0) - 1) >> 2]);
  builder.commitLog(place);
}

/** A resource or scope may be written after its spans: gives it to the records from `first` on. */
export function backfill(column: Column, first: number, value: number): void {
  for (let record = first; record < column.length; record++) column.set(record, value);
}
