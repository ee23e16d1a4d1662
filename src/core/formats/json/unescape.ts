import type { ByteSource } from '../../store/utf8';

const BACKSLASH = 0x5c;
const LETTER_U = 0x75;
const REPLACEMENT = 0xfffd;
/** What each byte stands for after a backslash. */
const MEANINGS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const at = 'bfnrt'.indexOf(String.fromCharCode(byte));
  return at < 0 ? byte : '\b\f\n\r\t'.charCodeAt(at);
});

/** The UTF-16 code unit of a `\u` escape whose digits are sound. */
export function escapedUnitAt(bytes: Uint8Array, start: number): number {
  let unit = 0;
  for (let at = start + 2; at < start + 6; at++) unit = unit * 16 + (bytes[at]! & 15) + (bytes[at]! >> 6) * 9;
  return unit;
}

/** Returns where it ends. */
function writeCodePoint(code: number, into: Uint8Array, start: number): number {
  const following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  into[start] = following === 0 ? code : (0xff80 >> following) | (code >> (6 * following));
  for (let at = 1; at <= following; at++) into[start + at] = 0x80 | ((code >> (6 * (following - at))) & 0x3f);
  return start + following + 1;
}

/**
 * Writes the content of a JSON string that has been scanned as plain UTF-8, from the start of `into`, and returns its length.
 * That is never more than it was, so `into` may be the source itself.
 */
export function unescape({ bytes, view }: ByteSource, start: number, end: number, into: ByteSource): number {
  const { bytes: intoBytes, view: intoView } = into;
  let length = 0;
  for (let at = start; at < end;) {
    for (; at + 4 <= end; at += 4, length += 4) {
      const word = view.getInt32(at, true);
      if (((word ^ 0x5c5c5c5c) - 0x01010101) & ~word & 0x80808080) break;
      intoView.setInt32(length, word, true);
    }
    while (at < end && bytes[at] !== BACKSLASH) intoBytes[length++] = bytes[at++]!;
    if (at === end) break;
    if (bytes[at + 1] !== LETTER_U) {
      intoBytes[length++] = MEANINGS[bytes[at + 1]!]!;
      at += 2;
      continue;
    }
    const unit = escapedUnitAt(bytes, at);
    at += 6;
    const next =
      unit >> 10 === 0x36 && bytes[at] === BACKSLASH && bytes[at + 1] === LETTER_U ? escapedUnitAt(bytes, at) : 0;
    const isPair = next >> 10 === 0x37;
    if (isPair) at += 6;
    const code = isPair ? 0x10000 + ((unit & 0x3ff) << 10) + (next & 0x3ff) : unit >> 11 === 0x1b ? REPLACEMENT : unit;
    length = writeCodePoint(code, intoBytes, length);
  }
  return length;
}
