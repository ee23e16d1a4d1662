import type { StoreBuilder } from '../../store/builder';
import { isNormalTraceId, type SpanId } from '../../store/ids';
import { Instant } from '../../store/instant';
import { SPAN_KINDS } from '../../store/tables';
import type { SpanLink } from '../../store/types';
import { Damage } from '../damage';
import { OPEN_ARRAY, QUOTE, type JsonCursor } from '../json/cursor';
import { asNumber, asObject } from '../json/values';
import { Vocabulary } from '../json/vocabulary';
import { isoToNanos, NS, toNanos } from '../time';
import { AttributeReader, fromAnyValue } from './json-attributes';
import { clearIfZero, commitLog, commitSpan, setStatus, toSpanKind, toSpanLink, type LogFields } from './model';

export const REQUEST_KEYS = ['resourceSpans', 'batches', 'resourceLogs', 'resourceMetrics'];

const WORDS = new Vocabulary([
  ...'traceId spanId parentSpanId name kind startTimeUnixNano endTimeUnixNano attributes events status'.split(' '),
  ...'droppedEventsCount droppedAttributesCount droppedLinksCount links flags traceState code message'.split(' '),
  ...'timeUnixNano observedTimeUnixNano severityText severityNumber body eventName version'.split(' '),
  ...REQUEST_KEYS,
]);

interface Status {
  code: string;
  message: string;
}

/** Reads the leaves of OTLP JSON from bytes into the store: a span, a log record, a resource or a scope. */
export class RecordReader {
  private readonly attributes: AttributeReader;
  private readonly eventTime = new Instant();
  /** The spans of one trace mostly follow one another. */
  private lastTrace = -1;

  constructor(
    private readonly cursor: JsonCursor,
    private readonly builder: StoreBuilder,
  ) {
    this.attributes = new AttributeReader(cursor, builder.values);
  }

