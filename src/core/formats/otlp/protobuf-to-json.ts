/** OTLP protobuf as OTLP JSON, so that one file can hold what arrives in either encoding. */
import { Damage } from '../damage';
import { toHex } from '../../store/ids';
import { DEFAULT_LIMITS } from '../../store/limits';
import type { JsonObject } from '../json/values';
import { fieldsOf, isScalarType, type MessageType, type ScalarType } from './protobuf-schema';
import { Wire } from './wire';

export const toBase64 = (bytes: Uint8Array): string =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));

/** The offsets of a packed list's items of eight bytes. */
const eights = ({ start, length }: Wire) => Array.from({ length: length >> 3 }, (_, at) => start + 8 * at);

function varints(wire: Wire): string[] {
  const [items, end] = [[] as string[], wire.position];
  for (wire.position = wire.start; wire.position < end;) items.push(String(wire.readVarint(end)));
  return items;
}

const fromZigzag = (value: number) => (value % 2 === 0 ? value / 2 : -(value + 1) / 2);

/** JSON has no NaN and no infinity, so those are written as text. */
const asDouble = (value: number) => (Number.isFinite(value) ? value : String(value));

const JSON_FORMS: Record<ScalarType, (wire: Wire) => unknown> = {
  string: (wire) => wire.text(),
  id: (wire) => toHex(wire.payload()),
  bytes: (wire) => toBase64(wire.payload()),
  bool: (wire) => wire.unsigned() !== 0,
  count: (wire) => wire.unsigned(),
  int64: (wire) => String(wire.int64()),
  flags: (wire) => wire.view.getUint32(wire.start, true),
  time: (wire) => String(wire.view.getBigUint64(wire.start, true)),
  double: (wire) => asDouble(wire.view.getFloat64(wire.start, true)),
  fixedInt: (wire) => String(wire.view.getBigInt64(wire.start, true)),
  zigzag: (wire) => fromZigzag(wire.unsigned()),
  doubles: (wire) => eights(wire).map((at) => asDouble(wire.view.getFloat64(at, true))),
  fixedInts: (wire) => eights(wire).map((at) => String(wire.view.getBigInt64(at, true))),
  counts: varints,
};

const IS_PACKED: readonly string[] = ['doubles', 'fixedInts', 'counts'];

/** The message that is the wire's last field. Fields that a later version of the protocol adds are skipped. */
export function readMessage(wire: Wire, type: MessageType, depth = 0): JsonObject {
  if (depth > DEFAULT_LIMITS.nesting) throw new Damage('tooLarge');
  const fields = fieldsOf(type);
  const message: Record<string, unknown> = {};
  wire.inner((tag) => {
    const field = fields.find(({ number }) => number === Math.floor(tag / 8));
    if (!field) return;
    const isPacked = IS_PACKED.includes(field.type);
    // A writer may also give a list's numbers one by one.
    if (tag !== field.tag && !isPacked) throw new Damage();
    const value = isScalarType(field.type) ? JSON_FORMS[field.type](wire) : readMessage(wire, field.type, depth + 1);
    if (field.isRepeated) ((message[field.name] ??= []) as unknown[]).push(value);
    else message[field.name] = isPacked ? [message[field.name] ?? [], value].flat() : value;
  });
  return message;
}

const REQUESTS = { traces: 'TracesData', logs: 'LogsData', metrics: 'MetricsData' } as const;

/** Throws `Damage` unless the bytes are one whole export request. */
export function protobufToJson(bytes: Uint8Array, signal: keyof typeof REQUESTS): object {
  const wire = new Wire(bytes);
  wire.position = bytes.length;
  return readMessage(wire, REQUESTS[signal]);
}
