interface Entry<Value> {
  readonly integers: readonly number[];
  readonly value: Value;
  /** An earlier one with the same hash. */
  readonly next: Entry<Value> | undefined;
}

/** Finds a value by a list of integers, without making a key for each lookup. */
export class SignatureTable<Value> {
  size = 0;
  private readonly entries = new Map<number, Entry<Value>>();
  private readonly integers: number[] = [];
  private length = 0;
  private hash = 0;

  begin(): void {
    this.length = this.hash = 0;
  }

  add(integer: number): void {
    this.integers[this.length++] = integer;
    this.hash = (Math.imul(this.hash, 0x01000193) + integer + 1) | 0;
  }

  /** The value for the integers added since `begin`. */
  find(): Value | undefined {
    const { integers, length } = this;
    for (let entry = this.entries.get(this.hash); entry; entry = entry.next) {
      let at = 0;
      if (entry.integers.length !== length) continue;
      while (at < length && entry.integers[at] === integers[at]) at++;
      if (at === length) return entry.value;
    }
    return undefined;
  }

  /** Keeps a value for those integers. */
  keep(value: Value): Value {
    const { entries, hash } = this;
    entries.set(hash, { integers: this.integers.slice(0, this.length), value, next: entries.get(hash) });
    this.size++;
    return value;
  }
}
