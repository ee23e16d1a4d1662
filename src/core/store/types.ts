/** What the formats put into the span store, as everything downstream reads it. */
import type { Text } from '../text/message';
import type { Excerpt } from '../model/excerpt';
import type { LoadRun } from '../model/load-run';
import type { ByteSource } from './utf8';

export type Scalar = string | number | boolean;

/** A value too long to keep in memory, such as a prompt or a body. The backend reads it again when it is asked for. */
export interface LongValue {
  readonly long: true;
  readonly bytes: number;
}

/** Nested maps are flattened into dotted keys; an array of anything but scalars is kept as its JSON text. */
export type AttributeValue = Scalar | readonly Scalar[] | LongValue;

export interface Attributes {
  get(key: string): AttributeValue | undefined;
  /** In the order written. Digested facts are found by `get` but not listed, since the file does not hold them. */
  entries(): Iterable<readonly [key: string, value: AttributeValue]>;
}

export type SpanKind = 'unspecified' | 'internal' | 'server' | 'client' | 'producer' | 'consumer';

/** What the file called the record. The last three are stored as spans too, each alone in a trace with no id. */
export type RecordType = 'span' | 'har-entry' | 'beacon' | 'load-test';

/** One object for each distinct resource, so it can key a cache. */
export interface Resource extends Attributes {
  readonly service: string | null;
}

/** One object for each distinct instrumentation scope. Empty strings where the format has none. */
export interface InstrumentationScope {
  readonly name: string;
  readonly version: string;
}

export interface SpanEvent extends Attributes {
  readonly name: string;
  /** On the same axis as its span's `startMs`. */
  readonly timeMs: number;
  /** An OTLP log record that names this span. Its text is the attribute `log.body`, its level `log.severity`. */
  readonly isLog: boolean;
}

/** Names a span that another one is related to without being its child, such as the producer of a consumed message. */
export interface SpanLink {
  /** Both are in the form of `Span.id`. The span need not be in the files. */
  readonly traceId: string;
  readonly spanId: string;
}

/** What like spans have in common: all but their times and their values. It is one object for them all, so it can key a cache. */
export interface SpanShape {
  readonly name: string;
  readonly kind: SpanKind;
  readonly type: RecordType;
  readonly resource: Resource;
  readonly scope: InstrumentationScope;
  readonly keys: readonly string[];
  readonly eventNames: readonly string[];
  /** For `perShape` alone. */
  readonly memory: unknown[];
  /** Whether it has any of these keys. */
  has(...keys: string[]): boolean;
}

/** A short-lived view of one row of the store. */
export interface Span extends Attributes {
  readonly row: number;
  readonly trace: number;
  /** Index into `Input.files`. */
  readonly file: number;
  readonly type: RecordType;
  /** Lower-case hex where the id is one, else as written. */
  readonly id: string;
  /** The parent that the file names, present or not. */
  readonly parentId: string | null;
  /** The parent's row, or -1 for a root or an orphan. Not checked for cycles. */
  readonly parentRow: number;
  /** False where the format says that the parent did not wait for it (Jaeger's `FOLLOWS_FROM`). */
  readonly awaited: boolean;
  readonly name: string;
  readonly kind: SpanKind;
  readonly failed: boolean;
  /** From the earliest start in its trace. Never above `endMs`. */
  readonly startMs: number;
  readonly endMs: number;
  /** False where the end is missing or precedes the start. `endMs` then equals `startMs`, and the length is unknown. */
  readonly hasEnd: boolean;
  readonly resource: Resource;
  readonly scope: InstrumentationScope;
  readonly shape: SpanShape;
  /** Null where the file gives no count. Protobuf, and most writers of JSON, leave out a count of 0. */
  readonly droppedEvents: number | null;
  /** The W3C `tracestate`, such as `ot=th:8`. */
  readonly traceState: string | null;
  /** In the order written. */
  readonly links: readonly SpanLink[];
  /** In time order. */
  events(): readonly SpanEvent[];
  /** When the first event of this name came, from the span's start. */
  eventMs(name: string): number | undefined;
}

export interface SpanStore {
  /** Rows of every record type. A span exported twice has one. */
  readonly rowCount: number;
  readonly traceCount: number;
  /** Traces that have since gained spans, and so stand again under a later number. Skip these. */
  readonly replacedTraces: ReadonlySet<number>;
  traceId(trace: number): string | null;
  /** Without decoding it. */
  hasTraceId(trace: number): boolean;
  /** The wall-clock time of `startMs` 0 in this trace, or null where the records carry no time (beacons). */
  traceEpochMs(trace: number): number | null;
  /** Consecutive, in the order of their starts. */
  rowsOf(trace: number): readonly number[];
  span(row: number): Span;
  /** The rows that may have taken over work: consumers, the children of producers, and spans with links. */
  handOffRows(): number[];
}

/**
 * Long values are gone after reading, so producers say beforehand which ones they need a few facts from. A digest gets
 * the whole text of a span's or event's string attribute, of any length. Its facts are kept beside that attribute.
 */
export interface Digest {
  (text: string): Record<string, Scalar | readonly Scalar[] | undefined> | undefined;
  /** The same from the text's bytes, which spares decoding them. */
  ofUtf8?(source: ByteSource, start: number, end: number): ReturnType<Digest>;
}
export type Digests = (key: string) => Digest | undefined;

/** What tells one series of a metric from another. Names and labels are as written, so not yet safe to show. */
export interface SeriesHead {
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  /** A `counter` only rises, until its process restarts. A `delta` is the rise since the point before. */
  readonly kind: 'gauge' | 'counter' | 'delta';
  /** The name is a legend, a query or a file's name, and so may be private. */
  readonly isFreeText?: boolean;
}

export interface StoredSeries extends SeriesHead {
  /** Of the first file that holds it. */
  readonly path: string;
  /** Counts the earlier files that hold another series with the same head, as pages saved from two engines do. */
  readonly twin: number;
  /** Ascending. */
  readonly epochMs: Float64Array;
  /** NaN where the file says that there was none. Durations are in seconds, where the file names their unit. */
  readonly values: Float64Array;
}

/** Something skipped, repaired or cut off. The message gives the place in the file, and never quotes its content. */
export interface Problem {
  readonly path: string;
  readonly message: Text;
}

export interface InputFile {
  readonly path: string;
  /** Such as `otlp-json`, `otlp-jsonl`, `otlp-protobuf`, `tempo`, `jaeger` or `har`. */
  readonly format: string;
  readonly bytes: number;
  readonly spans: number;
  readonly harEntries: number;
  readonly beacons: number;
  readonly loadRequests: number;
  readonly logs: number;
  readonly metrics: number;
}

/** Everything read from a set of files. */
export interface Input {
  readonly store: SpanStore;
  /** Where the files have only grown since an earlier input: how many traces that had. They keep their numbers and rows. */
  readonly keptTraceCount?: number;
  readonly series: readonly StoredSeries[];
  readonly files: readonly InputFile[];
  readonly loadRuns: readonly LoadRun[];
  readonly problems: readonly Problem[];
  /** The paths of those that could not be read, or not to their end, so that traces may be missing. */
  readonly unreadFiles: readonly string[];
  /** Some file holds only a sample of its store's traces, so the set is not all the traffic. */
  readonly hasPulledSample?: boolean;
  /** Which traces were asked for. Every result must say so. */
  readonly excerpt: Excerpt;
  /** As read: a repeated span once, and no trace made up for a HAR entry or a beacon. */
  readonly counts: { readonly traces: number; readonly spans: number; readonly harEntries: number };
}
