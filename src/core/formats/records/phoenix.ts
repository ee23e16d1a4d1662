/** Phoenix: rows of the spans dataframe as JSON or CSV, the UI's download, and pages of its REST API. */
import { asJsonText, asObject, isObject, type JsonObject } from '../json/values';
import { toSpanKind } from '../otlp/model';
import type { RecordFormat } from './format';
import { readPythonSpan } from './python-console';
import type { RecordWriter } from './writer';

const COLUMN_PREFIX = 'attributes.';
/** OpenInference writes these as JSON text, which Phoenix may have parsed. */
const JSON_VALUED =
  /(^|\.)(metadata|invocation_parameters|json_schema|variables|parameters|arguments)$|^(in|out)put\.value$/;

/** Phoenix nests what OpenInference writes flat, as in `llm.input_messages.0.message.role`. */
function flatten(attributes: [string, unknown][]): JsonObject {
  const flat: [string, unknown][] = [];
  const pending = attributes.toReversed();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [key, value] = next;
    if (typeof value === 'object' && JSON_VALUED.test(key)) flat.push([key, asJsonText(value)]);
    else if (isObject(value) || (Array.isArray(value) && value.some(isObject))) {
      for (const [inner, item] of Object.entries(value).reverse()) pending.push([`${key}.${inner}`, item]);
    } else if (value !== null) flat.push(next);
  }
  return Object.fromEntries(flat);
}

function read(span: JsonObject, out: RecordWriter): void {
  const columns = Object.entries(span)
    .filter(([key]) => key.startsWith(COLUMN_PREFIX))
    .map(([key, value]): [string, unknown] => [key.slice(COLUMN_PREFIX.length), value]);
  const written = flatten([...Object.entries(asObject(span.attributes)), ...columns]);
  if (typeof span.events === 'string') out.note('unreadEvents');
  out.add({ ...readPythonSpan(span), attributes: { 'openinference.span.kind': span.span_kind, ...written } });
}

/** `LLM` or `CHAIN`, where other tools' rows have `SERVER` under the same key. */
const hasOwnKind = (span: JsonObject): boolean => 'span_kind' in span && toSpanKind(span.span_kind) === 'unspecified';

export const phoenix: RecordFormat = {
  name: 'phoenix',
  containers: ['data', 'spans'],
  recognises: (record) =>
    'context.trace_id' in record ||
    (hasOwnKind(record) && 'end_time' in record && ('span_id' in record || isObject(record.context))),
  read,
};
