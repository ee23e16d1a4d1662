import type { AttributeTable } from '../../store/attribute-table';
import type { Draft, StoreBuilder } from '../../store/builder';
import { isNormalTraceId, type SpanId } from '../../store/ids';
import { Instant } from '../../store/instant';
import { SPAN_KINDS } from '../../store/tables';
import { Damage } from '../damage';
import { OPEN_ARRAY, QUOTE, type JsonCursor } from '../json/cursor';
import { Container, RecordWalker, type Read } from '../json/record-walker';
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

/** Reads the leaves of OTLP JSON from bytes into the store: a span, a log record, a resource or a scope. */
export class RecordReader {
  private readonly attributes: AttributeReader;
  private readonly draft: Draft;
  private readonly spans: RecordWalker;
  private readonly logs: RecordWalker;
  private readonly resources: RecordWalker;
  // What the draft has no room for.
  private readonly eventTime = new Instant();
  private eventName = 0;
  private statusCode = 0;
  private statusMessage = '';
  private logFields: LogFields = {};
  /** The spans of one trace mostly follow one another. */
  private lastTrace = -1;

  constructor(
    private readonly cursor: JsonCursor,
    private readonly builder: StoreBuilder,
  ) {
    this.attributes = new AttributeReader(cursor, builder.values);
    this.draft = builder.begin();
    this.spans = new RecordWalker(cursor, WORDS, this.spanContainer());
    this.logs = new RecordWalker(cursor, WORDS, this.logContainer());
    this.resources = new RecordWalker(cursor, WORDS, this.container({}, builder.tables.resourceAttributes));
  }

  readSpan(resource: number, scope: number): void {
    const { builder, draft } = this;
    draft.resource = resource;
    draft.scope = scope;
    this.eventTime.clear();
    this.eventName = this.statusCode = 0;
    this.statusMessage = '';
    this.spans.readRecord();
    if (this.statusCode !== 0 || this.statusMessage !== '')
      setStatus(builder, draft, builder.values.strings.text(this.statusCode), this.statusMessage);
    commitSpan(builder, draft, this.cursor.markPlace);
  }

  readLog(): void {
    this.logFields = {};
    this.logs.readRecord();
    commitLog(this.builder, this.draft, this.logFields, this.cursor.markPlace);
  }

  readResource(): number {
    this.resources.readRecord();
    return this.builder.commitResource();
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

  private spanContainer(): Container {
    const { draft } = this;
    const { spanAttributes, eventAttributes } = this.builder.tables;
    const event = this.container(
      {
        name: () => (this.eventName = this.readName()),
        timeUnixNano: () => this.readTime(this.eventTime),
      },
      eventAttributes,
      () => this.endEvent(),
    );
    return this.container(
      {
        traceId: () => (draft.trace = this.readTraceId()),
        spanId: () => this.readSpanId(draft.id),
        parentSpanId: () => this.readSpanId(draft.parent),
        name: () => (draft.name = this.readName()),
        kind: () => (draft.kind = this.readKind()),
        startTimeUnixNano: () => this.readTime(draft.start),
        endTimeUnixNano: () => this.readTime(draft.end),
        droppedEventsCount: () => (draft.droppedEvents = this.readCount()),
        traceState: () =>
          this.cursor.peek() === QUOTE ? (draft.traceState = this.readName()) : this.cursor.skipValue(),
        links: () => this.readLinks(),
        events: new Container(true, () => event),
        status: this.container({
          code: () => (this.statusCode = this.readName()),
          message: () => (this.statusMessage = this.readText()),
        }),
      },
      spanAttributes,
    );
  }

  private logContainer(): Container {
    const { draft } = this;
    return this.container(
      {
        traceId: () => (draft.trace = this.readTraceId()),
        spanId: () => this.readSpanId(draft.id),
        eventName: () => (draft.name = this.readName()),
        timeUnixNano: () => this.readTime(draft.start),
        observedTimeUnixNano: () => this.readTime(draft.end),
        body: () => (this.logFields.body = fromAnyValue(this.cursor.parseValue())),
        severityText: () => (this.logFields.severityText = this.readText()),
        severityNumber: () => (this.logFields.severityNumber = this.readCount()),
      },
      this.builder.tables.eventAttributes,
    );
  }

  /** An object with these members, and perhaps with attributes. Any other member is skipped. */
  private container(members: Record<string, Container | Read>, attributes?: AttributeTable, end?: Read): Container {
    const chooseForAttributes = attributes && this.attributes.listInto(attributes);
    const choose = (key: string) => {
      if (key === 'attributes' && chooseForAttributes) return chooseForAttributes();
      if (REQUEST_KEYS.includes(key)) throw new Damage();
      return Object.hasOwn(members, key) ? members[key]! : () => this.cursor.skipValue();
    };
    return new Container(false, choose, end);
  }

  private readLinks(): void {
    const { cursor, draft } = this;
    if (cursor.peek() !== OPEN_ARRAY) return cursor.skipValue();
    for (let more = cursor.firstItem(); more; more = cursor.nextItem())
      (draft.links ??= []).push(toSpanLink(asObject(cursor.parseValue())));
  }

  private endEvent(): void {
    clearIfZero(this.eventTime);
    this.builder.addEvent(this.eventName, this.eventTime);
    this.eventTime.clear();
    this.eventName = 0;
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
