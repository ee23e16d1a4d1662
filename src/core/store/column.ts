type Numbers = Int32Array | Float64Array;

/** A growing list of numbers. */
export interface Column<T extends Numbers = Numbers> {
  /** May be lowered to forget the last values. */
  length: number;
  push(value: number): void;
  get(index: number): number;
  set(index: number, value: number): void;
  /** A view, not a copy. */
  toArray(): T;
}

const FIRST_LENGTH = 16;
/** Room that is never written takes no memory, while each array left behind does until it is collected. */
const grownLength = (length: number): number => length * (length < 2 ** 20 ? 8 : 2);

// Written twice on purpose: V8 compiles a method for the array types that it has seen, and with two it is much slower.

class Integers implements Column<Int32Array> {
  length = 0;
  private values = new Int32Array(FIRST_LENGTH);

  push(value: number): void {
    if (this.length === this.values.length) this.grow();
    this.values[this.length++] = value;
  }

  get(index: number): number {
    return this.values[index]!;
  }

  set(index: number, value: number): void {
    this.values[index] = value;
  }

  toArray(): Int32Array {
    return this.values.subarray(0, this.length);
  }

  private grow(): void {
    const old = this.values;
    this.values = new Int32Array(grownLength(old.length));
    this.values.set(old);
  }
}

class Doubles implements Column<Float64Array> {
  length = 0;
  private values = new Float64Array(FIRST_LENGTH);

  push(value: number): void {
    if (this.length === this.values.length) this.grow();
    this.values[this.length++] = value;
  }

  get(index: number): number {
    return this.values[index]!;
  }

  set(index: number, value: number): void {
    this.values[index] = value;
  }

  toArray(): Float64Array {
    return this.values.subarray(0, this.length);
  }

  private grow(): void {
    const old = this.values;
    this.values = new Float64Array(grownLength(old.length));
    this.values.set(old);
  }
}

export const integers = (): Column<Int32Array> => new Integers();
export const doubles = (): Column<Float64Array> => new Doubles();

/** The members of group `g` are `members[starts[g]]` up to `members[starts[g + 1]]`. */
export interface Groups {
  readonly starts: Int32Array;
  readonly members: Int32Array;
}

function countEach(groups: Int32Array, counts: Int32Array): void {
  for (let index = 0; index < groups.length; index++) if (groups[index]! >= 0) counts[groups[index]!]!++;
}

/** A stable counting sort of the indexes by the group that each is in. Those in a negative group are left out. */
export function groupIndexes(groups: Int32Array, groupCount: number): Groups {
  const starts = new Int32Array(groupCount + 2);
  countEach(groups, starts.subarray(2));
  for (let group = 2; group < starts.length; group++) starts[group]! += starts[group - 1]!;
  const members = new Int32Array(starts[groupCount + 1]!);
  fillGroups(groups, starts.subarray(1), members);
  return { starts, members };
}

function fillGroups(groups: Int32Array, places: Int32Array, members: Int32Array): void {
  for (let index = 0; index < groups.length; index++)
    if (groups[index]! >= 0) members[places[groups[index]!]!++] = index;
}
