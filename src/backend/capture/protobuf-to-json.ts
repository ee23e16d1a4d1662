/** OTLP protobuf as OTLP JSON, so that one file can hold what arrives in either encoding. */
import { Damage } from '../../core/formats/damage';
import { DEFAULT_LIMITS } from '../../core/store/limits';
import { fieldsOf, isScalarType, type MessageType, type ScalarType } from '../../core/formats/otlp/protobuf-schema';
import { Wire } from '../../core/formats/otlp/wire';

const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** JSON has no NaN and no infinity, so those are written as text. */
const asDouble = (value: number) => (Number.isFinite(value) ? value : String(value));

const JSON_FORMS: Record<ScalarType, (wire: Wire) => unknown> = {
  string: (wire) => wire.text(),
  id: (wire) => asBuffer(wire.payload()).toString('hex'),
  bytes: (wire) => asBuffer(wire.payload()).toString('base64'),
  bool: (wire) => wire.unsigned() !== 0,
  count: (wire) => wire.unsigned(),
  int64: (wire) => String(wire.int64()),
  flags: (wire) => wire.view.getUint32(wire.start, true),
  time: (wire) => String(wire.view.getBigUint64(wire.start, true)),
  double: (wire) => asDouble(wire.view.getFloat64(wire.start, true)),
};

/** The message that is the wire's last field. Fields that a later version of the protocol adds are skipped. */
function readMessage(wire: Wire, type: MessageType, depth: number): object {
  if (depth > DEFAULT_LIMITS.nesting) throw new Damage('tooLarge');
  const fields = fieldsOf(type);
  const message: Record<string, unknown> = {};
  wire.inner((tag) => {
    const field = fields.find(({ number }) => number === Math.floor(tag / 8));
    if (!field) return;
    if (tag !== field.tag) throw new Damage();
    const value = isScalarType(field.type) ? JSON_FORMS[field.type](wire) : readMessage(wire, field.type, depth + 1);
    if (field.isRepeated) ((message[field.name] ??= []) as unknown[]).push(value);
    else message[field.name] = value;
  });
  return message;
}

/** Throws `Damage` unless the bytes are one whole export request. */
export function protobufToJson(bytes: Uint8Array, signal: 'traces' | 'logs'): object {
  const wire = new Wire(bytes);
  wire.position = bytes.length;
  return readMessage(wire, signal === 'traces' ? 'TracesData' : 'LogsData', 0);
}
