import { byteSource, decodeUtf8, type ByteSource } from '../../store/utf8';
import { Damage } from '../damage';

export const [VARINT, FIXED64, BYTES, FIXED32] = [0, 1, 2, 5];

export const tagOf = (field: number, wireType: number): number => field * 8 + wireType;

/** Reads protobuf fields in place. Unlike a library's decoder, it keeps what a damaged or cut-off message still has. */
export class Wire implements ByteSource {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  position = 0;
  /** Where the payload of the last field starts. It ends at the position. */
  start = 0;

  constructor(bytes: Uint8Array) {
    ({ bytes: this.bytes, view: this.view } = byteSource(bytes));
  }

  /**
   * Calls `visit` for each field between two indexes, with `start` and `position` around its payload. In a message that
   * `mayBeCut`, the last field is visited with as much of it as there is.
   */
  fields(start: number, end: number, visit: (tag: number, isCut: boolean) => void, mayBeCut = false): void {
    for (let next = start; next < end;) {
      this.position = next;
      const tag = this.readVarint(end);
      const length = this.payloadLength(tag, end);
      this.start = this.position;
      next = this.start + length;
      if (next > end && !(mayBeCut && tag % 8 === BYTES)) throw new Damage();
      this.position = Math.min(next, end);
      visit(tag, next > end);
    }
  }

  /** The fields of the message that is the last field's payload. */
  inner(visit: (tag: number, isCut: boolean) => void, mayBeCut = false): void {
    this.fields(this.start, this.position, visit, mayBeCut);
  }

  get length(): number {
    return this.position - this.start;
  }

  payload(): Uint8Array {
    return this.bytes.subarray(this.start, this.position);
  }

  text(): string {
    return decodeUtf8(this.bytes, this.start, this.position);
  }

  unsigned(): number {
    const end = this.position;
    this.position = this.start;
    return this.readVarint(end);
  }

  /** A number where a double holds it exactly, else its digits. */
  int64(): number | string {
    if (this.length <= 7) return this.unsigned();
    const value = BigInt.asIntN(
      64,
      this.payload().reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 0x7f), 0n),
    );
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }

  readVarint(end: number): number {
    let value = 0;
    for (let weight = 1; this.position < end && weight < 2 ** 70; weight *= 128) {
      const byte = this.bytes[this.position++]!;
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) return value;
    }
    throw new Damage();
  }

  private payloadLength(tag: number, end: number): number {
    const wireType = tag < 8 ? -1 : tag % 8;
    if (wireType === BYTES) return this.readVarint(end);
    if (wireType === FIXED64) return 8;
    if (wireType === FIXED32) return 4;
    if (wireType !== VARINT) throw new Damage();
    const start = this.position;
    this.readVarint(end);
    const length = this.position - start;
    this.position = start;
    return length;
  }
}
