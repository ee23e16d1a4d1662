import { addTo } from '../lists';
import { groupIndexes, type Groups } from './column';
import { spanIdText } from './ids';
import type { Layout } from './link';
import { Shapes, type Shape } from './shapes';
import { FLAG, type Tables } from './tables';
import type { AttributeValue, InstrumentationScope, RecordType, Resource, Span, SpanEvent } from './types';
import type { SpanKind, SpanLink, SpanStore } from './types';

const NANOS_PER_MS = 1e6;
/** About the most that a `Date` can hold. */
const MAX_DATE_MS = 8e15;
const NO_EVENTS: readonly SpanEvent[] = [];

class EventView implements SpanEvent {
  readonly name: string;
  readonly isLog: boolean;
  readonly #tables: Tables;
  readonly #event: number;

  constructor(
    tables: Tables,
    event: number,
    readonly timeMs: number,
  ) {
    this.#tables = tables;
    this.#event = event;
    this.name = tables.values.strings.text(tables.events.name.get(event));
    this.isLog = tables.events.isLog.get(event) === 1;
  }

  get(key: string): AttributeValue | undefined {
    const { eventAttributes, events } = this.#tables;
    return eventAttributes.get(key, events.attributesStart(this.#event), events.attributesEnd.get(this.#event));
  }

  entries(): Iterable<readonly [string, AttributeValue]> {
    const { eventAttributes, events } = this.#tables;
    return eventAttributes.entries(events.attributesStart(this.#event), events.attributesEnd.get(this.#event));
  }
}

/** What nearly every caller wants is read at once, and the rest on demand. */
class SpanView implements Span {
  readonly trace: number;
  readonly startMs: number;
  readonly endMs: number;
  readonly hasEnd: boolean;
  readonly shape: Shape;
  private readonly record: number;
  private readonly attributesStart: number;
  private eventViews: readonly SpanEvent[] | undefined;

  constructor(
    private readonly store: ColumnStore,
    readonly row: number,
  ) {
    const { records } = store.tables;
    const { starts, members } = store.eventsByRow;
    const record = (this.record = store.layout.recordOfRow[row]!);
    this.trace = store.layout.traceOfRow[row]!;
    const startNs = records.nanosBetween(store.originOf(this.trace), record) || 0;
    this.hasEnd = records.hasEnd(record);
    this.startMs = startNs / NANOS_PER_MS;
    this.endMs = (this.hasEnd ? startNs + records.durationNs.get(record) : startNs) / NANOS_PER_MS;
    this.attributesStart = records.attributesStart.get(record);
    this.shape = store.shapes.of(record, members, starts[row]!, starts[row + 1]!);
    this.eventViews = starts[row] === starts[row + 1] ? NO_EVENTS : undefined;
  }

  get file(): number {
    return this.store.fileIndexes[this.store.tables.records.file.get(this.record)]!;
  }

  get type(): RecordType {
    return this.shape.type;
  }

  get id(): string {
    const { records, values } = this.store.tables;
    const id = spanIdText(records.idHigh.get(this.record), records.idLow.get(this.record), values.strings);
    return id ?? `${this.type}-${this.row + 1}`;
  }

  get parentId(): string | null {
    const { records, values } = this.store.tables;
    return spanIdText(records.parentHigh.get(this.record), records.parentLow.get(this.record), values.strings);
  }

  get parentRow(): number {
    const { parentOfRecord, rowOfRecord } = this.store.layout;
    const parent = parentOfRecord[this.record]!;
    return parent < 0 ? -1 : rowOfRecord[parent]!;
  }

  get awaited(): boolean {
    return !this.store.tables.records.has(this.record, FLAG.notAwaited);
  }

  get name(): string {
    return this.shape.name;
  }

  get kind(): SpanKind {
    return this.shape.kind;
  }

  get failed(): boolean {
    return this.store.tables.records.has(this.record, FLAG.failed);
  }

  get resource(): Resource {
    return this.shape.resource;
  }

  get scope(): InstrumentationScope {
    return this.shape.scope;
  }

  get droppedEvents(): number | null {
    const countPlusOne = this.store.tables.records.flags.get(this.record) >>> FLAG.droppedEventsShift;
    return countPlusOne === 0 ? null : countPlusOne - 1;
  }

  get traceState(): string | null {
    const { records, values } = this.store.tables;
    return values.strings.text(records.traceState.get(this.record)) || null;
  }

  get links(): readonly SpanLink[] {
    const { links, values } = this.store.tables;
    return (this.store.linksByRow.get(this.row) ?? []).map((link) => ({
      traceId: values.strings.text(links.traceId.get(link)),
      spanId: values.strings.text(links.spanId.get(link)),
    }));
  }

  get(key: string): AttributeValue | undefined {
    const place = this.shape.places.get(key);
    return place === undefined ? undefined : this.store.tables.spanAttributes.valueAt(this.attributesStart + place);
  }

  entries(): Iterable<readonly [string, AttributeValue]> {
    const { spanAttributes, records } = this.store.tables;
    return spanAttributes.entries(this.attributesStart, records.attributesEnd.get(this.record));
  }

  events(): readonly SpanEvent[] {
    return (this.eventViews ??= this.readEvents());
  }

  eventMs(name: string): number | undefined {
    const id = this.shape.eventIds.get(name);
    if (id === undefined) return undefined;
    const { starts, members } = this.store.eventsByRow;
    let firstMs = Infinity;
    for (let at = starts[this.row]!; at < starts[this.row + 1]!; at++) {
      if (this.store.tables.events.name.get(members[at]!) === id)
        firstMs = Math.min(firstMs, this.timeMsOf(members[at]!));
    }
    return firstMs - this.startMs;
  }

  private timeMsOf(event: number): number {
    const { records, events } = this.store.tables;
    const origin = this.store.originOf(this.trace);
    return (records.nanosUntil(origin, events.seconds.get(event), events.nanos.get(event)) || 0) / NANOS_PER_MS;
  }

  private readEvents(): SpanEvent[] {
    const { starts, members } = this.store.eventsByRow;
    const views: SpanEvent[] = [];
    for (let at = starts[this.row]!; at < starts[this.row + 1]!; at++)
      views.push(new EventView(this.store.tables, members[at]!, this.timeMsOf(members[at]!)));
    return views.sort((a, b) => a.timeMs - b.timeMs);
  }
}

export class ColumnStore implements SpanStore {
  readonly rowCount: number;
  readonly traceCount: number;
  readonly eventsByRow: Groups;
  /** Indexes into `tables.links`, for the few rows that have any. */
  readonly linksByRow = new Map<number, number[]>();
  readonly shapes: Shapes;

  /** `fileIndexes` leads from the files that were tried to those that `Input.files` lists. */
  constructor(
    readonly tables: Tables,
    readonly layout: Layout,
    readonly fileIndexes: readonly number[],
  ) {
    const { owner } = tables.events;
    this.shapes = new Shapes(tables);
    this.rowCount = layout.recordOfRow.length;
    this.traceCount = layout.firstRowOfTrace.length - 1;
    const rowOfEvent = owner.toArray().map((record) => (record < 0 ? -1 : layout.rowOfRecord[record]!));
    this.eventsByRow = groupIndexes(rowOfEvent, this.rowCount);
    tables.links.owner.toArray().forEach((record, link) => addTo(this.linksByRow, layout.rowOfRecord[record]!, link));
  }

  get replacedTraces(): ReadonlySet<number> {
    return this.layout.replaced;
  }

  /** The record whose start is the trace's 0. */
  originOf(trace: number): number {
    return this.layout.recordOfRow[this.layout.firstRowOfTrace[trace]!]!;
  }

  hasTraceId(trace: number): boolean {
    return this.tables.records.trace.get(this.originOf(trace)) >= 0;
  }

  traceId(trace: number): string | null {
    const id = this.tables.records.trace.get(this.originOf(trace));
    return id < 0 ? null : this.tables.traceIds.text(id);
  }

  traceEpochMs(trace: number): number | null {
    const { records } = this.tables;
    const origin = this.originOf(trace);
    const epochMs = records.startSeconds.get(origin) * 1000 + records.startNanos.get(origin) / NANOS_PER_MS;
    return Math.abs(epochMs) < MAX_DATE_MS ? epochMs : null;
  }

  rowsOf(trace: number): readonly number[] {
    const { firstRowOfTrace } = this.layout;
    const rows: number[] = [];
    for (let row = firstRowOfTrace[trace]!; row < firstRowOfTrace[trace + 1]!; row++) rows.push(row);
    return rows;
  }

  handOffRows(): number[] {
    const { records } = this.tables;
    const rows: number[] = [];
    this.layout.recordOfRow.forEach((record, row) => {
      const parent = this.layout.parentOfRecord[record]!;
      const isSent = parent >= 0 && records.kind(parent) === 'producer';
      const mayTakeOver =
        isSent || records.kind(record) === 'consumer' || (this.linksByRow.size > 0 && this.linksByRow.has(row));
      if (mayTakeOver && this.layout.rowOfRecord[record] === row) rows.push(row);
    });
    return rows;
  }

  span(row: number): Span {
    return new SpanView(this, row);
  }
}
