/**
 * Most of a record is the punctuation and keys between its values, and a file spells those alike in record after record.
 * So each way from one value to the next is parsed once, and afterwards known by its bytes.
 */
import { cached } from '../../lists';
import { StringPool } from '../../store/string-pool';
import type { JsonCursor } from './cursor';
import { Passage } from './passage';
import type { Vocabulary } from './vocabulary';

/** Reads from the cursor to the end of a member or an item. */
export type Read = () => void;

/** An object or a list that records have. */
export class Level {
  parent: Level | undefined = undefined;
  /** The ways that lead on from a value in it, by their passage's number. */
  readonly ways = new Map<number, Way>();

  /**
   * `choose` is called with the cursor at a member's value or at an item. A `Read` that it gives is used again after the
   * same bytes, whatever follows them. So it may pass bytes itself, and of an item it must: `[` may also start an empty list.
   */
  constructor(
    readonly isList: boolean,
    readonly choose: (key: string) => Level | Read,
    readonly end?: Read,
  ) {}
}

interface Way {
  passage: Passage | undefined;
  readonly read: Read;
  /** Where the cursor is after `read`. Nowhere, at the end of the record. */
  readonly level: Level | undefined;
  /** Those that have come next. */
  readonly next: Way[];
}

const MOST_PASSAGES = 4096;
const LONGEST_PASSAGE_BYTES = 512;
const MOST_NEXT = 8;
const NOTHING: Read = () => undefined;

/** Walks records of one kind from value to value. */
export class RecordWalker {
  private readonly passages = new StringPool();
  private readonly start: Way;
  private readonly firstWays = new Map<number, Way>();

  constructor(
    private readonly cursor: JsonCursor,
    private readonly words: Vocabulary,
    record: Level,
  ) {
    this.start = { passage: undefined, read: NOTHING, level: record, next: [] };
  }

  readRecord(): void {
    let way = this.start;
    do {
      way = this.follow(way) ?? this.learn(way);
      way.read();
    } while (way.level);
  }

  private follow({ next }: Way): Way | undefined {
    for (let at = 0; at < next.length; at++) if (this.cursor.passes(next[at]!.passage!)) return next[at];
    return undefined;
  }

  private learn(from: Way): Way {
    const { cursor, passages } = this;
    const start = cursor.position;
    const parsed = this.parse(from.level!, from === this.start);
    if (passages.size >= MOST_PASSAGES || cursor.position - start > LONGEST_PASSAGE_BYTES) return parsed;
    const number = passages.internBytes(cursor, start, cursor.position);
    const way = cached(from === this.start ? this.firstWays : from.level!.ways, number, () => parsed);
    way.passage ??= new Passage(cursor.view, start, cursor.position);
    if (!from.next.includes(way) && from.next.push(way) > MOST_NEXT) from.next.shift();
    return way;
  }

  private parse(level: Level, isEntering: boolean): Way {
    for (;;) {
      const key = this.keyIn(level, isEntering);
      const found = key === undefined ? undefined : level.choose(key);
      isEntering = found instanceof Level;
      if (found instanceof Level) {
        found.parent = level;
        level = found;
      } else if (found) return { passage: undefined, read: found, level, next: [] };
      else if (level.end || !level.parent)
        return { passage: undefined, read: level.end ?? NOTHING, level: level.parent, next: [] };
      else level = level.parent;
    }
  }

  /** An item's key is empty. */
  private keyIn({ isList }: Level, isEntering: boolean): string | undefined {
    const { cursor, words } = this;
    if (isList) return (isEntering ? cursor.firstItem() : cursor.nextItem()) ? '' : undefined;
    return isEntering ? cursor.firstKey(words) : cursor.nextKey(words);
  }
}