  readSpan(resource: number, scope: number): void {
    const { cursor, builder } = this;
    const draft = builder.begin();
    draft.resource = resource;
    draft.scope = scope;
    let status: Status | undefined;
    for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) {
      if (key === 'traceId') draft.trace = this.readTraceId();
      else if (key === 'spanId') this.readSpanId(draft.id);
      else if (key === 'parentSpanId') this.readSpanId(draft.parent);
      else if (key === 'name') draft.name = this.readName();
      else if (key === 'kind') draft.kind = this.readKind();
      else if (key === 'startTimeUnixNano') this.readTime(draft.start);
      else if (key === 'endTimeUnixNano') this.readTime(draft.end);
      else if (key === 'attributes') this.attributes.readList(builder.tables.spanAttributes);
      else if (key === 'events') for (let more = cursor.firstItem(); more; more = cursor.nextItem()) this.readEvent();
      else if (key === 'droppedEventsCount') draft.droppedEvents = this.readCount();
      else if (key === 'traceState' && cursor.peek() === QUOTE) draft.traceState = this.readName();
      else if (key === 'links' && cursor.peek() === OPEN_ARRAY) draft.links = this.readLinks();
      else if (key === 'status') status = this.readStatus();
      else this.skipMember(key);
    }
    if (status) setStatus(builder, draft, status.code, status.message);
    commitSpan(builder, draft, cursor.markPlace);
  }

  readLog(): void {
    const { cursor, builder } = this;
    const draft = builder.begin();
    const fields: LogFields = {};
    for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) {
      if (key === 'traceId') draft.trace = this.readTraceId();
      else if (key === 'spanId') this.readSpanId(draft.id);
      else if (key === 'eventName') draft.name = this.readName();
      else if (key === 'timeUnixNano') this.readTime(draft.start);
      else if (key === 'observedTimeUnixNano') this.readTime(draft.end);
      else if (key === 'attributes') this.attributes.readList(builder.tables.eventAttributes);
      else if (key === 'body') fields.body = fromAnyValue(cursor.parseValue());
      else if (key === 'severityText') fields.severityText = this.readText();
      else if (key === 'severityNumber') fields.severityNumber = this.readCount();
      else this.skipMember(key);
    }
    commitLog(builder, draft, fields, cursor.markPlace);
  }

  readResource(): number {
    const { cursor, builder } = this;
    for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) {
      if (key === 'attributes') this.attributes.readList(builder.tables.resourceAttributes);
      else this.skipMember(key);
    }
    return builder.commitResource();
  }

  readScope(): number {
    const { cursor, builder } = this;
    let [name, version] = [0, 0];
    for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) {
      if (key === 'name') name = this.readName();
      else if (key === 'version') version = this.readName();
      else this.skipMember(key);
    }
    return builder.scope(builder.values.strings.text(name), builder.values.strings.text(version));
  }

  /** A request inside a record is the next line, after one that was cut short. */
  skipMember(key: string): void {
    if (REQUEST_KEYS.includes(key)) throw new Damage();
    this.cursor.skipValue();
  }

  private readEvent(): void {
    const { cursor, builder, eventTime } = this;
    let name = 0;
    eventTime.clear();
    for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) {
      if (key === 'timeUnixNano') this.readTime(eventTime);
      else if (key === 'name') name = this.readName();
      else if (key === 'attributes') this.attributes.readList(builder.tables.eventAttributes);
      else this.skipMember(key);
    }
    clearIfZero(eventTime);
    builder.addEvent(name, eventTime);
  }

  private readLinks(): SpanLink[] {
    const { cursor } = this;
    const links: SpanLink[] = [];
    for (let more = cursor.firstItem(); more; more = cursor.nextItem())
      links.push(toSpanLink(asObject(cursor.parseValue())));
    return links;
  }

  /** Nothing for an empty status, which most spans have. */
  private readStatus(): Status | undefined {
    const { cursor, builder } = this;
    let status: Status | undefined;
    for (let key = cursor.firstKey(WORDS); key !== undefined; key = cursor.nextKey(WORDS)) {
      status ??= { code: '', message: '' };
      if (key === 'code') status.code = builder.values.strings.text(this.readName());
      else if (key === 'message') status.message = this.readText();
      else this.skipMember(key);
    }
    return status;
  }

  /** Passes a string or a number. Null counts as an empty string. */
  private scan(): void {
    const { cursor } = this;
    if (cursor.scanScalar() || !Number.isNaN(cursor.digits(cursor.tokenStart, cursor.tokenStart + 1))) return;
    if (cursor.parseFrom(cursor.tokenStart) === null) cursor.tokenEnd = cursor.tokenStart;
  }

  private readText(): string {
    this.scan();
    return this.cursor.tokenText();
  }

  private readName(): number {
    this.scan();
    return this.internToken();
  }

  private internToken(): number {
    const { cursor } = this;
    const { strings } = this.builder.values;
    if (cursor.escapeBytes > 0) return strings.intern(cursor.tokenText());
    return strings.internBytes(cursor, cursor.tokenStart, cursor.tokenEnd);
  }

  private readCount(): number | undefined {
    const { cursor } = this;
    this.scan();
    const count = cursor.digits(cursor.tokenStart, cursor.tokenEnd);
    return Number.isNaN(count) ? asNumber(cursor.tokenText()) : count;
  }

  private readKind(): number {
    const { cursor } = this;
    this.scan();
    const kind = cursor.digits(cursor.tokenStart, cursor.tokenEnd);
    if (kind < SPAN_KINDS.length) return kind;
    return SPAN_KINDS.indexOf(toSpanKind(this.builder.values.strings.text(this.internToken())));
  }

  private readTraceId(): number {
    const { cursor, builder } = this;
    const { traceIds } = builder.tables;
    const at = cursor.quotedAt(32);
    if (at >= 0 && this.lastTrace >= 0 && traceIds.equals(this.lastTrace, cursor.view, at, at + 32)) {
      cursor.position = at + 33;
      return this.lastTrace;
    }
    this.scan();
    const { tokenStart, tokenEnd } = cursor;
    if (!isNormalTraceId(cursor.bytes, tokenStart, tokenEnd)) return builder.trace(cursor.tokenText());
    return (this.lastTrace = traceIds.internBytes(cursor, tokenStart, tokenEnd));
  }

  private readSpanId(into: SpanId): void {
    const { cursor } = this;
    const at = cursor.quotedAt(16);
    if (at >= 0 && into.setHex(cursor.bytes, at, at + 16)) cursor.position = at + 17;
    else into.setText(this.readText());
  }

  private readTime(into: Instant): void {
    const { cursor } = this;
    const at = cursor.quotedAt(19);
    if (at >= 0) into.set(cursor.digits(at, at + 10), cursor.digits(at + 10, at + 19));
    if (at >= 0 && !Number.isNaN(into.seconds + into.nanos)) cursor.position = at + 20;
    else this.readOtherTime(into);
  }

  /** Any but the usual string of 19 digits. */
  private readOtherTime(into: Instant): void {
    const { cursor } = this;
    this.scan();
    const split = Math.max(cursor.tokenStart, cursor.tokenEnd - 9);
    into.set(cursor.digits(cursor.tokenStart, split), cursor.digits(split, cursor.tokenEnd));
    if (!Number.isNaN(into.seconds + into.nanos)) return;
    const text = cursor.tokenText();
    into.setNanos(toNanos(text, NS.nanos) ?? isoToNanos(text));
    if (!into.isKnown && text !== '') throw new Damage();
  }
}
