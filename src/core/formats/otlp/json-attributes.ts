import { MAX_SHORT_BYTES, type AttributeTable } from '../../store/attribute-table';
import type { Values } from '../../store/values';
import { OPEN_OBJECT, QUOTE, type JsonCursor } from '../json/cursor';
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

  constructor(
    private readonly cursor: JsonCursor,
    private readonly values: Values,
  ) {}

  /** Reads a record's `attributes`, which some writers give as a plain object. */
  readList(into: AttributeTable): void {
    const { cursor } = this;
    if (cursor.peek() === OPEN_OBJECT) {
      for (const [name, value] of Object.entries(asObject(cursor.parseValue()))) into.add(name, value);
    } else for (let more = cursor.firstItem(); more; more = cursor.nextItem()) this.readPair(into);
  }

  private readPair(into: AttributeTable): void {
    const { cursor } = this;
    let key = -1;
    this.textStart = -1;
    this.value = undefined;
    for (let word = cursor.firstKey(WORDS); word !== undefined; word = cursor.nextKey(WORDS)) {
      if (word === 'key') key = this.readKey();
      else if (word !== 'value') cursor.skipValue();
      else if (cursor.peek() !== OPEN_OBJECT) this.value = cursor.parseValue();
      else this.readAnyValue();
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

  private readAnyValue(): void {
    const { cursor } = this;
    for (let type = cursor.firstKey(WORDS); type !== undefined; type = cursor.nextKey(WORDS)) {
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
    else into.addText(key, cursor.tokenText(textStart, textEnd, escapeBytes), offset);
  }
}
