const PAGE_BITS = 13;
const PAGE_LENGTH = 1 << PAGE_BITS;
const PAGE_MASK = PAGE_LENGTH - 1;

type Numbers = Int32Array | Float64Array;

/** A growing list of numbers. It grows by pages, so nothing is copied and memory never doubles. */
export interface Column<T extends Numbers = Numbers> {
  /** May be lowered to forget the last values. */
  length: number;
  push(value: number): void;
  get(index: number): number;
  set(index: number, value: number): void;
  toArray(): T;
}

function joinPages<T extends Numbers>(pages: readonly T[], whole: T): T {
  for (let start = 0; start < whole.length; start += PAGE_LENGTH) {
    whole.set(pages[start >>> PAGE_BITS]!.subarray(0, whole.length - start), start);
  }
  return whole;
}

// Written twice on purpose: V8 compiles a method for the array types that it has seen, and with two it is much slower.

class Integers implements Column<Int32Array> {
  length = 0;
  private readonly pages: Int32Array[] = [];

  push(value: number): void {
    if (this.length >>> PAGE_BITS === this.pages.length) this.pages.push(new Int32Array(PAGE_LENGTH));
    this.set(this.length++, value);
  }

  get(index: number): number {
    return this.pages[index >>> PAGE_BITS]![index & PAGE_MASK]!;
  }

  set(index: number, value: number): void {
    this.pages[index >>> PAGE_BITS]![index & PAGE_MASK] = value;
  }

  toArray(): Int32Array {
    return joinPages(this.pages, new Int32Array(this.length));
  }
}

class Doubles implements Column<Float64Array> {
  length = 0;
  private readonly pages: Float64Array[] = [];

  push(value: number): void {
    if (this.length >>> PAGE_BITS === this.pages.length) this.pages.push(new Float64Array(PAGE_LENGTH));
    this.set(this.length++, value);
  }

  get(index: number): number {
    return this.pages[index >>> PAGE_BITS]![index & PAGE_MASK]!;
  }

  set(index: number, value: number): void {
    this.pages[index >>> PAGE_BITS]![index & PAGE_MASK] = value;
  }

  toArray(): Float64Array {
    return joinPages(this.pages, new Float64Array(this.length));
  }
}

export const integers = (): Column<Int32Array> => new Integers();
export const doubles = (): Column<Float64Array> => new Doubles();

/** The members of group `g` are `members[starts[g]]` up to `members[starts[g + 1]]`. */
export interface Groups {
  readonly starts: Int32Array;
  readonly members: Int32Array;
}

/** A stable counting sort of the indexes below `count`. Those in a negative group are left out. */
export function groupIndexes(count: number, groupCount: number, groupOf: (index: number) => number): Groups {
  const starts = new Int32Array(groupCount + 2);
  for (let index = 0; index < count; index++) {
    const group = groupOf(index);
    if (group >= 0) starts[group + 2]!++;
  }
  for (let group = 2; group < starts.length; group++) starts[group]! += starts[group - 1]!;
  const members = new Int32Array(starts[groupCount + 1]!);
  for (let index = 0; index < count; index++) {
    const group = groupOf(index);
    if (group >= 0) members[starts[group + 1]!++] = index;
  }
  return { starts, members };
}
