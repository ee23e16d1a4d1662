import type { StringPool } from './string-pool';

/** The high half of an id that is kept as text. Its low half is then the text's number in the string pool. */
const OPAQUE = 0x0badc0de;
const HEX_DIGITS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
/** By character code: a hex digit's value, or -1. */
export const HEX_VALUES = Int8Array.from({ length: 256 }, (_, byte) => {
  const value = parseInt(String.fromCharCode(byte), 16);
  return Number.isNaN(value) ? -1 : value;
});
const LOWER_HEX_VALUES = HEX_VALUES.map((value, byte) => (byte >= 0x41 && byte <= 0x46 ? -1 : value));

export function toHex(bytes: Iterable<number>): string {
  let hex = '';
  for (const byte of bytes) hex += HEX_DIGITS[byte]!;
  return hex;
}

const wordToHex = (word: number): string =>
  HEX_DIGITS[word >>> 24]! +
  HEX_DIGITS[(word >>> 16) & 255]! +
  HEX_DIGITS[(word >>> 8) & 255]! +
  HEX_DIGITS[word & 255]!;

/** Lower-case hex of full length where the id is hex or base64, nothing where it is all zeros, else as written. */
export function normalizeId(id: string, digits: 16 | 32): string {
  if (/^(0x)?0*$/.test(id)) return '';
  // Some writers leave out leading zeros, and a 64-bit trace id is the low half of a 128-bit one.
  const hex = /^(?:0x([\da-f]{1,32})|([\da-f]{13,32}))$/i.exec(id);
  if (hex) return (hex[1] ?? hex[2]!).toLowerCase().padStart(digits, '0');
  if (!/^([\w+/-]{11}=|[\w+/-]{22}==)$/.test(id)) return id;
  const binary = atob(id.replaceAll('-', '+').replaceAll('_', '/'));
  const decoded = toHex(Array.from(binary, (character) => character.charCodeAt(0)));
  return /^0*$/.test(decoded) ? '' : decoded.padStart(digits, '0');
}

/** Whether the bytes are a trace id that `normalizeId` would leave as it is. */
export function isNormalTraceId(bytes: Uint8Array, start: number, end: number): boolean {
  if (end - start !== 32) return false;
  let seen = 0;
  for (let at = start; at < end; at++) seen |= LOWER_HEX_VALUES[bytes[at]!]!;
  return seen > 0;
}

const idBytes = new Uint8Array(16);

/** Valid until the next call. A character outside ASCII becomes one that is no digit. */
function asciiOf(id: string): Uint8Array {
  for (let at = 0; at < idBytes.length; at++) idBytes[at] = Math.min(id.charCodeAt(at), 0x7f);
  return idBytes;
}

/** A span id as two 32-bit halves. Both are 0 where there is none. */
export class SpanId {
  high = 0;
  low = 0;

  constructor(private readonly strings: StringPool) {}

  get isEmpty(): boolean {
    return this.high === 0 && this.low === 0;
  }

  set(high: number, low: number): void {
    this.high = high;
    this.low = high === OPAQUE ? this.strings.intern(wordToHex(high) + wordToHex(low)) : low;
  }

  setText(written: string): void {
    if (written.length === 16 && this.setHex(asciiOf(written), 0, 16)) return;
    const id = normalizeId(written, 16);
    if (id === '') this.set(0, 0);
    else if (/^[\da-f]{16}$/.test(id)) this.set(parseInt(id.slice(0, 8), 16) | 0, parseInt(id.slice(8), 16) | 0);
    else [this.high, this.low] = [OPAQUE, this.strings.intern(id)];
  }

  /** False, with nothing changed, unless the bytes are 16 hex digits. */
  setHex(bytes: Uint8Array, start: number, end: number): boolean {
    if (end - start !== 16) return false;
    let high = 0;
    let low = 0;
    let seen = 0;
    for (let at = start; at < start + 8; at++) {
      const highDigit = HEX_VALUES[bytes[at]!]!;
      const lowDigit = HEX_VALUES[bytes[at + 8]!]!;
      high = (high << 4) | highDigit;
      low = (low << 4) | lowDigit;
      seen |= highDigit | lowDigit;
    }
    if (seen >= 0) this.set(high, low);
    return seen >= 0;
  }
}

export function spanIdText(high: number, low: number, strings: StringPool): string | null {
  if (high === OPAQUE) return strings.text(low);
  return high === 0 && low === 0 ? null : wordToHex(high) + wordToHex(low);
}
