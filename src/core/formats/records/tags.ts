/** Formats with fewer fields or types than OTLP carry the rest in tags and strings. This gives them back. */
import { MAX_SHORT_BYTES } from '../../store/attribute-table';
import { asNumber, asText, unwrapJson, type JsonObject } from '../json/values';
import { isErrorStatus, toSpanKind } from '../otlp/model';
import type { SpanRecord } from './writer';

type TaggedFields = Pick<SpanRecord, 'kind' | 'failed' | 'statusMessage' | 'scope' | 'droppedEvents' | 'traceState'>;

/** The tags that are no attributes, since `taggedFields` turns them into fields. */
export const FIELD_TAGS: ReadonlySet<string> = new Set([
  'span.kind',
  'error',
  'otel.status_code',
  'otel.status_description',
  'otel.scope.name',
  'otel.scope.version',
  'otel.library.name',
  'otel.library.version',
  'otel.dropped_events_count',
]);

/** The fields that OpenTelemetry's exporters put into tags. */
export function taggedFields(tags: JsonObject): TaggedFields {
  const { 'span.kind': kind, error, 'otel.status_code': status } = tags;
  const hasError = error != null && error !== false && error !== 'false';
  return {
    kind: kind === undefined ? 'unspecified' : toSpanKind(kind),
    failed: hasError || (status !== undefined && isErrorStatus(status)),
    statusMessage: asText(tags['otel.status_description']) || (hasError && error !== 'true' ? asText(error) : ''),
    scope: {
      name: asText(tags['otel.scope.name'] ?? tags['otel.library.name']),
      version: asText(tags['otel.scope.version'] ?? tags['otel.library.version']),
    },
    droppedEvents: asNumber(tags['otel.dropped_events_count']),
    traceState: asText(tags['w3c.tracestate']),
  };
}

/** As an assignment, but `__proto__` is a key like any other. */
export function setOwn(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key === '__proto__') Object.defineProperty(object, key, { value, enumerable: true, configurable: true });
  else object[key] = value;
}

/** A list that was written as JSON text, if it is one that OpenTelemetry could have held. */
export function restoreList(value: unknown): unknown {
  const list = typeof value === 'string' && /^\[["\dtf-]/.test(value) ? unwrapJson(value) : undefined;
  if (!Array.isArray(list)) return value;
  const isNumbers = list.every((item) => typeof item === 'number');
  const isShortText = asText(value).length <= MAX_SHORT_BYTES && list.every((item) => typeof item !== 'object');
  return isNumbers || isShortText ? list : value;
}

/** As `restoreList`, and also a number or a truth value that prints as exactly this text. */
export function restoreType(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (value === 'true' || value === 'false') return value === 'true';
  const isNumber = /^-?(0|[1-9]\d{0,14})(\.\d*[1-9])?(e-\d+)?$/i.test(value);
  return isNumber ? Number(value) : restoreList(value);
}

export const mapValues = (object: JsonObject, map: (value: unknown) => unknown): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value)]));
