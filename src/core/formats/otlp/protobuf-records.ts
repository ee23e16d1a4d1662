import type { AttributeTable } from '../../store/attribute-table';
import type { Draft, StoreBuilder } from '../../store/builder';
import { toHex, type SpanId } from '../../store/ids';
import { Instant } from '../../store/instant';
import type { Place } from '../../store/problems';
import { SPAN_KINDS } from '../../store/tables';
import type { SpanLink } from '../../store/types';
import { Damage } from '../damage';
import { readOtlpMetric } from '../metrics/otlp-metric';
import { clearIfZero, commitLog, commitSpan, setStatus, type LogFields } from './model';
import { tagsOf } from './protobuf-schema';
import { readMessage, toBase64 } from './protobuf-to-json';
import type { Wire } from './wire';

const RESOURCE = tagsOf('Resource');
const SCOPE = tagsOf('Scope');
const SPAN = tagsOf('Span');
const EVENT = tagsOf('Event');
const LINK = tagsOf('Link');
const STATUS = tagsOf('Status');
const LOG = tagsOf('LogRecord');
const PAIR = tagsOf('KeyValue');
const VALUE = tagsOf('AnyValue');
/** `KeyValueList` has the same. */
const LIST = tagsOf('ArrayValue');

/** Reads the leaves of OTLP protobuf into the store. Each method reads the wire's last field. */
export class ProtobufRecordReader {
  private readonly eventTime = new Instant();

  constructor(
    private readonly wire: Wire,
    private readonly builder: StoreBuilder,
  ) {}

  /** A file does not say which signal it holds, and all three nest alike, so each record's own fields must tell. */
  readRecord(place: Place, resource: number): void {
    const { wire } = this;
    const { start, position: end } = wire;
    let isLog = false;
    // A span shows itself by one of its times, or by both of its ids.
    let spanSigns = 0;
    wire.inner((tag) => {
      isLog ||= tag === LOG.timeUnixNano || tag === LOG.observedTimeUnixNano || tag === LOG.severityNumber;
      if (tag === SPAN.startTimeUnixNano || tag === SPAN.endTimeUnixNano) spanSigns += 2;
      if ((tag === SPAN.traceId && wire.length === 16) || (tag === SPAN.spanId && wire.length === 8)) spanSigns++;
    });
    wire.start = start;
    wire.position = end;
    if (spanSigns >= 2) this.readSpan(place);
    else if (isLog) this.readLog(place);
    else readOtlpMetric(this.builder, readMessage(wire, 'Metric'), resource, place);
  }

  readResource(): number {
    this.wire.inner((tag) => tag === RESOURCE.attributes && this.readAttribute(this.builder.tables.resourceAttributes));
    return this.builder.commitResource();
  }

  readScope(): number {
    let [name, version] = ['', ''];
    this.wire.inner((tag) => {
      if (tag === SCOPE.name) name = this.wire.text();
      else if (tag === SCOPE.version) version = this.wire.text();
    });
    return this.builder.scope(name, version);
  }

  private readSpan(place: Place): void {
    const { wire, builder } = this;
    const draft = builder.begin();
    wire.inner((tag) => {
      if (tag === SPAN.attributes) this.readAttribute(builder.tables.spanAttributes);
      else if (tag === SPAN.traceId) draft.trace = builder.trace(toHex(wire.payload()));
      else if (tag === SPAN.spanId) this.readSpanId(draft.id);
      else if (tag === SPAN.parentSpanId) this.readSpanId(draft.parent);
      else if (tag === SPAN.name) draft.name = this.readName();
      else if (tag === SPAN.kind) draft.kind = wire.unsigned() < SPAN_KINDS.length ? wire.unsigned() : 0;
      else if (tag === SPAN.startTimeUnixNano) this.readTime(draft.start);
      else if (tag === SPAN.endTimeUnixNano) this.readTime(draft.end);
      else if (tag === SPAN.events) this.readEvent();
      else if (tag === SPAN.droppedEventsCount) draft.droppedEvents = wire.unsigned();
      else if (tag === SPAN.traceState) draft.traceState = this.readName();
      else if (tag === SPAN.links) (draft.links ??= []).push(this.readLink());
      else if (tag === SPAN.status) this.readStatus(draft);
    });
    commitSpan(builder, draft, place);
  }

