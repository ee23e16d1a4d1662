const NEWLINE = 0x0a;
const STEP = 8;

/** Bytes that were read once and are expected again. Comparing them is several times as fast as reading them. */
export class Passage {
  readonly length: number;
  readonly lines: number;
  /** Eight bytes each, the last overlapping the one before. Bytes that spell a NaN never match, which only costs time. */
  private readonly words: number[] = [];

  /** The range has eight bytes at least, and no zero. */
  constructor(view: DataView, start: number, end: number) {
    this.length = end - start;
    for (let at = start; at < end; at += STEP) this.words.push(view.getFloat64(Math.min(at, end - STEP), true));
    let lines = 0;
    for (let at = start; at < end; at++) if (view.getUint8(at) === NEWLINE) lines++;
    this.lines = lines;
  }

  /** It reads no further than eight bytes past the first that differs. */
  isAt(view: DataView, start: number): boolean {
    const { words } = this;
    const last = words.length - 1;
    for (let at = 0; at < last; at++) if (view.getFloat64(start + at * STEP, true) !== words[at]) return false;
    return view.getFloat64(start + this.length - STEP, true) === words[last];
  }
}
