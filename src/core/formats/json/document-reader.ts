import type { StoreBuilder } from '../../store/builder';
import type { Place } from '../../store/problems';
import { asDamage } from '../damage';
import { isLoneSpan, isRequestKey, isScopeKey, isScopeListKey, OTLP_KEYS, type OtlpJsonReader } from '../otlp/json';
import { formatOf, RECORD_FORMATS } from '../records';
import { Envelope } from '../records/envelope';
import { RecordWriter } from '../records/writer';
import { OPEN_ARRAY, OPEN_OBJECT, type JsonCursor } from './cursor';
import { asObject, type JsonObject } from './values';
import { Vocabulary } from './vocabulary';

/** `result` and `trace` are what Jaeger's and Tempo's APIs put around OTLP. */
const CONTAINERS = new Set(['result', 'trace', 'traces', ...RECORD_FORMATS.flatMap((format) => format.containers)]);
const LONG_LISTS = new Map(RECORD_FORMATS.flatMap((format) => Object.entries(format.longLists ?? {})));
const WORDS = new Vocabulary([...OTLP_KEYS.filter((key) => key !== 'instrumentationLibrary'), ...CONTAINERS]);
/** No format has its records deeper than this, so the reader's own depth is bounded. */
const MAX_ENVELOPE_DEPTH = 8;

type Shape = 'record' | 'envelope' | 'resource-group' | 'scope-group';

/** Walks from a JSON document down to its records, and hands each to the format that recognises it. */
export class DocumentReader {
  /** After damage, the pieces of the damaged record are met one by one. They are not worth a message each. */
  isRecovering = false;
  otlpRequests = 0;
  private recognised = 0;
  readonly records: RecordWriter;

  constructor(
    private readonly cursor: JsonCursor,
    private readonly otlp: OtlpJsonReader,
    private readonly builder: StoreBuilder,
  ) {
    this.records = new RecordWriter(builder);
  }

  *readDocument(): Generator<void> {
    const outside = new Envelope();
    try {
      yield* this.readObject(outside, undefined, 0, true);
    } finally {
      outside.close();
    }
  }

  /** A record that was not written as JSON. */
  readConverted(record: JsonObject, place: Place): void {
    const outside = new Envelope();
    this.readRecord(record, outside, place, 'envelope');
    outside.close();
  }

  /** An object that is no record and holds none is returned. In a list, it is also reported. */
  private *readObject(
    parent: Envelope,
    key: string | undefined,
    depth: number,
    isListed: boolean,
  ): Generator<void, unknown> {
    const { cursor } = this;
    cursor.release();
    const place = cursor.markPlace;
    const before = this.recognised;
    const shape = this.findShape(key, depth);
    let fields: JsonObject | undefined;
    if (shape === 'record') fields = this.parseRecord();
    else {
      cursor.rewind();
      if (shape === 'envelope') fields = yield* this.readEnvelope(new Envelope(parent, key), depth);
      else {
        this.found('otlp-json');
        yield* shape === 'resource-group' ? this.otlp.readResourceGroup() : this.otlp.readScopeGroup();
      }
    }
    if (fields && isListed && this.recognised === before) this.readRecord(fields, parent, place, shape);
    cursor.release();
    return fields;
  }

