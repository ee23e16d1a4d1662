import { addTo } from '../lists';

/** Finds a value by a list of integers, without making a key for each lookup. */
export class SignatureTable<Value> {
  private readonly byHash = new Map<number, { readonly signature: readonly number[]; readonly value: Value }[]>();
  private readonly signature: number[] = [];
  private length = 0;
  private hash = 0;
  size = 0;

  /** The integer added last. */
  get last(): number | undefined {
    return this.signature[this.length - 1];
  }

  begin(): void {
    this.length = this.hash = 0;
  }

  add(integer: number): void {
    this.signature[this.length++] = integer;
    this.hash = Math.imul(this.hash ^ integer, 0x9e3779b1) ^ (this.hash >>> 15) ^ this.length;
  }

  /** The value that was kept for the integers added since `begin`. */
  find(): Value | undefined {
    const entries = this.byHash.get(this.hash >> 2);
    if (entries) for (const entry of entries) if (this.matches(entry.signature)) return entry.value;
    return undefined;
  }

  keep(value: Value): Value {
    addTo(this.byHash, this.hash >> 2, { signature: this.signature.slice(0, this.length), value });
    this.size++;
    return value;
  }

  /** Forgets the values, but not the integers added since `begin`. */
  clear(): void {
    this.byHash.clear();
    this.size = 0;
  }

  private matches(signature: readonly number[]): boolean {
    if (signature.length !== this.length) return false;
    for (let at = 0; at < signature.length; at++) if (signature[at] !== this.signature[at]) return false;
    return true;
  }
}
