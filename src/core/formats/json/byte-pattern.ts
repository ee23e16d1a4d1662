const STEP = 8;
const NEWLINE = 0x0a;

/** A stretch of JSON that is expected again, and is then passed without being parsed. */
export class BytePattern {
  readonly length: number;
  readonly lines: number;
  /** Eight bytes each, the last overlapping the one before. Bytes that spell a NaN never match, which only costs time. */
  private readonly words: number[] = [];
  /** Instead of words, where it is shorter than one. */
  private readonly bytes: number[] = [];

  /** The range has no zero. */
  constructor(view: DataView, start: number, end: number) {
    this.length = end - start;
    let lines = 0;
    for (let at = start; at < end; at++) {
      if (view.getUint8(at) === NEWLINE) lines++;
      if (this.length < STEP) this.bytes.push(view.getUint8(at));
      else if ((at - start) % STEP === 0) this.words.push(view.getFloat64(Math.min(at, end - STEP), true));
    }
    this.lines = lines;
  }

  /** It reads no further than eight bytes past the first that differs. */
  isAt(view: DataView, start: number): boolean {
    const { words, length } = this;
    if (length < STEP) {
      for (let at = 0; at < length; at++) if (view.getUint8(start + at) !== this.bytes[at]) return false;
      return true;
    }
    const last = words.length - 1;
    for (let at = 0; at < last; at++) if (view.getFloat64(start + at * STEP, true) !== words[at]) return false;
    return view.getFloat64(start + length - STEP, true) === words[last];
  }
}