  /** Looks through an object's keys. If it is a record, the cursor ends up behind it. */
  private findShape(under: string | undefined, depth: number): Shape {
    const { cursor } = this;
    let hasScope = false;
    for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) {
      if (isScopeListKey(key)) return 'resource-group';
      if (hasScope && (key === 'spans' || key === 'logRecords')) return 'scope-group';
      if (this.leadsToRecords(key, under) && depth < MAX_ENVELOPE_DEPTH) return 'envelope';
      if (this.isAtLongList(key)) return 'envelope';
      hasScope ||= isScopeKey(key);
      cursor.skipValue();
    }
    return 'record';
  }

  private leadsToRecords(key: string, under: string | undefined): boolean {
    const next = this.cursor.peek();
    if (next !== OPEN_ARRAY && next !== OPEN_OBJECT) return false;
    if (isRequestKey(key)) return next === OPEN_ARRAY;
    return CONTAINERS.has(key) || (under !== undefined && CONTAINERS.has(`${under}.${key}`));
  }

  private isAtLongList(key: string): boolean {
    return LONG_LISTS.has(key) && this.cursor.peek() === OPEN_ARRAY;
  }

  private *readLongList(keep: (item: unknown) => unknown): Generator<void, unknown[]> {
    const { cursor } = this;
    const kept: unknown[] = [];
    for (let more = cursor.firstItem(); more; more = cursor.nextItem()) {
      kept.push(keep(this.parseField()));
      if (cursor.isPauseDue()) yield;
    }
    return kept;
  }

  private *readEnvelope(envelope: Envelope, depth: number): Generator<void, JsonObject> {
    const { cursor } = this;
    try {
      for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) {
        if (this.isAtLongList(key)) envelope.fields[key] = yield* this.readLongList(LONG_LISTS.get(key)!);
        else if (!this.leadsToRecords(key, envelope.key)) envelope.fields[key] = this.parseField();
        else if (isRequestKey(key)) {
          this.found(key === 'batches' ? 'tempo' : 'otlp-json');
          this.otlpRequests++;
          this.builder.file.hasOnlyMetrics =
            key === 'resourceMetrics' && (this.builder.file.hasOnlyMetrics || this.otlpRequests === 1);
          yield* this.otlp.readResourceGroups();
        } else if (cursor.peek() === OPEN_ARRAY) yield* this.readList(envelope, key, depth + 1);
        else envelope.fields[key] = yield* this.readObject(envelope, key, depth + 1, false);
      }
    } finally {
      envelope.close();
    }
    return envelope.fields;
  }

  private *readList(envelope: Envelope, key: string, depth: number): Generator<void> {
    const { cursor } = this;
    envelope.listKey = key;
    for (let more = cursor.firstItem(); more; more = cursor.nextItem()) {
      const next = cursor.peek();
      if (next === OPEN_OBJECT) yield* this.readObject(envelope, key, depth, true);
      else if (next === OPEN_ARRAY && depth < MAX_ENVELOPE_DEPTH) yield* this.readList(envelope, key, depth + 1);
      else {
        cursor.release();
        cursor.skipValue();
        this.noteUnrecognised(cursor.markPlace);
      }
      if (cursor.isPauseDue()) yield;
    }
  }

  private parseField(): unknown {
    this.cursor.release();
    this.cursor.skipValue();
    return this.parseMarked();
  }

  private parseRecord(): JsonObject | undefined {
    const record = this.parseMarked();
    return record === undefined ? undefined : asObject(record);
  }

  /** The value between the mark and the position, or nothing if it is damaged within its brackets. */
  private parseMarked(): unknown {
    const { cursor } = this;
    try {
      return cursor.parseFrom(cursor.mark);
    } catch (thrown) {
      this.builder.file.problems.note(asDamage(thrown).kind, cursor.markPlace);
      return undefined;
    }
  }

  private readRecord(record: JsonObject, envelope: Envelope, place: Place, shape: Shape): void {
    const format = formatOf(record);
    if (format) {
      this.found(format.name);
      this.records.begin(record, place);
      format.read(record, this.records, envelope);
    } else if (shape === 'record' && isLoneSpan(record)) {
      this.found('otlp-json');
      this.cursor.rewind();
      this.otlp.readLeaf('spans');
    } else if (Object.keys(record).length > 0) this.noteUnrecognised(place);
  }

  /** A file is named after the format of its first record. */
  private found(format: string): void {
    this.recognised++;
    if (this.builder.file.records === 0) this.builder.file.format = format;
  }

  private noteUnrecognised(place: Place): void {
    if (!this.isRecovering) this.builder.file.problems.note('unrecognised', place);
  }
}
