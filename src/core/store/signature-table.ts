import { StringPool } from './string-pool';
import { byteSource } from './utf8';

/** Finds a value by a list of integers, without making a key for each lookup. */
export class SignatureTable<Value> {
  private readonly pool = new StringPool();
  private readonly values: Value[] = [];
  private signature = byteSource(new Uint8Array(256));
  private end = 0;
  /** The pool's number for the last list that was looked for. */
  private id = 0;

  get size(): number {
    return this.pool.size;
  }

  begin(): void {
    this.end = 0;
  }

  add(integer: number): void {
    if (this.end === this.signature.bytes.length) this.grow();
    this.signature.view.setInt32(this.end, integer, true);
    this.end += 4;
  }

  /** The value for the integers added since `begin`. */
  find(): Value | undefined {
    this.id = this.pool.internBytes(this.signature, 0, this.end);
    return this.id < this.values.length ? this.values[this.id] : undefined;
  }

  /** Keeps a value for the list that `find` last looked for. */
  keep(value: Value): Value {
    return (this.values[this.id] = value);
  }

  private grow(): void {
    const { bytes } = this.signature;
    this.signature = byteSource(new Uint8Array(2 * bytes.length));
    this.signature.bytes.set(bytes);
  }
}
