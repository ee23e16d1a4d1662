import { doubles, integers } from './column';
import { StringPool } from './string-pool';
import type { Digest, Digests, LongValue } from './types';
import type { ByteSource } from './utf8';

/** Attribute names. There are few, so each is also kept as a string, with its digest. */
export class Keys {
  readonly names: string[] = [];
  readonly digests: (Digest | undefined)[] = [];
  private readonly pool = new StringPool();
  private readonly ids = new Map<string, number>();

  constructor(private readonly findDigest?: Digests) {}

  find(name: string): number | undefined {
    return this.ids.get(name);
  }

  intern(name: string): number {
    return this.ids.get(name) ?? this.register(this.pool.intern(name));
  }

  internBytes(source: ByteSource, start: number, end: number): number {
    return this.register(this.pool.internBytes(source, start, end));
  }

  private register(id: number): number {
    if (id < this.names.length) return id;
    const name = this.pool.text(id);
    this.names.push(name);
    this.ids.set(name, id);
    this.digests.push(this.findDigest?.(name));
    return id;
  }
}

/** A value that stayed on disk, with its number among all such values in the order of reading. */
export class StoredLongValue implements LongValue {
  readonly long = true;
  readonly #index: number;

  constructor(
    readonly bytes: number,
    index: number,
  ) {
    this.#index = index;
  }

  get index(): number {
    return this.#index;
  }
}

/** Asks for the text of one long value, when a file is read again for its sake. */
export interface LongValueWatch {
  readonly index: number;
  found(text: string): void;
}

/** What attributes of spans, events and resources refer to. */
export class Values {
  readonly keys: Keys;
  readonly strings = new StringPool();
  /** Each array of numbers: its length, then its items. */
  readonly numberLists = doubles();
  readonly longBytes = integers();
  /** Where each long value's JSON string starts in its text, or -1 where only a new scan can find it. */
  readonly longOffsets = doubles();

  constructor(
    digests?: Digests,
    readonly watch?: LongValueWatch,
  ) {
    this.keys = new Keys(digests);
    // So that 0 stands for an absent name.
    this.strings.intern('');
  }
}
