import { doubles, integers } from './column';
import type { AttributeValue, Digest, Scalar } from './types';
import { decodeUtf8, encodeUtf8, MAX_BYTES_PER_UNIT, type ByteSource } from './utf8';
import { StoredLongValue, type Values } from './values';

/** Names, routes and ids fit. Longer text, such as a prompt, is most of a file's size, and stays on disk. */
export const MAX_SHORT_BYTES = 256;
/** It bounds the recursion and the length of a key. What lies deeper is kept as JSON text. */
const MAX_FLATTENED_DEPTH = 16;

// A cell is a key and a type in one integer, and a number whose meaning the type gives.
const STRING = 0;
const NUMBER = 1;
const BOOLEAN = 2;
const NUMBER_LIST = 3;
const SCALAR_LIST = 4;
const LONG = 5;
const TYPE_MASK = 7;
const DIGESTED = 8;
const KEY_SHIFT = 4;

const isScalar = (value: unknown): value is Scalar =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';

/** Its length in UTF-8, or 0 for a text too short to be worth counting. */
const bytesIfLong = (text: string): number =>
  text.length * MAX_BYTES_PER_UNIT > MAX_SHORT_BYTES ? encodeUtf8(text).length : 0;

/** The attributes of many owners, each of which knows the range of cells that is its own. */
export class AttributeTable {
  private readonly tags = integers();
  private readonly cells = doubles();

  /** Resources are few and compared by value, so their table keeps values of any length and digests none. */
  constructor(
    private readonly values: Values,
    private readonly keepsWholeValues = false,
  ) {}

  get length(): number {
    return this.tags.length;
  }

  truncate(length: number): void {
    this.tags.length = this.cells.length = length;
  }

  /** Adds any JSON value. Maps are flattened into dotted keys, and null is no value. */
  add(name: string, value: unknown, depth = 0): void {
    if (value === null || value === undefined) return;
    if (typeof value === 'object' && !Array.isArray(value) && depth < MAX_FLATTENED_DEPTH) {
      for (const [inner, item] of Object.entries(value)) this.add(`${name}.${inner}`, item, depth + 1);
      return;
    }
    const key = this.values.keys.intern(name);
    if (typeof value === 'string') this.addText(key, value);
    else if (typeof value === 'number') this.addNumber(key, value);
    else if (typeof value === 'boolean') this.addBoolean(key, value);
    else if (Array.isArray(value) && value.every(isScalar)) this.addList(key, value);
    else this.addText(key, JSON.stringify(value));
  }

  addNumber(key: number, value: number): void {
    this.push(key, NUMBER, value);
  }

  addBoolean(key: number, value: boolean): void {
    this.push(key, BOOLEAN, Number(value));
  }

  /** `offset` is where the value's JSON string starts in the text being read, if it is one. */
  addText(key: number, text: string, offset = -1): void {
    const bytes = this.keepsWholeValues ? 0 : bytesIfLong(text);
    if (bytes > MAX_SHORT_BYTES) this.addLongText(key, text, bytes, offset);
    else this.push(key, STRING, this.values.strings.intern(text));
    const digest = this.digestOf(key);
    if (digest) this.addFacts(() => digest(text));
  }

  /** As `addText`, but makes no string unless one is needed. */
  addUtf8(key: number, source: ByteSource, start: number, end: number, offset = -1): void {
    const { strings, watch, longBytes } = this.values;
    const bytes = end - start;
    if (bytes <= MAX_SHORT_BYTES || this.keepsWholeValues)
      this.push(key, STRING, strings.internBytes(source, start, end));
    else if (watch?.index === longBytes.length)
      this.addLongText(key, decodeUtf8(source.bytes, start, end), bytes, offset);
    else this.addUnread(key, bytes, offset);
    const digest = this.digestOf(key);
    if (digest)
      this.addFacts(() =>
        digest.ofUtf8 ? digest.ofUtf8(source, start, end) : digest(decodeUtf8(source.bytes, start, end)),
      );
  }

  /** Whether a long value of this key must be decoded. If not, `addUnread` will do. */
  needsText(key: number): boolean {
    const { keys, watch, longBytes } = this.values;
    return this.keepsWholeValues || keys.digests[key] !== undefined || watch?.index === longBytes.length;
  }

