import { HEX_VALUES } from '../../store/ids';
import { DEFAULT_LIMITS, MIB } from '../../store/limits';
import type { Place } from '../../store/problems';
import { decodeUtf8 } from '../../store/utf8';
import { ByteWindow, type Chunks } from '../bytes/window';
import { asDamage, Damage } from '../damage';
import type { BytePattern } from './byte-pattern';
import type { Vocabulary } from './vocabulary';

export const END = -1;
export const NEWLINE = 0x0a;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const SPACE = 0x20;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const LETTER_N = 0x6e;
const LETTER_U = 0x75;

const byteSet = (pattern: RegExp) =>
  Uint8Array.from({ length: 256 }, (_, byte) => +pattern.test(String.fromCharCode(byte)));
const IN_LITERAL = byteSet(/[\w.+-]/);
const IS_ESCAPE = byteSet(/["\\/bfnrt]/);

/** The bytes that one UTF-16 code unit takes in UTF-8. Each half of a surrogate pair takes two. */
const utf8UnitLength = (unit: number): number => (unit < 0x80 ? 1 : unit < 0x800 || unit >> 11 === 0x1b ? 2 : 3);

/** A member whose value is an integer that a double would round, such as epoch nanoseconds. */
const LONG_INTEGER = /(?<=\w)"\s*:\s*(-?\d{17,})(?=\s*[,}])/g;
/** Far quicker to look for, and most records have none. */
const MAY_HOLD_LONG_INTEGER = /[:\s-]\d{17}/;

/** A string, which is captured, or one of the numbers that Python writes although JSON has none. */
const STRING_OR_NON_FINITE = /("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g;

/** As `JSON.parse`, but long integers become strings, and so keep their digits, and a bare `NaN` is no value. */
export function parseExactly(text: string): unknown {
  const exact = MAY_HOLD_LONG_INTEGER.test(text) ? text.replace(LONG_INTEGER, '":"$1"') : text;
  try {
    return JSON.parse(exact);
  } catch {
    try {
      return JSON.parse(exact.replace(STRING_OR_NON_FINITE, (_, string?: string) => string ?? 'null'));
    } catch {
      throw new Damage();
    }
  }
}

/** Reads JSON from a stream of UTF-8, token by token. Every method throws `Damage` where the text is not JSON. */
export class JsonCursor extends ByteWindow {
  line = 1;
  /** The last string's content, without quotes, or the last literal. */
  tokenStart = 0;
  tokenEnd = 0;
  /** How much shorter the last string is once unescaped: 0 if it has no escapes. */
  escapeBytes = 0;
  private markLine = 1;
  private readonly closers: Uint8Array;

  constructor(chunks: Chunks, limits = DEFAULT_LIMITS) {
    super(chunks, limits.recordMiB * MIB);
    this.closers = new Uint8Array(limits.nesting);
  }

  get place(): Place {
    return { line: this.line, offset: this.offset };
  }

  get markPlace(): Place {
    return { line: this.markLine, offset: this.base + this.mark };
  }

  override release(): void {
    super.release();
    this.markLine = this.line;
  }

  /** Goes back to the last `release`. */
  rewind(): void {
    this.position = this.mark;
    this.line = this.markLine;
  }

  /** The next byte that is not white space, or `END`. */
  peek(): number {
    const byte = this.bytes[this.position]!;
    return byte > SPACE ? byte : this.peekPastSpace();
  }

  fail(): never {
    throw new Damage(this.position >= this.end && !this.has(1) ? 'cutOff' : 'damaged');
  }

  /** Enters an object. Its first key, with the cursor at the value; or nothing if it is empty or null. */
  firstKey(words: Vocabulary): string | undefined {
    return this.enter(OPEN_OBJECT, CLOSE_OBJECT) ? this.key(words) : undefined;
  }

  nextKey(words: Vocabulary): string | undefined {
    return this.advance(CLOSE_OBJECT) ? this.key(words) : undefined;
  }

  /** Enters an array. False if it is empty or null. */
  firstItem(): boolean {
    return this.enter(OPEN_ARRAY, CLOSE_ARRAY);
  }

  nextItem(): boolean {
    return this.advance(CLOSE_ARRAY);
  }

  /** Passes a string that is likely to be one of the words, and gives its text. */
  word(words: Vocabulary): string {
    if (this.peek() !== QUOTE) this.fail();
    const word = words.match(this.view, this.position);
    if (word) this.position += word.length;
    else this.scanString();
    return word ? word.name : words.nameOf(this.tokenText());
  }

  /** Passes these bytes, if they come next. */
  passes(pattern: BytePattern): boolean {
    if (!pattern.isAt(this.view, this.position)) return false;
    this.position += pattern.length;
    this.line += pattern.lines;
    return true;
  }

  /**
   * Where the content starts, if a string of this length may come next, or else -1. A caller that checks each byte
   * anyway, as for an id, can then set `position` past it and spare the scan.
   */
  quotedAt(length: number): number {
    if (this.peek() !== QUOTE) return -1;
    const start = this.position + 1;
    return start + length < this.end && this.bytes[start + length] === QUOTE ? start : -1;
  }

  /** Passes a string, and leaves its bounds in `tokenStart` and `tokenEnd`. */
  scanString(): void {
    if (this.peek() !== QUOTE) this.fail();
    let at = (this.tokenStart = this.position + 1);
    let { view } = this;
    this.escapeBytes = 0;
    for (;;) {
      // Four bytes at a time: the top bit is set in the first that is a control character, a quote or a backslash.
      const word = view.getInt32(at, true);
      const special =
        ((word - 0x20202020) | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101)) &
        ~word &
        0x80808080;
      if (special === 0) {
        at += 4;
        continue;
      }
      at += (31 - Math.clz32(special & -special)) >> 3;
      const { bytes } = this;
      if (bytes[at] === QUOTE) break;
      if (bytes[at] === BACKSLASH && IS_ESCAPE[bytes[at + 1]!]) {
        at += 2;
        this.escapeBytes++;
      } else {
        at = this.passSpecial(at);
        view = this.view;
      }
    }
    this.tokenEnd = at;
    this.position = at + 1;
  }

  /** Passes a string, a number or a word such as `null`, as `scanString` does. True for a string. */
  scanScalar(): boolean {
    if (this.peek() === QUOTE) {
      this.scanString();
      return true;
    }
    this.tokenStart = this.position;
    this.escapeBytes = 0;
    do while (IN_LITERAL[this.bytes[this.position]!]) this.position++;
    while (this.position === this.end && this.fill());
    if (this.position === this.tokenStart || this.position === this.end) this.fail();
    this.tokenEnd = this.position;
    return false;
  }

  /** The text of the last token, or of an earlier one of this record. */
  tokenText(start = this.tokenStart, end = this.tokenEnd, escapeBytes = this.escapeBytes): string {
    if (escapeBytes === 0) return decodeUtf8(this.bytes, start, end);
    return JSON.parse(decodeUtf8(this.bytes, start - 1, end + 1)) as string;
  }

  /** The value of up to 15 decimal digits, or NaN if the bytes are anything else. */
  digits(start: number, end: number): number {
    if (end <= start || end - start > 15) return NaN;
    const { bytes, view } = this;
    let value = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) {
      const word = view.getInt32(at, true);
      const four = (word - 0x30303030) | 0;
      if (((word + 0x46464646) | four) & 0x80808080) return NaN;
      const pairs = Math.imul(four, 10) + (four >> 8);
      value = value * 10_000 + ((pairs & 0xff) * 100 + ((pairs >> 16) & 0xff));
    }
    for (; at < end; at++) {
      const digit = bytes[at]! - 0x30;
      if (digit >>> 0 > 9) return NaN;
      value = value * 10 + digit;
    }
    return value;
  }

  /** Finds the end of any value, by its strings and brackets. It checks just enough to notice a lost bracket. */
  skipValue(): void {
    const { closers } = this;
    let depth = 0;
    let previous = COMMA;
    do {
      const byte = this.peek();
      if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        const isInObject = depth > 0 && closers[depth - 1] === CLOSE_OBJECT;
        if (isInObject ? previous !== COLON : previous !== COMMA && previous !== OPEN_ARRAY) this.fail();
        if (depth === closers.length) throw new Damage('tooDeep');
        closers[depth++] = byte === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY;
        this.position++;
      } else if (byte === QUOTE || byte === END || depth === 0) this.scanScalar();
      else {
        if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && byte !== closers[--depth]) this.fail();
        this.position++;
      }
      previous = byte;
    } while (depth > 0);
  }

  parseValue(): unknown {
    this.peek();
    const start = this.position;
    this.skipValue();
    return this.parseFrom(start);
  }

  /** The value that runs from an index to the position. */
  parseFrom(start: number): unknown {
    if (this.spells(start, 'true')) return true;
    if (this.spells(start, 'false')) return false;
    return parseExactly(decodeUtf8(this.bytes, start, this.position));
  }

  /** After damage in the value at the mark: passes that value, if its brackets still show where its siblings go on. */
  skipDamagedValue(): boolean {
    this.rewind();
    try {
      this.skipValue();
      return [COMMA, CLOSE_ARRAY, CLOSE_OBJECT].includes(this.peek());
    } catch (thrown) {
      asDamage(thrown);
      return false;
    }
  }

  private spells(start: number, word: string): boolean {
    if (this.position - start !== word.length) return false;
    for (let at = 0; at < word.length; at++) if (this.bytes[start + at] !== word.charCodeAt(at)) return false;
    return true;
  }

  private peekPastSpace(): number {
    for (;;) {
      const byte = this.bytes[this.position]!;
      if (byte === NEWLINE) this.line++;
      else if (byte !== SPACE && byte !== 0x0d && byte !== 0x09) {
        if (this.position < this.end) return byte;
        if (this.fill()) continue;
        return END;
      }
      this.position++;
    }
  }

  private enter(open: number, close: number): boolean {
    const byte = this.peek();
    if (byte !== open) return byte === LETTER_N && this.parseValue() === null ? false : this.fail();
    this.position++;
    if (this.peek() !== close) return true;
    this.position++;
    return false;
  }

  private advance(close: number): boolean {
    const byte = this.peek();
    if (byte !== COMMA && byte !== close) this.fail();
    this.position++;
    return byte === COMMA;
  }

  private key(words: Vocabulary): string {
    const name = this.word(words);
    if (this.peek() !== COLON) this.fail();
    this.position++;
    return name;
  }

  /** Inside a string: passes an escape, or loads more of the stream. Returns where to go on. */
  private passSpecial(at: number): number {
    this.position = at;
    if (at === this.end && this.fill()) return at;
    if (this.bytes[at] !== BACKSLASH) this.fail();
    const length = this.has(2) && this.bytes[at + 1] === LETTER_U ? 6 : 2;
    if (!this.has(length)) throw new Damage('cutOff');
    if (length === 2) {
      if (!IS_ESCAPE[this.bytes[at + 1]!]) this.fail();
      this.escapeBytes++;
      return at + 2;
    }
    let unit = 0;
    for (let digit = at + 2; digit < at + 6; digit++) unit = (unit << 4) | HEX_VALUES[this.bytes[digit]!]!;
    if (unit < 0) this.fail();
    this.escapeBytes += 6 - utf8UnitLength(unit);
    return at + 6;
  }
}
