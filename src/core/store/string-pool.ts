import { integers } from './column';
import {
  areSameBytes,
  byteSource,
  decodeUtf8,
  encodeUtf8,
  encodeUtf8Into,
  hashOf,
  MAX_BYTES_PER_UNIT,
  type ByteSource,
} from './utf8';

const FIRST_PAGE_BYTES = 1 << 12;
const MAX_PAGE_BYTES = 1 << 20;
const CACHE_MASK = (1 << 12) - 1;
const scratch = byteSource(new Uint8Array(4096));

/** Gives each distinct string a number, counting from 0. Strings are kept as UTF-8, outside the JavaScript heap. */
export class StringPool {
  private readonly pages = [byteSource(new Uint8Array(FIRST_PAGE_BYTES))];
  private usedBytes = 0;
  /** Page, offset and length of each string. */
  private readonly places = integers();
  /** An open-addressed table of pairs: the hash, and the id plus one. */
  private slots = new Int32Array(256);
  private readonly cachedIds = new Int32Array(CACHE_MASK + 1).fill(-1);
  private readonly cachedTexts = new Array<string>(CACHE_MASK + 1).fill('');
  size = 0;

  intern(text: string): number {
    if (text.length * MAX_BYTES_PER_UNIT <= scratch.bytes.length)
      return this.internBytes(scratch, 0, encodeUtf8Into(text, scratch.bytes));
    const bytes = encodeUtf8(text);
    return this.internBytes(byteSource(bytes), 0, bytes.length);
  }

  internBytes(source: ByteSource, start: number, end: number): number {
    const { view } = source;
    const hash = hashOf(view, start, end);
    const { slots } = this;
    const mask = slots.length - 2;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] === hash && this.equals(slots[slot + 1]! - 1, view, start, end)) return slots[slot + 1]! - 1;
    }
    this.append(source, start, end);
    slots[slot] = hash;
    slots[slot + 1] = ++this.size;
    if (this.size * 3 > slots.length) this.growSlots();
    return this.size - 1;
  }

  text(id: number): string {
    const slot = id & CACHE_MASK;
    if (this.cachedIds[slot] !== id) {
      const offset = this.places.get(id * 3 + 1);
      const page = this.pages[this.places.get(id * 3)]!;
      this.cachedTexts[slot] = decodeUtf8(page.bytes, offset, offset + this.places.get(id * 3 + 2));
      this.cachedIds[slot] = id;
    }
    return this.cachedTexts[slot]!;
  }

  /** Whether these bytes are the string with this id. */
  equals(id: number, view: DataView, start: number, end: number): boolean {
    const { places } = this;
    if (places.get(id * 3 + 2) !== end - start) return false;
    return areSameBytes(view, start, this.pages[places.get(id * 3)]!.view, places.get(id * 3 + 1), end - start);
  }

  private append(source: ByteSource, start: number, end: number): void {
    const length = end - start;
    let page = this.pages[this.pages.length - 1]!;
    if (this.usedBytes + length > page.bytes.length) {
      page = byteSource(new Uint8Array(Math.max(length, Math.min(page.bytes.length * 2, MAX_PAGE_BYTES))));
      this.pages.push(page);
      this.usedBytes = 0;
    }
    const shift = this.usedBytes - start;
    let at = start;
    for (; at + 4 <= end; at += 4) page.view.setInt32(at + shift, source.view.getInt32(at, true), true);
    for (; at < end; at++) page.bytes[at + shift] = source.bytes[at]!;
    this.places.push(this.pages.length - 1);
    this.places.push(this.usedBytes);
    this.places.push(length);
    this.usedBytes += length;
  }

  private growSlots(): void {
    const old = this.slots;
    const slots = new Int32Array(old.length * 2);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from]! << 1) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from]!;
      slots[slot + 1] = old[from + 1]!;
    }
    this.slots = slots;
  }
}
