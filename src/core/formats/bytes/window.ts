import { DEFAULT_LIMITS, MIB } from '../../store/limits';
import { Damage } from '../damage';

/** A chunk is valid only until the next one is asked for, so a source may use one buffer for all. */
export type Chunks = Iterable<Uint8Array>;

/** Room behind the data for a zero byte, and for reading a little past it. */
const PADDING = 64;
const FIRST_BYTES = 4096;
/** A window that has grown past this gives its memory back when it starts on another stream. */
const KEPT_BYTES = 1 << 20;
/** A few milliseconds' reading. */
const PAUSE_BYTES = 1 << 18;

/**
 * The part of a stream that is being read. Everything from `mark` on is kept, and indexes into `bytes` stay valid until
 * the next `release`. `bytes[end]` is always 0, so a scan needs no check for the end until it meets a zero.
 */
export class ByteWindow {
  bytes = new Uint8Array(FIRST_BYTES);
  view = new DataView(this.bytes.buffer);
  position = 0;
  end = 0;
  mark = 0;
  /** The stream's offset of `bytes[0]`. */
  base = 0;
  private source: Iterator<Uint8Array>;
  private pausedAt = 0;

  constructor(
    chunks: Chunks,
    readonly maxRecordBytes = DEFAULT_LIMITS.recordMiB * MIB,
  ) {
    this.source = chunks[Symbol.iterator]();
  }

  /** Leaves its stream for another, whose first byte has this offset. */
  restart(chunks: Chunks, offset = 0): void {
    this.source = chunks[Symbol.iterator]();
    if (this.bytes.length > KEPT_BYTES) this.view = new DataView((this.bytes = new Uint8Array(FIRST_BYTES)).buffer);
    this.bytes[0] = this.position = this.end = this.mark = 0;
    this.base = this.pausedAt = offset;
  }

  get offset(): number {
    return this.base + this.position;
  }

  get available(): number {
    return this.end - this.position;
  }

  /** True once for every so many bytes: time for the reader to yield. */
  isPauseDue(): boolean {
    if (this.offset - this.pausedAt < PAUSE_BYTES) return false;
    this.pausedAt = this.offset;
    return true;
  }

  /** Appends the next chunk. False at the end of the stream. */
  fill(): boolean {
    if (this.end - this.mark > this.maxRecordBytes) throw new Damage('tooLarge');
    const next = this.source.next();
    if (!next.done) this.append(next.value);
    return !next.done;
  }

  /** Starts again on a copy of these bytes, in a window whose stream is empty. */
  load(bytes: Uint8Array): void {
    this.position = this.end = this.mark = 0;
    this.append(bytes);
  }

  /** Whether that many bytes follow the position. If not, all that are left have been loaded. */
  has(count: number): boolean {
    while (this.available < count) if (!this.fill()) return false;
    return true;
  }

  /** Up to `count` bytes from the position, valid until the next `release`. */
  look(count: number): Uint8Array {
    this.has(count);
    return this.bytes.subarray(this.position, Math.min(this.position + count, this.end));
  }

  /** A copy of up to `count` bytes, which are then let go. */
  take(count: number): Uint8Array {
    const taken = this.look(count).slice();
    this.position += taken.length;
    this.release();
    return taken;
  }

  /** Goes forward to the next place that starts with these bytes. False if there is none. */
  seek(magic: readonly number[]): boolean {
    for (; this.has(magic.length); this.release()) {
      if (startsWith(this.bytes, magic, this.position)) return true;
      const next = this.bytes.subarray(this.position + 1, this.end).indexOf(magic[0]!);
      this.position = next < 0 ? this.end : this.position + 1 + next;
    }
    this.position = this.end;
    return false;
  }

  /** Lets go of everything before the position. */
  release(): void {
    if (this.position > 8 * this.available) {
      this.bytes.copyWithin(0, this.position, this.end + 1);
      this.base += this.position;
      this.end -= this.position;
      this.position = 0;
    }
    this.mark = this.position;
  }

  /** All that is left, for another reader. */
  *rest(): Chunks {
    yield this.bytes.subarray(this.position, this.end);
    for (let next = this.source.next(); !next.done; next = this.source.next()) yield next.value;
  }

  private append(chunk: Uint8Array): void {
    const end = this.end + chunk.length;
    if (end + PADDING > this.bytes.length) {
      const grown = new Uint8Array(Math.max(end + PADDING, this.bytes.length * 2));
      grown.set(this.bytes.subarray(0, this.end));
      this.bytes = grown;
      this.view = new DataView(grown.buffer);
    }
    this.bytes.set(chunk, this.end);
    this.bytes[end] = 0;
    this.end = end;
  }
}

export const startsWith = (bytes: Uint8Array, magic: readonly number[], at = 0): boolean =>
  magic.every((byte, index) => bytes[at + index] === byte);

/** The chunks as one array. */
export function joinChunks(chunks: Chunks, maxBytes = DEFAULT_LIMITS.recordMiB * MIB): Uint8Array {
  const window = new ByteWindow(chunks);
  if (window.has(maxBytes)) throw new Damage('tooLarge');
  return window.look(window.available);
}
