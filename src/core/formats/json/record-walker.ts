/**
 * Most of a record is the punctuation and keys between its values, and a file spells those alike in record after record.
 * So the walker is a state machine that learns: it parses the bytes from one value to the next once, and keeps them as a
 * `Transition`. Afterwards it only compares bytes, and parses again where none of the known ones match. A format
 * describes its records as nested `Container`s. docs/performance.md has the gain.
 */
import { cached } from '../../lists';
import { StringPool } from '../../store/string-pool';
import type { JsonCursor } from './cursor';
import { BytePattern } from './byte-pattern';
import type { Vocabulary } from './vocabulary';

/** Reads from the cursor to the end of a member or an item. */
export type Read = () => void;

/** An object or a list that records have. */
export class Container {
  parent: Container | undefined = undefined;
  /** Transitions out of this container, keyed by the id of the byte pattern between two values. */
  readonly transitions = new Map<number, Transition>();

  /**
   * `choose` is called with the cursor at a member's value or at an item. A `Read` that it gives is used again after the
   * same bytes, whatever follows them. So it may pass bytes itself, and of an item it must: `[` may also start an empty list.
   */
  constructor(
    readonly isList: boolean,
    readonly choose: (key: string) => Container | Read,
    readonly end?: Read,
  ) {}
}

interface Transition {
  pattern: BytePattern | undefined;
  readonly read: Read;
  /** Where the cursor is after `read`. Nowhere, at the end of the record. */
  readonly container: Container | undefined;
  /** The transitions that have followed this one, which are tried first. */
  readonly next: Transition[];
}

/** These bound the memory for a file whose keys never repeat. Past them, it is simply parsed. */
const MAX_PATTERNS = 4096;
const MAX_PATTERN_BYTES = 512;
/** Trying more patterns than this in a row costs about as much as parsing. */
const MAX_SUCCESSORS = 8;
const NOTHING: Read = () => undefined;

/** Walks records of one kind from value to value. */
export class RecordWalker {
  private readonly patterns = new StringPool();
  private readonly start: Transition;
  private readonly firstTransitions = new Map<number, Transition>();

  constructor(
    private readonly cursor: JsonCursor,
    private readonly words: Vocabulary,
    record: Container,
  ) {
    this.start = { pattern: undefined, read: NOTHING, container: record, next: [] };
  }

  readRecord(): void {
    let transition = this.start;
    do {
      transition = this.follow(transition) ?? this.learn(transition);
      transition.read();
    } while (transition.container);
  }

  private follow({ next }: Transition): Transition | undefined {
    for (let at = 0; at < next.length; at++) if (this.cursor.passes(next[at]!.pattern!)) return next[at];
    return undefined;
  }

  private learn(from: Transition): Transition {
    const { cursor, patterns } = this;
    const start = cursor.position;
    const parsed = this.parse(from.container!, from === this.start);
    if (patterns.size >= MAX_PATTERNS || cursor.position - start > MAX_PATTERN_BYTES) return parsed;
    const number = patterns.internBytes(cursor, start, cursor.position);
    const transition = cached(
      from === this.start ? this.firstTransitions : from.container!.transitions,
      number,
      () => parsed,
    );
    transition.pattern ??= new BytePattern(cursor.view, start, cursor.position);
    if (!from.next.includes(transition) && from.next.push(transition) > MAX_SUCCESSORS) from.next.shift();
    return transition;
  }

  private parse(container: Container, isEntering: boolean): Transition {
    for (;;) {
      const key = this.keyIn(container, isEntering);
      const found = key === undefined ? undefined : container.choose(key);
      isEntering = found instanceof Container;
      if (found instanceof Container) {
        found.parent = container;
        container = found;
      } else if (found) return { pattern: undefined, read: found, container, next: [] };
      else if (container.end || !container.parent)
        return { pattern: undefined, read: container.end ?? NOTHING, container: container.parent, next: [] };
      else container = container.parent;
    }
  }

  /** An item's key is empty. */
  private keyIn({ isList }: Container, isEntering: boolean): string | undefined {
    const { cursor, words } = this;
    if (isList) return (isEntering ? cursor.firstItem() : cursor.nextItem()) ? '' : undefined;
    return isEntering ? cursor.firstKey(words) : cursor.nextKey(words);
  }
}
