/** Just enough of OTLP's encoding for the generated traffic. */

function varint(value: number): Buffer {
  const bytes = [];
  for (; value > 127; value = Math.floor(value / 128)) bytes.push((value % 128) | 128);
  return Buffer.from([...bytes, value]);
}

function nested(number: number, ...parts: Buffer[]): Buffer {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return Buffer.concat([varint(number * 8 + 2), varint(length), ...parts]);
}

function fixed(number: number, write: (bytes: Buffer) => void): Buffer {
  const bytes = Buffer.alloc(9, number * 8 + 1);
  write(bytes.subarray(1));
  return bytes;
}

const whole = (number: number, value: number) => Buffer.concat([varint(number * 8), varint(value)]);
const text = (number: number, value: string) => nested(number, Buffer.from(value));
const id = (number: number, hex = '') => nested(number, Buffer.from(hex, 'hex'));
const time = (number: number, nanos: string) => fixed(number, (bytes) => bytes.writeBigUInt64LE(BigInt(nanos)));

function anyValue({ stringValue, boolValue, intValue, doubleValue }): Buffer {
  if (stringValue !== undefined) return text(1, stringValue);
  if (doubleValue !== undefined) return fixed(4, (bytes) => bytes.writeDoubleLE(doubleValue));
  return boolValue === undefined ? whole(3, Number(intValue)) : whole(2, Number(boolValue));
}

const attributes = (number: number, list) =>
  list.map(({ key, value }) => nested(number, text(1, key), nested(2, anyValue(value))));

const spanOf = (span) =>
  nested(
    2,
    ...[id(1, span.traceId), id(2, span.spanId), id(4, span.parentSpanId), text(5, span.name), whole(6, span.kind)],
    ...[time(7, span.startTimeUnixNano), time(8, span.endTimeUnixNano), ...attributes(9, span.attributes)],
    ...(span.events ?? []).map((event) => nested(11, time(1, event.timeUnixNano), text(2, event.name))),
  );

export function toProtobuf(batch: string): Buffer {
  const {
    resource,
    scopeSpans: [{ scope, spans }],
  } = JSON.parse(batch);
  return nested(
    1,
    nested(1, ...attributes(1, resource.attributes)),
    nested(2, nested(1, text(1, scope.name)), ...spans.map(spanOf)),
  );
}
