import { message } from '../text/message';
import type { Excerpt } from '../model/excerpt';
import { isWhole, TraceSelector } from './excerpt';
import { FileReport } from './file-report';
import { normalizeId, SpanId } from './ids';
import { Instant, NANOS_PER_SECOND } from './instant';
import { DEFAULT_LIMITS, LimitExceeded } from './limits';
import type { RunDraft } from './load-runs';
import { ProblemLog, type Place } from './problems';
import { SeriesTable, type SeriesWriter } from './series-table';
import type { StringPool } from './string-pool';
import { FLAG, RECORD_TYPES, Tables } from './tables';
import type { RecordType, SeriesHead, SpanLink } from './types';
import type { Values } from './values';

/** As many as fit into a record's flags. */
const MAX_DROPPED_EVENTS = 2 ** 22 - 2;

const droppedEventsFlags = (count: number | undefined): number =>
  count === undefined ? 0 : (Math.min(Math.max(count, 0), MAX_DROPPED_EVENTS) + 1) << FLAG.droppedEventsShift;

const COUNTED_AS = {
  span: 'spans',
  'har-entry': 'harEntries',
  beacon: 'beacons',
  'load-test': 'loadRequests',
} as const;

const tooManySpans = (limit: number) =>
  new LimitExceeded(
    message(
      'The files hold more than {count} spans. Read a part of them (--sample, --since, --until, or "Read Part of the Traces…"), or raise the setting limits.spans in ttft-lens.json.',
      { count: limit },
    ),
  );

/** The span or log record being read. There is one, used again and again, so reading makes no object per span. */
export class Draft {
  type: RecordType = 'span';
  trace = -1;
  readonly id: SpanId;
  readonly parent: SpanId;
  name = 0;
  /** OTLP's number. */
  kind = 0;
  flags = 0;
  droppedEvents: number | undefined;
  traceState = 0;
  /** With their ids as written. */
  links: SpanLink[] | undefined;
  readonly start = new Instant();
  readonly end = new Instant();
  /** False where the start and end give only a length. */
  hasClock = true;
  resource = 0;
  scope = 0;

  constructor(strings: StringPool) {
    this.id = new SpanId(strings);
    this.parent = new SpanId(strings);
  }

  reset(): void {
    this.type = 'span';
    this.trace = -1;
    this.hasClock = true;
    this.name = this.kind = this.flags = this.traceState = this.resource = this.scope = 0;
    this.droppedEvents = this.links = undefined;
    this.id.set(0, 0);
    this.parent.set(0, 0);
    this.start.clear();
    this.end.clear();
  }
}

/** Formats call `begin`, fill the draft and the attribute tables, and then commit or discard what they wrote. */
export class StoreBuilder {
  readonly tables: Tables;
  readonly series = new SeriesTable();
  readonly files: FileReport[] = [];
  readonly loadRuns: RunDraft[] = [];
  /** Of the file being read. */
  fileIndex = -1;
  /** Absent where every trace is read. */
  readonly selector: TraceSelector | undefined;
  private readonly draft: Draft;
  private readonly resourceIds = new Map<string, number>();
  private readonly scopeIds = new Map<string, number>();
  /** The spans of one trace mostly follow one another. */
  private lastTrace = { writtenId: '', trace: -1 };
  private firstAttribute = 0;
  private firstEvent = 0;
  private keptResourceAttributes = 0;

  constructor(
    readonly values: Values,
    readonly limits = DEFAULT_LIMITS,
    readonly excerpt: Excerpt = {},
  ) {
    this.tables = new Tables(values);
    this.selector = isWhole(excerpt) ? undefined : new TraceSelector(excerpt, this.tables.traceIds);
    this.draft = new Draft(values.strings);
    // Resource 0 and scope 0 stand for none.
    this.commitResource();
    this.scope('', '');
  }

  /** The file being read. */
  get file(): FileReport {
    return this.files[this.fileIndex]!;
  }

  beginFile(path: string): FileReport {
    this.series.settle();
    this.fileIndex = this.files.push(new FileReport(path, new ProblemLog(this.limits))) - 1;
    return this.file;
  }

  seriesWriter(head: SeriesHead): SeriesWriter {
    return this.series.writer(head, this.file.path);
  }

  begin(): Draft {
    this.firstAttribute = this.tables.spanAttributes.length;
    this.firstEvent = this.tables.events.length;
    this.draft.reset();
    return this.draft;
  }

  /** Forgets all that was written since `begin` and not committed. */
  discard(): void {
    const { events, spanAttributes, eventAttributes, resourceAttributes } = this.tables;
    spanAttributes.truncate(this.firstAttribute);
    events.truncate(this.firstEvent);
    eventAttributes.truncate(events.attributesStart(this.firstEvent));
    resourceAttributes.truncate(this.keptResourceAttributes);
  }