  private readLog(place: Place): void {
    const { wire, builder } = this;
    const draft = builder.begin();
    const fields: LogFields = {};
    wire.inner((tag) => {
      if (tag === LOG.attributes) this.readAttribute(builder.tables.eventAttributes);
      else if (tag === LOG.traceId) draft.trace = builder.trace(toHex(wire.payload()));
      else if (tag === LOG.spanId) this.readSpanId(draft.id);
      else if (tag === LOG.eventName) draft.name = this.readName();
      else if (tag === LOG.timeUnixNano) this.readTime(draft.start);
      else if (tag === LOG.observedTimeUnixNano) this.readTime(draft.end);
      else if (tag === LOG.body) fields.body = this.readValue(0);
      else if (tag === LOG.severityText) fields.severityText = wire.text();
      else if (tag === LOG.severityNumber) fields.severityNumber = wire.unsigned();
    });
    commitLog(builder, draft, fields, place);
  }

  private readEvent(): void {
    const { builder, eventTime } = this;
    let name = 0;
    eventTime.clear();
    this.wire.inner((tag) => {
      if (tag === EVENT.timeUnixNano) this.readTime(eventTime);
      else if (tag === EVENT.name) name = this.readName();
      else if (tag === EVENT.attributes) this.readAttribute(builder.tables.eventAttributes);
    });
    clearIfZero(eventTime);
    builder.addEvent(name, eventTime);
  }

  private readLink(): SpanLink {
    const link = { traceId: '', spanId: '' };
    this.wire.inner((tag) => {
      if (tag === LINK.traceId) link.traceId = toHex(this.wire.payload());
      else if (tag === LINK.spanId) link.spanId = toHex(this.wire.payload());
    });
    return link;
  }

  private readStatus(draft: Draft): void {
    let [code, message] = [0, ''];
    this.wire.inner((tag) => {
      if (tag === STATUS.code) code = this.wire.unsigned();
      else if (tag === STATUS.message) message = this.wire.text();
    });
    setStatus(this.builder, draft, code, message);
  }

  private readAttribute(into: AttributeTable): void {
    const { wire } = this;
    const { keys } = this.builder.values;
    let [key, valueStart, valueEnd] = [-1, 0, 0];
    wire.inner((tag) => {
      if (tag === PAIR.key) key = keys.internBytes(wire, wire.start, wire.position);
      else if (tag === PAIR.value) [valueStart, valueEnd] = [wire.start, wire.position];
    });
    if (key < 0) return;
    wire.fields(valueStart, valueEnd, (tag) => {
      if (tag === VALUE.stringValue) into.addUtf8(key, wire, wire.start, wire.position);
      else into.add(keys.names[key]!, this.readMember(tag, 0));
    });
  }

  private readValue(depth: number): unknown {
    if (depth > this.builder.limits.nesting) throw new Damage('tooDeep');
    let value: unknown = null;
    this.wire.inner((tag) => (value = this.readMember(tag, depth) ?? value));
    return value;
  }

  private readMember(tag: number, depth: number): unknown {
    const { wire } = this;
    if (tag === VALUE.stringValue) return wire.text();
    if (tag === VALUE.boolValue) return wire.unsigned() !== 0;
    if (tag === VALUE.intValue) return wire.int64();
    if (tag === VALUE.doubleValue) return wire.view.getFloat64(wire.start, true);
    if (tag === VALUE.bytesValue) return toBase64(wire.payload());
    if (tag === VALUE.arrayValue) return this.readItems(() => this.readValue(depth + 1));
    return tag === VALUE.kvlistValue ? Object.fromEntries(this.readItems(() => this.readEntry(depth + 1))) : undefined;
  }

  private readItems<Item>(readItem: () => Item): Item[] {
    const items: Item[] = [];
    this.wire.inner((tag) => tag === LIST.values && items.push(readItem()));
    return items;
  }

  private readEntry(depth: number): [string, unknown] {
    const entry: [string, unknown] = ['', null];
    this.wire.inner((tag) => {
      if (tag === PAIR.key) entry[0] = this.wire.text();
      else if (tag === PAIR.value) entry[1] = this.readValue(depth);
    });
    return entry;
  }

  private readName(): number {
    return this.builder.values.strings.internBytes(this.wire, this.wire.start, this.wire.position);
  }

  private readSpanId(into: SpanId): void {
    const { wire } = this;
    if (wire.length === 8) into.set(wire.view.getInt32(wire.start), wire.view.getInt32(wire.start + 4));
    else into.setText(toHex(wire.payload()));
  }

  private readTime(into: Instant): void {
    into.setNanos(this.wire.view.getBigUint64(this.wire.start, true));
  }
}
