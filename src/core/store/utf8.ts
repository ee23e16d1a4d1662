const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

/** Bytes with a view of the same range, which reads four of them at a time. */
export interface ByteSource {
  readonly bytes: Uint8Array;
  readonly view: DataView;
}

export const byteSource = (bytes: Uint8Array): ByteSource => ({
  bytes,
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
});

export function hashOf({ bytes, view }: ByteSource, start: number, end: number): number {
  let hash = end - start;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  for (; at < end; at++) hash = Math.imul(hash ^ bytes[at]!, 0x85ebca6b);
  return hash ^ (hash >>> 16);
}

export const decodeUtf8 = (bytes: Uint8Array, start = 0, end = bytes.length): string =>
  decoder.decode(bytes.subarray(start, end));

export const encodeUtf8 = (text: string): Uint8Array => encoder.encode(text);

export const encodeUtf8Into = (text: string, into: Uint8Array): number => encoder.encodeInto(text, into).written;

/** The bytes that one UTF-16 code unit takes in UTF-8. Each half of a surrogate pair takes two. */
export const utf8UnitLength = (unit: number): number => (unit < 0x80 ? 1 : unit < 0x800 || unit >> 11 === 0x1b ? 2 : 3);

export function utf8Length(text: string): number {
  let length = 0;
  for (let index = 0; index < text.length; index++) length += utf8UnitLength(text.charCodeAt(index));
  return length;
}
