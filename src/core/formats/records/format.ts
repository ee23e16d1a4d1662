import type { JsonObject } from '../json/values';
import type { Envelope } from './envelope';
import type { RecordWriter } from './writer';

/** A format of JSON objects or table rows, whose records are cut out and parsed one at a time. */
export interface RecordFormat {
  /** As `InputFile.format` gives it. */
  readonly name: string;
  /** The keys that lead from a document to its records. `a.b` is the key `b`, but only in an object under `a`. */
  readonly containers: readonly string[];
  /** Lists that may be most of a huge record. They are parsed an item at a time, and only what these return is kept. */
  readonly longLists?: Readonly<Record<string, (item: unknown) => unknown>>;
  recognises(record: JsonObject): boolean;
  /** A record at the top of its file gets an empty envelope. */
  read(record: JsonObject, out: RecordWriter, envelope: Envelope): void;
}
