/** XXH64 with seed 0, which is zstd's checksum. The libraries for it start asynchronously, and reading is synchronous. */
import { byteSource } from '../../store/utf8';

const P1 = 0x9e3779b185ebca87n;
const P2 = 0xc2b2ae3d27d4eb4fn;
const P3 = 0x165667b19e3779f9n;
const P4 = 0x85ebca77c2b2ae63n;
const P5 = 0x27d4eb2f165667c5n;
const STRIPE_BYTES = 32;

const wrap = (value: bigint) => BigInt.asUintN(64, value);
const rotate = (value: bigint, bits: bigint) => wrap(value << bits) | (value >> (64n - bits));

/** Spelt out, since V8 then computes it in machine words. */
function round(lane: bigint, input: bigint): bigint {
  const sum = BigInt.asUintN(64, lane + input * P2);
  return BigInt.asUintN(64, (BigInt.asUintN(64, sum << 31n) | (sum >> 33n)) * P1);
}

export class Xxh64 {
  private readonly lanes = BigUint64Array.of(P1 + P2, P2, 0n, -P1);
  private rest = new Uint8Array(0);
  private length = 0;

  add(chunk: Uint8Array): void {
    const { lanes, rest } = this;
    const bytes = new Uint8Array(rest.length + chunk.length);
    bytes.set(rest);
    bytes.set(chunk, rest.length);
    const end = bytes.length - (bytes.length % STRIPE_BYTES);
    const words = new BigUint64Array(bytes.buffer, 0, end / 8);
    for (let at = 0; at < words.length; at++) lanes[at & 3] = round(lanes[at & 3]!, words[at]!);
    this.rest = bytes.slice(end);
    this.length += chunk.length;
  }

  /** The lower half, which is what zstd stores. */
  low32(): number {
    const { bytes, view } = byteSource(this.rest);
    let hash = wrap((this.length < STRIPE_BYTES ? P5 : this.mergedLanes()) + BigInt(this.length));
    let at = 0;
    for (; at + 8 <= bytes.length; at += 8)
      hash = wrap(rotate(hash ^ round(0n, view.getBigUint64(at, true)), 27n) * P1 + P4);
    for (; at + 4 <= bytes.length; at += 4)
      hash = wrap(rotate(hash ^ wrap(BigInt(view.getUint32(at, true)) * P1), 23n) * P2 + P3);
    for (; at < bytes.length; at++) hash = wrap(rotate(hash ^ wrap(BigInt(bytes[at]!) * P5), 11n) * P1);
    hash = wrap((hash ^ (hash >> 33n)) * P2);
    hash = wrap((hash ^ (hash >> 29n)) * P3);
    return Number(BigInt.asUintN(32, hash ^ (hash >> 32n)));
  }

  private mergedLanes(): bigint {
    const sum = [1n, 7n, 12n, 18n].reduce((total, bits, at) => total + rotate(this.lanes[at]!, bits), 0n);
    return this.lanes.reduce((hash, lane) => wrap((hash ^ round(0n, lane)) * P1 + P4), wrap(sum));
  }
}
