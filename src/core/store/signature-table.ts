import { integers } from './column';

/** Finds a value by a list of integers, without making a key for each lookup. */
export class SignatureTable<Value> {
  private readonly values: Value[] = [];
  /** Every kept list, one after another, and then the one being added. */
  private readonly items = integers();
  private readonly starts = [0];
  /** The latest value with a hash, and for each value the one before it with the same hash, or -1. */
  private readonly latestOfHash = new Map<number, number>();
  private readonly earlier: number[] = [];
  private hash = 0;

  get size(): number {
    return this.values.length;
  }

  begin(): void {
    this.items.length = this.starts[this.size]!;
    this.hash = 0;
  }

  add(integer: number): void {
    this.items.push(integer);
    const mixed = Math.imul(this.hash + integer + 1, 0x9e3779b1);
    // Two bits fewer, so that V8 keeps it unboxed everywhere.
    this.hash = (mixed ^ (mixed >>> 15)) >> 2;
  }

  /** The value for the integers added since `begin`. */
  find(): Value | undefined {
    let id = this.latestOfHash.get(this.hash) ?? -1;
    while (id >= 0 && !this.matches(id)) id = this.earlier[id]!;
    return id < 0 ? undefined : this.values[id];
  }

  /** Keeps a value for the integers added since `begin`. */
  keep(value: Value): Value {
    this.earlier.push(this.latestOfHash.get(this.hash) ?? -1);
    this.latestOfHash.set(this.hash, this.size);
    this.starts.push(this.items.length);
    this.values.push(value);
    return value;
  }

  private matches(id: number): boolean {
    const { items, starts } = this;
    const start = starts[id]!;
    const end = starts[id + 1]!;
    const shift = starts[this.size]! - start;
    if (end + shift !== items.length) return false;
    for (let at = start; at < end; at++) if (items.get(at) !== items.get(at + shift)) return false;
    return true;
  }
}
