import { AttributeTable } from './attribute-table';
import { doubles, integers } from './column';
import { NANOS_PER_SECOND } from './instant';
import type { Place } from './problems';
import { StringPool } from './string-pool';
import type { InstrumentationScope, RecordType, Resource, SpanKind } from './types';
import type { Values } from './values';

/** In the order of OTLP's numbers. */
export const SPAN_KINDS: readonly SpanKind[] = ['unspecified', 'internal', 'server', 'client', 'producer', 'consumer'];
export const RECORD_TYPES: readonly RecordType[] = ['span', 'har-entry', 'beacon', 'load-test'];

/** The bits of a record's `flags`. */
export const FLAG = {
  kindMask: 7,
  typeShift: 3,
  typeMask: 3,
  failed: 1 << 5,
  notAwaited: 1 << 6,
  /** Other records with this id may be further parts of the span, as in Zipkin. */
  inParts: 1 << 7,
  /** The format is known to repeat this record, so the repeat is no problem. */
  expectedCopy: 1 << 8,
  /** The remaining bits hold the count of dropped events plus one, or 0 where none was recorded. */
  droppedEventsShift: 9,
} as const;

/** Spans in the order of reading, repeats included. An index into these columns is called a record. */
export class RecordTable {
  /** Into `Tables.traceIds`, or -1 for a record that is alone in its trace. */
  readonly trace = integers();
  readonly idHigh = integers();
  readonly idLow = integers();
  readonly parentHigh = integers();
  readonly parentLow = integers();
  readonly name = integers();
  readonly traceState = integers();
  readonly flags = integers();
  /** NaN where there is no start. */
  readonly startSeconds = doubles();
  readonly startNanos = integers();
  /** NaN where there is no end. */
  readonly durationNs = doubles();
  readonly resource = integers();
  readonly scope = integers();
  readonly attributesStart = integers();
  readonly attributesEnd = integers();
  readonly file = integers();
  readonly line = integers();
  readonly offset = doubles();

  get length(): number {
    return this.trace.length;
  }

  kind(record: number): SpanKind {
    return SPAN_KINDS[this.flags.get(record) & FLAG.kindMask]!;
  }

  type(record: number): RecordType {
    return RECORD_TYPES[(this.flags.get(record) >> FLAG.typeShift) & FLAG.typeMask]!;
  }

  has(record: number, flag: number): boolean {
    return (this.flags.get(record) & flag) !== 0;
  }

  hasStart(record: number): boolean {
    return !Number.isNaN(this.startSeconds.get(record));
  }

  hasEnd(record: number): boolean {
    return this.durationNs.get(record) >= 0;
  }

  place(record: number): Place {
    return { line: this.line.get(record), offset: this.offset.get(record) };
  }

  /** From a record's start to a moment. NaN where either is unknown. */
  nanosUntil(record: number, seconds: number, nanos: number): number {
    return (seconds - this.startSeconds.get(record)) * NANOS_PER_SECOND + (nanos - this.startNanos.get(record));
  }

  /** From one record's start to another's. */
  nanosBetween(from: number, to: number): number {
    return this.nanosUntil(from, this.startSeconds.get(to), this.startNanos.get(to));
  }
}

export class EventTable {
  /** The record that it belongs to, or -1. */
  readonly owner = integers();
  readonly name = integers();
  readonly seconds = doubles();
  readonly nanos = integers();
  /** Its attributes start where those of the event before it end. */
  readonly attributesEnd = integers();
  readonly isLog = integers();

  get length(): number {
    return this.owner.length;
  }

  attributesStart(event: number): number {
    return event === 0 ? 0 : this.attributesEnd.get(event - 1);
  }

  truncate(length: number): void {
    this.owner.length = this.name.length = this.seconds.length = length;
    this.nanos.length = this.attributesEnd.length = this.isLog.length = length;
  }
}

export class LinkTable {
  /** The record that has the link. */
  readonly owner = integers();
  /** Both are numbers in the string pool. */
  readonly traceId = integers();
  readonly spanId = integers();
}

/** Log records wait here until every file is read, since their span may be in any of them. */
export class LogTable {
  readonly event = integers();
  readonly trace = integers();
  readonly idHigh = integers();
  readonly idLow = integers();
  readonly file = integers();
  readonly line = integers();
  readonly offset = doubles();
}

/** Everything that the builder writes and the store reads. */
export class Tables {
  readonly records = new RecordTable();
  readonly events = new EventTable();
  readonly links = new LinkTable();
  readonly logs = new LogTable();
  readonly traceIds = new StringPool();
  readonly spanAttributes: AttributeTable;
  readonly eventAttributes: AttributeTable;
  readonly resourceAttributes: AttributeTable;
  readonly resources: Resource[] = [];
  readonly scopes: InstrumentationScope[] = [];

  constructor(readonly values: Values) {
    this.spanAttributes = new AttributeTable(values);
    this.eventAttributes = new AttributeTable(values);
    this.resourceAttributes = new AttributeTable(values, true);
  }

  /** Gives a record more attributes. Its own are copied behind them, and so win where a key is in both. */
  amend(record: number, write: (attributes: AttributeTable) => void): void {
    const { attributesStart, attributesEnd } = this.records;
    const start = this.spanAttributes.length;
    write(this.spanAttributes);
    if (this.spanAttributes.length === start) return;
    this.spanAttributes.copy(attributesStart.get(record), attributesEnd.get(record));
    attributesStart.set(record, start);
    attributesEnd.set(record, this.spanAttributes.length);
  }
}
