/** OTLP protobuf as OTLP JSON, so that one file can hold what arrives in either encoding. */
import { Damage } from '../../core/formats/damage';
import { DEFAULT_LIMITS } from '../../core/store/limits';
import { BYTES, FIXED32, FIXED64, VARINT, Wire } from '../../core/formats/otlp/wire';

const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** JSON has no NaN and no infinity, so those are written as text. */
const asDouble = (value: number) => (Number.isFinite(value) ? value : String(value));

/** Each scalar's wire type, and its JSON form. */
const SCALARS = {
  string: [BYTES, (wire) => wire.text()],
  id: [BYTES, (wire) => asBuffer(wire.payload()).toString('hex')],
  bytes: [BYTES, (wire) => asBuffer(wire.payload()).toString('base64')],
  bool: [VARINT, (wire) => wire.unsigned() !== 0],
  count: [VARINT, (wire) => wire.unsigned()],
  int64: [VARINT, (wire) => String(wire.int64())],
  flags: [FIXED32, (wire) => wire.view.getUint32(wire.start, true)],
  time: [FIXED64, (wire) => String(wire.view.getBigUint64(wire.start, true))],
  double: [FIXED64, (wire) => asDouble(wire.view.getFloat64(wire.start, true))],
} satisfies Record<string, [number, (wire: Wire) => unknown]>;

/** The messages of opentelemetry-proto: `number name type`, where `*` marks a repeated field. */
const DEFINITIONS = {
  traces: '1 resourceSpans *ResourceSpans',
  logs: '1 resourceLogs *ResourceLogs',
  ResourceSpans: '1 resource Resource, 2 scopeSpans *ScopeSpans, 3 schemaUrl string',
  ResourceLogs: '1 resource Resource, 2 scopeLogs *ScopeLogs, 3 schemaUrl string',
  ScopeSpans: '1 scope Scope, 2 spans *Span, 3 schemaUrl string',
  ScopeLogs: '1 scope Scope, 2 logRecords *LogRecord, 3 schemaUrl string',
  Resource: '1 attributes *KeyValue, 2 droppedAttributesCount count',
  Scope: '1 name string, 2 version string, 3 attributes *KeyValue, 4 droppedAttributesCount count',
  Span: `1 traceId id, 2 spanId id, 3 traceState string, 4 parentSpanId id, 5 name string, 6 kind count,
    7 startTimeUnixNano time, 8 endTimeUnixNano time, 9 attributes *KeyValue, 10 droppedAttributesCount count,
    11 events *Event, 12 droppedEventsCount count, 13 links *Link, 14 droppedLinksCount count, 15 status Status,
    16 flags flags`,
  Event: '1 timeUnixNano time, 2 name string, 3 attributes *KeyValue, 4 droppedAttributesCount count',
  Link: '1 traceId id, 2 spanId id, 3 traceState string, 4 attributes *KeyValue, 5 droppedAttributesCount count, 6 flags flags',
  Status: '2 message string, 3 code count',
  LogRecord: `1 timeUnixNano time, 2 severityNumber count, 3 severityText string, 5 body AnyValue,
    6 attributes *KeyValue, 7 droppedAttributesCount count, 8 flags flags, 9 traceId id, 10 spanId id,
    11 observedTimeUnixNano time, 12 eventName string`,
  KeyValue: '1 key string, 2 value AnyValue',
  AnyValue: `1 stringValue string, 2 boolValue bool, 3 intValue int64, 4 doubleValue double, 5 arrayValue ArrayValue,
    6 kvlistValue KeyValueList, 7 bytesValue bytes`,
  ArrayValue: '1 values *AnyValue',
  KeyValueList: '1 values *KeyValue',
};

interface Field {
  readonly name: string;
  readonly type: string;
  readonly isRepeated: boolean;
  readonly scalar: (typeof SCALARS)[keyof typeof SCALARS] | undefined;
}

function fieldsOf(definition: string): Map<number, Field> {
  const fields = new Map<number, Field>();
  for (const [, number, name, star, type] of definition.matchAll(/(\d+) (\w+) (\*?)(\w+)/g)) {
    const scalar = SCALARS[type as keyof typeof SCALARS] as Field['scalar'];
    fields.set(Number(number), { name: name!, type: type!, isRepeated: star === '*', scalar });
  }
  return fields;
}

const MESSAGES = new Map(Object.entries(DEFINITIONS).map(([name, definition]) => [name, fieldsOf(definition)]));

/** The message that is the wire's last field. Fields that a later version of the protocol adds are skipped. */
function readMessage(wire: Wire, type: string, depth: number): object {
  if (depth > DEFAULT_LIMITS.nesting) throw new Damage('tooLarge');
  const fields = MESSAGES.get(type)!;
  const message: Record<string, unknown> = {};
  wire.inner((tag) => {
    const field = fields.get(Math.floor(tag / 8));
    if (!field) return;
    if (tag % 8 !== (field.scalar?.[0] ?? BYTES)) throw new Damage();
    const value = field.scalar ? field.scalar[1](wire) : readMessage(wire, field.type, depth + 1);
    if (field.isRepeated) ((message[field.name] ??= []) as unknown[]).push(value);
    else message[field.name] = value;
  });
  return message;
}

/** Throws `Damage` unless the bytes are one whole export request. */
export function protobufToJson(bytes: Uint8Array, signal: 'traces' | 'logs'): object {
  const wire = new Wire(bytes);
  wire.position = bytes.length;
  return readMessage(wire, signal, 0);
}
