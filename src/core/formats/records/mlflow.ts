/** MLflow 2 and 3: `Trace.to_json()`. Attribute values stay JSON-encoded, as in MLflow's own OTLP export. */
import { asObject, asText, unwrapJson, type JsonObject } from '../json/values';
import type { Envelope } from './envelope';
import type { RecordFormat } from './format';
import { readPythonSpan } from './python-console';
import { mapValues } from './tags';
import type { RecordWriter, SpanRecord } from './writer';

const SPAN_TYPE = 'mlflow.spanType';
const REQUEST_ID = 'mlflow.traceRequestId';

const toTraceId = (written: unknown): string => asText(written).replace(/^tr-/, '');

/** A flattened dump names its trace once, which may be after the spans. */
function addWithTraceId(spans: SpanRecord[], { fields }: Envelope, out: RecordWriter): void {
  const info = { ...fields, ...asObject(fields.info) };
  for (const span of spans) out.add({ ...span, traceId: toTraceId(info.trace_id ?? info.request_id) });
}

function read(written: JsonObject, out: RecordWriter, trace: Envelope): void {
  const span = readPythonSpan(written);
  const { attributes } = span;
  const isEncoded = asText(attributes[SPAN_TYPE] ?? attributes[REQUEST_ID]).startsWith('"');
  if (!isEncoded) span.attributes = mapValues(attributes, (value) => JSON.stringify(value));
  span.kind = 'internal';
  span.traceId = toTraceId(span.traceId || unwrapJson(attributes[REQUEST_ID]));
  if (span.traceId) out.add(span);
  else trace.defer(addWithTraceId, span, out);
}

export const mlflow: RecordFormat = {
  name: 'mlflow',
  containers: ['data', 'spans', 'traces'],
  recognises(record) {
    const attributes = asObject(record.attributes);
    const hasOwnAttributes = SPAN_TYPE in attributes || REQUEST_ID in attributes;
    return (
      hasOwnAttributes && !('kind' in record && 'resource' in record) && ('span_id' in record || 'context' in record)
    );
  },
  read,
};
