import type { JsonObject } from '../json/values';
import type { RecordWriter } from './writer';

/** An object around records, such as a Jaeger trace or a HAR's `log`. It is never held whole. */
export class Envelope {
  /** Its members, without the lists of records. Complete only when it closes, since keys come in any order. */
  readonly fields = Object.create(null) as Record<string, unknown>;
  private readonly states = new Map<unknown, unknown>();
  private readonly closers: (() => void)[] = [];

  /** `key` is the one under which it stands in its parent. */
  constructor(
    readonly parent?: Envelope,
    readonly key?: string,
  ) {}

  /** Remembers something for `settle`, which gets all of it when the envelope ends or is cut off. */
  defer<Item>(
    settle: (items: Item[], envelope: Envelope, out: RecordWriter) => void,
    item: Item,
    out: RecordWriter,
  ): void {
    let items = this.states.get(settle) as Item[] | undefined;
    if (!items) {
      const created: Item[] = (items = []);
      this.states.set(settle, created);
      this.closers.push(() => settle(created, this, out));
    }
    items.push(item);
  }

  close(): void {
    for (const closer of this.closers) closer();
  }
}

/** A JSON format whose records are cut out and parsed one at a time. */
export interface RecordFormat {
  /** As `InputFile.format` gives it. */
  readonly name: string;
  /** The keys that lead from a document to its records. */
  readonly containers: readonly string[];
  recognises(record: JsonObject): boolean;
  /** A record at the top of its file gets an empty envelope. */
  read(record: JsonObject, out: RecordWriter, envelope: Envelope): void;
}
