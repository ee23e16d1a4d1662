const PAGE_BITS = 13;
const PAGE_LENGTH = 1 << PAGE_BITS;
const PAGE_MASK = PAGE_LENGTH - 1;

/** A growing list of numbers. It grows by pages, so nothing is copied and memory never doubles. */
export class Column {
  /** May be lowered to forget the last values. */
  length = 0;
  private readonly pages: (Int32Array | Float64Array)[] = [];

  constructor(private readonly Page: Int32ArrayConstructor | Float64ArrayConstructor) {}

  push(value: number): void {
    if (this.length >>> PAGE_BITS === this.pages.length) this.pages.push(new this.Page(PAGE_LENGTH));
    this.set(this.length++, value);
  }

  get(index: number): number {
    return this.pages[index >>> PAGE_BITS]![index & PAGE_MASK]!;
  }

  set(index: number, value: number): void {
    this.pages[index >>> PAGE_BITS]![index & PAGE_MASK] = value;
  }

  copyInto<T extends Int32Array | Float64Array>(target: T): T {
    for (let start = 0; start < this.length; start += PAGE_LENGTH) {
      target.set(this.pages[start >>> PAGE_BITS]!.subarray(0, this.length - start), start);
    }
    return target;
  }
}

export const integers = (): Column => new Column(Int32Array);
export const doubles = (): Column => new Column(Float64Array);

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
