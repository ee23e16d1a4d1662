import { StringPool } from './string-pool';
import { byteSource } from './utf8';

/** Finds a value by a list of integers, without making a key for each lookup. */
export class SignatureTable<Value> {
  private readonly pool = new StringPool();
  private readonly values: Value[] = [];
  private signature = byteSource(new Uint8Array(256));
  private end = 0;

  get size(): number {
    return this.values.length;
  }

  begin(): void {
    this.end = 0;
  }

  add(integer: number): void {
    if (this.end === this.signature.bytes.length) this.grow();
    this.signature.view.setInt32(this.end, integer, true);
    this.end += 4;
  }

  /** The value for the integers added since `begin`. Where there is none yet, `keep` must come next. */
  find(): Value | undefined {
    const id = this.pool.internBytes(this.signature, 0, this.end);
    return id < this.values.length ? this.values[id] : undefined;
  }

  keep(value: Value): Value {
    this.values.push(value);
    return value;
  }

  private grow(): void {
    const { bytes } = this.signature;
    this.signature = byteSource(new Uint8Array(2 * bytes.length));
    this.signature.bytes.set(bytes);
  }
}
