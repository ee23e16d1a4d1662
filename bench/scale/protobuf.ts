/** OTLP JSON as protobuf, with the types of value that the generated traffic has. */
import { fieldsOf } from '../../src/core/formats/otlp/protobuf-schema';

function varint(value: number): Buffer {
  const bytes = [];
  for (; value > 127; value = Math.floor(value / 128)) bytes.push((value % 128) | 128);
  return Buffer.from([...bytes, value]);
}

const withLength = (bytes: Buffer) => Buffer.concat([varint(bytes.length), bytes]);

function payload(type: string, value): Buffer {
  if (type === 'string' || type === 'id') return withLength(Buffer.from(value, type === 'id' ? 'hex' : 'utf8'));
  if (type === 'bool' || type === 'count' || type === 'int64') return varint(Number(value));
  if (type === 'time') return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
  if (type === 'double') return Buffer.from(Float64Array.of(value).buffer);
  return withLength(encode(type, value));
}

const encode = (message: string, json: object): Buffer =>
  Buffer.concat(
    fieldsOf(message).flatMap(({ name, tag, type }) =>
      [json[name] ?? []].flat().flatMap((value) => [varint(tag), payload(type, value)]),
    ),
  );

export const toProtobuf = (batch: string): Buffer => encode('TracesData', { resourceSpans: [JSON.parse(batch)] });