  trace(writtenId: string): number {
    if (writtenId === this.lastTrace.writtenId) return this.lastTrace.trace;
    const id = normalizeId(writtenId, 32);
    this.lastTrace = { writtenId, trace: id === '' ? -1 : this.tables.traceIds.intern(id) };
    return this.lastTrace.trace;
  }

  /** An event of the draft, with the event attributes written since the last one. */
  addEvent(name: number, time: Instant, isLog = false): void {
    const { events, records, eventAttributes } = this.tables;
    events.owner.push(isLog ? -1 : records.length);
    events.name.push(name);
    events.seconds.push(time.seconds);
    events.nanos.push(time.nanos);
    events.attributesEnd.push(eventAttributes.length);
    events.isLog.push(Number(isLog));
  }

  /** The new record, or -1 for a span that lacks its ids or whose trace is not chosen. */
  commitSpan(place: Place): number {
    const { draft } = this;
    const { records, spanAttributes } = this.tables;
    if (draft.type === 'span' && (draft.trace < 0 || draft.id.isEmpty)) {
      this.discard();
      this.file.problems.note('incomplete', place);
      return -1;
    }
    const { start, end } = draft;
    if (draft.trace >= 0 && this.selector?.admits(draft.trace, start.isKnown ? start : end) === false) {
      this.discard();
      this.file.leftOut++;
      return -1;
    }
    if (records.length >= this.limits.spans) throw tooManySpans(this.limits.spans);
    const dropped = droppedEventsFlags(draft.droppedEvents);
    if (draft.links) this.addLinks(records.length, draft.links);
    records.trace.push(draft.trace);
    records.idHigh.push(draft.id.high);
    records.idLow.push(draft.id.low);
    records.parentHigh.push(draft.parent.high);
    records.parentLow.push(draft.parent.low);
    records.name.push(draft.name);
    records.traceState.push(draft.traceState);
    records.flags.push(draft.flags | draft.kind | (RECORD_TYPES.indexOf(draft.type) << FLAG.typeShift) | dropped);
    records.startSeconds.push(draft.hasClock ? (start.isKnown ? start : end).seconds : NaN);
    records.startNanos.push((start.isKnown ? start : end).nanos);
    records.durationNs.push((end.seconds - start.seconds) * NANOS_PER_SECOND + (end.nanos - start.nanos));
    records.resource.push(draft.resource);
    records.scope.push(draft.scope);
    records.attributesStart.push(this.firstAttribute);
    records.attributesEnd.push(spanAttributes.length);
    records.file.push(this.fileIndex);
    records.line.push(place.line);
    records.offset.push(place.offset);
    this.file[COUNTED_AS[draft.type]]++;
    this.begin();
    return records.length - 1;
  }

  /** The draft as a log record: its ids name its span, and its start is its time. */
  commitLog(place: Place): void {
    const { draft } = this;
    const { logs, events } = this.tables;
    this.file.logs++;
    if (draft.trace < 0 || draft.id.isEmpty || !draft.start.isKnown) {
      this.discard();
      this.file.problems.note(draft.start.isKnown ? 'unattachedLog' : 'incomplete', place);
      return;
    }
    if (this.selector?.isLeftOut(draft.trace)) return this.discard();
    logs.event.push(events.length);
    logs.trace.push(draft.trace);
    logs.idHigh.push(draft.id.high);
    logs.idLow.push(draft.id.low);
    logs.file.push(this.fileIndex);
    logs.line.push(place.line);
    logs.offset.push(place.offset);
    this.addEvent(draft.name, draft.start, true);
    this.begin();
  }

  /** The resource that has the resource attributes written since the last call. */
  commitResource(): number {
    const { resourceAttributes: attributes, resources } = this.tables;
    const [start, end] = [this.keptResourceAttributes, attributes.length];
    const signature = attributes.signature(start, end);
    const known = this.resourceIds.get(signature);
    if (known !== undefined) {
      attributes.truncate(start);
      return known;
    }
    const service = attributes.get('service.name', start, end);
    this.resourceIds.set(signature, resources.length);
    this.keptResourceAttributes = end;
    resources.push({
      service: typeof service === 'string' && service !== '' ? service : null,
      get: (key) => attributes.get(key, start, end),
      entries: () => attributes.entries(start, end),
    });
    return resources.length - 1;
  }

  scope(name: string, version: string): number {
    const signature = `${name}\0${version}`;
    if (!this.scopeIds.has(signature)) this.scopeIds.set(signature, this.tables.scopes.push({ name, version }) - 1);
    return this.scopeIds.get(signature)!;
  }

  /** A link that lacks an id names no span, and is left out. */
  private addLinks(record: number, written: readonly SpanLink[]): void {
    const { links, values } = this.tables;
    for (const link of written) {
      const [traceId, spanId] = [normalizeId(link.traceId, 32), normalizeId(link.spanId, 16)];
      if (traceId === '' || spanId === '') continue;
      links.owner.push(record);
      links.traceId.push(values.strings.intern(traceId));
      links.spanId.push(values.strings.intern(spanId));
    }
  }
}
