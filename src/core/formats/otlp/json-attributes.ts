import { MAX_SHORT_BYTES, type AttributeTable } from '../../store/attribute-table';
import { byteSource } from '../../store/utf8';
import type { Values } from '../../store/values';
import { OPEN_OBJECT, QUOTE, type JsonCursor } from '../json/cursor';
import { Container, type Read } from '../json/record-walker';
import { unescape } from '../json/unescape';
import { asInteger, asObject, asObjects, asText, isObject } from '../json/values';
import { Vocabulary } from '../json/vocabulary';

const WORDS = new Vocabulary(
  'key value stringValue intValue doubleValue boolValue bytesValue arrayValue kvlistValue'.split(' '),
);

/** The plain value of one member of an `AnyValue`. The cursor has already limited its depth. */
function fromMember(type: string, value: unknown): unknown {
  switch (type) {
    case 'stringValue':
    case 'bytesValue':
      return value;
    case 'intValue':
      return asInteger(value);
    case 'doubleValue':
      return typeof value === 'string' ? Number(value) : value;
    case 'boolValue':
      return typeof value === 'string' ? value === 'true' : value;
    case 'arrayValue': {
      const { values } = asObject(value);
      return Array.isArray(values) ? values.map(fromAnyValue) : [];
    }
    case 'kvlistValue':
      return Object.fromEntries(
        asObjects(asObject(value).values).map((pair) => [asText(pair.key), fromAnyValue(pair.value)]),
      );
    default:
      return undefined;
  }
}

export function fromAnyValue(any: unknown): unknown {
  if (!isObject(any)) return any;
  for (const [type, member] of Object.entries(any)) {
    const value = member === null ? undefined : fromMember(WORDS.nameOf(type), member);
    if (value !== undefined) return value;
  }
  return null;
}

/** Reads lists of `KeyValue`. Strings and integers, which are nearly all values, go from bytes to columns directly. */
export class AttributeReader {
  // The value may come before its key, so it waits here: a string as its bounds, anything else as itself.
  private textStart = -1;
  private textEnd = 0;
  private escapeBytes = 0;
  private value: unknown = undefined;
  private readonly scratch = byteSource(new Uint8Array(1 << 16));

  constructor(
    private readonly cursor: JsonCursor,
    private readonly values: Values,
  ) {}

  /** Chooses how to read a record's `attributes`, which some writers give as a plain object. */
  listInto(into: AttributeTable): () => Container | Read {
    const list = new Container(true, () => this.openPair(into));
    const readAny = () => this.readList(into);
    return () => (this.cursor.peek() === OPEN_OBJECT ? readAny : list);
  }

  private readList(into: AttributeTable): void {
    const { cursor } = this;
    if (cursor.peek() === OPEN_OBJECT) {
      for (const [name, value] of Object.entries(asObject(cursor.parseValue()))) into.add(name, value);
    } else for (let more = cursor.firstItem(); more; more = cursor.nextItem()) this.openPair(into)();
  }

  /** Passes a pair as far as its value, which for nearly all is `{"key":"url.path","value":{"stringValue":`. */
  private openPair(into: AttributeTable): Read {
    const { cursor } = this;
    const first = cursor.firstKey(WORDS);
    const key = first === 'key' ? this.readKey() : -1;
    const word = key < 0 ? first : cursor.nextKey(WORDS);
    if (key < 0 || word !== 'value' || cursor.peek() !== OPEN_OBJECT) return () => this.readFromMember(into, key, word);
    const type = cursor.firstKey(WORDS);
    return () => this.readFromValue(into, key, type);
  }

  /** The rest of a pair, from inside its `AnyValue`. */
  private readFromValue(into: AttributeTable, key: number, type: string | undefined): void {
    this.clear();
    this.readMembers(type);
    this.endPair(into, key, this.cursor.nextKey(WORDS));
  }

  private readFromMember(into: AttributeTable, key: number, word: string | undefined): void {
    this.clear();
    this.endPair(into, key, word);
  }

  private clear(): void {
    this.textStart = -1;
    this.value = undefined;
  }

  private endPair(into: AttributeTable, key: number, word: string | undefined): void {
    const { cursor } = this;
    for (; word !== undefined; word = cursor.nextKey(WORDS)) {
      if (word === 'key') key = this.readKey();
      else if (word !== 'value') cursor.skipValue();
      else if (cursor.peek() !== OPEN_OBJECT) this.value = cursor.parseValue();
      else this.readMembers(cursor.firstKey(WORDS));
    }
    if (key < 0) return;
    if (this.textStart >= 0) this.addString(key, into);
    else if (typeof this.value === 'number') into.addNumber(key, this.value);
    else if (typeof this.value === 'boolean') into.addBoolean(key, this.value);
    else into.add(this.values.keys.names[key]!, this.value);
  }

  private readKey(): number {
    const { cursor } = this;
    const { keys } = this.values;
    cursor.scanString();
    if (cursor.escapeBytes > 0) return keys.intern(cursor.tokenText());
    return keys.internBytes(cursor, cursor.tokenStart, cursor.tokenEnd);
  }

  /** The members of an `AnyValue`, with the cursor at the first one's value. */
  private readMembers(first: string | undefined): void {
    const { cursor } = this;
    for (let type = first; type !== undefined; type = cursor.nextKey(WORDS)) {
      if (type === 'stringValue' && cursor.peek() === QUOTE) {
        cursor.scanString();
        this.textStart = cursor.tokenStart;
        this.textEnd = cursor.tokenEnd;
        this.escapeBytes = cursor.escapeBytes;
      } else {
        const member = type === 'intValue' ? this.readInteger() : cursor.parseValue();
        if (member !== null) this.value ??= fromMember(type, member);
      }
    }
  }

  private readInteger(): unknown {
    const { cursor } = this;
    const isString = cursor.scanScalar();
    const value = cursor.digits(cursor.tokenStart, cursor.tokenEnd);
    if (!Number.isNaN(value)) return value;
    const text = cursor.tokenText();
    return isString || /^-?\d+$/.test(text) ? text : cursor.parseFrom(cursor.tokenStart);
  }

  private addString(key: number, into: AttributeTable): void {
    const { cursor, textStart, textEnd, escapeBytes } = this;
    const bytes = textEnd - textStart - escapeBytes;
    const offset = cursor.base + textStart - 1;
    if (escapeBytes === 0) into.addUtf8(key, cursor, textStart, textEnd, offset);
    else if (bytes > MAX_SHORT_BYTES && !into.needsText(key)) into.addUnread(key, bytes, offset);
    else {
      const length = textEnd - textStart;
      const plain = length <= this.scratch.bytes.length ? this.scratch : byteSource(new Uint8Array(length));
      into.addUtf8(key, plain, 0, unescape(cursor, textStart, textEnd, plain), offset);
    }
  }
}
