const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

/** For one UTF-16 code unit, which is what a string's `length` counts. */
export const MAX_BYTES_PER_UNIT = 3;

/** Bytes with a view of the same range, which reads four of them at a time. */
export interface ByteSource {
  readonly bytes: Uint8Array;
  readonly view: DataView;
}

export const byteSource = (bytes: Uint8Array): ByteSource => ({
  bytes,
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
});

/** Four bytes at a time, the last four overlapping those before. */
export function hashOf(view: DataView, start: number, end: number): number {
  let hash = end - start;
  if (hash < 4) for (let at = start; at < end; at++) hash = (hash << 8) | view.getUint8(at);
  else {
    for (let at = start; at < end - 4; at += 4) {
      hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    hash ^= view.getInt32(end - 4, true);
  }
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 15)) >> 1;
}

export function areSameBytes(a: DataView, aStart: number, b: DataView, bStart: number, length: number): boolean {
  if (length < 4) {
    for (let at = 0; at < length; at++) if (a.getUint8(aStart + at) !== b.getUint8(bStart + at)) return false;
    return true;
  }
  const last = length - 4;
  for (let at = 0; at < last; at += 4)
    if (a.getInt32(aStart + at, true) !== b.getInt32(bStart + at, true)) return false;
  return a.getInt32(aStart + last, true) === b.getInt32(bStart + last, true);
}

export const decodeUtf8 = (bytes: Uint8Array, start = 0, end = bytes.length): string =>
  decoder.decode(bytes.subarray(start, end));

export const encodeUtf8 = (text: string): Uint8Array => encoder.encode(text);

export const encodeUtf8Into = (text: string, into: Uint8Array): number => encoder.encodeInto(text, into).written;
