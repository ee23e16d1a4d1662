import type { JsonCursor } from './cursor';
import { Passage } from './passage';

const MOST_VALUES = 12;
const LONGEST_BYTES = 128;
/** Where this many more values were new than known, they are ids or the like, and not worth looking for. */
const MOST_MISSES = 200;

/** Most places in a record hold one of a few values, such as a route. Each is known by its bytes, and stands for a number. */
export class UsualValues {
  private readonly passages: Passage[] = [];
  private readonly numbers: number[] = [];
  private misses = 0;

  constructor(private readonly cursor: JsonCursor) {}

  /** Passes a known value and gives its number, or else -1. */
  pass(): number {
    const { cursor, passages } = this;
    if (this.misses === MOST_MISSES) return -1;
    for (let at = 0; at < passages.length; at++) {
      if (!cursor.passes(passages[at]!)) continue;
      if (this.misses > 0) this.misses--;
      return this.numbers[at]!;
    }
    this.misses++;
    return -1;
  }

  /** Whether `keep` would take the value that runs from `start` to the cursor. */
  takes(start: number): boolean {
    return this.passages.length < MOST_VALUES && this.cursor.position - start <= LONGEST_BYTES;
  }

  /** Its last byte must be one that ends it, such as a quote. */
  keep(start: number, number: number): void {
    this.passages.push(new Passage(this.cursor.view, start, this.cursor.position));
    this.numbers.push(number);
  }
}