  addUnread(key: number, bytes: number, offset: number): void {
    this.push(key, LONG, this.values.longBytes.length);
    this.values.longBytes.push(bytes);
    this.values.longOffsets.push(offset);
  }

  /** Appends a copy of a range. */
  copy(start: number, end: number): void {
    for (let index = start; index < end; index++) {
      this.tags.push(this.tags.get(index));
      this.cells.push(this.cells.get(index));
    }
  }

  /** Equal for two ranges that hold the same attributes, in any order. */
  signature(start: number, end: number): string {
    const parts: string[] = [];
    for (let index = start; index < end; index++) parts.push(`${this.tags.get(index)}=${this.cells.get(index)}`);
    return parts.sort().join();
  }

  /** Of a repeated key, the last value counts. */
  get(name: string, start: number, end: number): AttributeValue | undefined {
    const key = this.values.keys.find(name);
    if (key === undefined) return undefined;
    for (let index = end - 1; index >= start; index--) {
      if (this.tags.get(index) >>> KEY_SHIFT === key) return this.valueAt(index);
    }
    return undefined;
  }

  entries(start: number, end: number): Map<string, AttributeValue> {
    const entries = new Map<string, AttributeValue>();
    for (let index = start; index < end; index++) {
      const tag = this.tags.get(index);
      if (!(tag & DIGESTED)) entries.set(this.values.keys.names[tag >>> KEY_SHIFT]!, this.valueAt(index));
    }
    return entries;
  }

  private push(key: number, type: number, cell: number): void {
    this.tags.push((key << KEY_SHIFT) | type);
    this.cells.push(cell);
  }

  private addLongText(key: number, text: string, bytes: number, offset: number): void {
    const { watch, longBytes } = this.values;
    if (watch?.index === longBytes.length) watch.found(text);
    this.addUnread(key, bytes, offset);
  }

  private addList(key: number, list: readonly Scalar[], flags = 0): void {
    const { numberLists, strings } = this.values;
    if (!this.keepsWholeValues && list.every((item) => typeof item === 'number')) {
      this.push(key, NUMBER_LIST | flags, numberLists.length);
      numberLists.push(list.length);
      for (const item of list) numberLists.push(item);
      return;
    }
    const text = JSON.stringify(list);
    const bytes = this.keepsWholeValues || flags ? 0 : bytesIfLong(text);
    if (bytes > MAX_SHORT_BYTES) this.addLongText(key, text, bytes, -1);
    else this.push(key, SCALAR_LIST | flags, strings.intern(text));
  }

  private digestOf(key: number): Digest | undefined {
    return this.keepsWholeValues ? undefined : this.values.keys.digests[key];
  }

  private addFacts(digest: () => ReturnType<Digest>): void {
    let facts;
    try {
      facts = digest();
    } catch {
      // A digest reads text of any shape. Where it fails, the attribute only has no facts.
    }
    for (const name in facts) {
      const fact = facts[name];
      const factKey = this.values.keys.intern(name);
      if (typeof fact === 'string') this.push(factKey, STRING | DIGESTED, this.values.strings.intern(fact));
      else if (typeof fact === 'number') this.push(factKey, NUMBER | DIGESTED, fact);
      else if (typeof fact === 'boolean') this.push(factKey, BOOLEAN | DIGESTED, Number(fact));
      else if (Array.isArray(fact)) this.addList(factKey, fact, DIGESTED);
    }
  }

  keyAt(index: number): number {
    return this.tags.get(index) >>> KEY_SHIFT;
  }

  valueAt(index: number): AttributeValue {
    const { strings, numberLists, longBytes } = this.values;
    const cell = this.cells.get(index);
    switch (this.tags.get(index) & TYPE_MASK) {
      case STRING:
        return strings.text(cell);
      case NUMBER:
        return cell;
      case BOOLEAN:
        return cell === 1;
      case NUMBER_LIST:
        return Array.from({ length: numberLists.get(cell) }, (_, item) => numberLists.get(cell + 1 + item));
      case SCALAR_LIST:
        return JSON.parse(strings.text(cell)) as Scalar[];
      default:
        return new StoredLongValue(longBytes.get(cell), cell);
    }
  }
}
