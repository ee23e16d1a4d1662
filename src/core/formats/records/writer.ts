import type { LoadTool, RunSummary } from '../../model/load-run';
import type { AttributeTable } from '../../store/attribute-table';
import type { StoreBuilder } from '../../store/builder';
import { normalizeId } from '../../store/ids';
import { Instant } from '../../store/instant';
import type { RunDraft } from '../../store/load-runs';
import type { Place, ProblemKind } from '../../store/problems';
import type { SeriesWriter } from '../../store/series-table';
import { FLAG, SPAN_KINDS } from '../../store/tables';
import type { InstrumentationScope, RecordType, SeriesHead, SpanKind, SpanLink } from '../../store/types';
import { asText, isObject, type JsonObject } from '../json/values';
import { STATUS_MESSAGE } from '../otlp/model';
import { NS } from '../time';
import { Envelope } from './envelope';

export interface EventRecord {
  name: string;
  timeNs: bigint | undefined;
  attributes?: JsonObject;
}

/** A span as a format describes it. Ids are as written, and attributes are any JSON. */
export interface SpanRecord {
  type?: RecordType;
  traceId?: string;
  id?: string;
  parentId?: string;
  name: string;
  kind?: SpanKind;
  failed?: boolean;
  statusMessage?: string;
  notAwaited?: boolean;
  /** Other records with this id may be further parts of the same span. */
  inParts?: boolean;
  /** The format writes this record a second time elsewhere. */
  expectedCopy?: boolean;
  startNs: bigint | undefined;
  endNs: bigint | undefined;
  /** The times give only a length, not a time of day. */
  hasNoClock?: boolean;
  attributes: JsonObject;
  events?: readonly EventRecord[];
  droppedEvents?: number;
  traceState?: string;
  links?: SpanLink[];
  resource?: JsonObject;
  scope?: InstrumentationScope;
}

/** A load generator's run, with its place among those of the set. */
export interface OpenRun {
  readonly run: RunDraft;
  readonly index: number;
}

function addAll(into: AttributeTable, attributes: JsonObject = {}): void {
  for (const name in attributes) into.add(name, attributes[name]);
}

function haveSameScalars(a: JsonObject, b: JsonObject): boolean {
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => name in b && a[name] === b[name]);
}

const flagsOf = ({ failed, notAwaited, inParts, expectedCopy }: SpanRecord): number =>
  (failed ? FLAG.failed : 0) |
  (notAwaited ? FLAG.notAwaited : 0) |
  (inParts ? FLAG.inParts : 0) |
  (expectedCopy ? FLAG.expectedCopy : 0);

function isGiven(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(isGiven);
  return isObject(value) ? Object.values(value).some(isGiven) : normalizeId(asText(value), 16) !== '';
}

/** Whether a record says something of a parent, under any spelling. */
const mentionsParent = (record: JsonObject): boolean =>
  Object.keys(record).some((key) => /^parent/i.test(key) && isGiven(record[key]));

/** What a record format writes to. There is one for each file. */
export class RecordWriter {
  /** Of the record being read. */
  place: Place = { line: 0, offset: 0 };
  /** Stands around all the file's records, for what can be settled only at its end. */
  readonly file = new Envelope();
  private readonly checks: (() => void)[] = [];
  private record: JsonObject = {};
  private readonly eventTime = new Instant();
  // Records repeat their service's resource, and finding that in the store costs more than the rest.
  private readonly lastResources = new Map<string, { attributes: JsonObject; resource: number }>();

  constructor(private readonly builder: StoreBuilder) {}

  /** Names the record that the next spans come from. */
  begin(record: JsonObject, place: Place): void {
    this.record = record;
    this.place = place;
  }

  /** Lines that are appended later could change how the earlier ones are read. */
  get waitsForEnd(): boolean {
    return this.file.hasDeferred;
  }

  /** For a check of the whole file, which changes no span. */
  atEnd(check: () => void): void {
    this.checks.push(check);
  }

  close(): void {
    this.file.close();
    for (const check of this.checks) check();
  }

  /** Tells apart the files of a set. */
  get fileNumber(): number {
    return this.builder.fileIndex + 1;
  }

  beginRun(tool: LoadTool): OpenRun {
    const run = { tool, path: this.builder.file.path, listed: { ok: 0, error: 0, cancelled: 0 }, warmUps: 0 };
    return { run, index: this.builder.loadRuns.push(run) - 1 };
  }

  /** The problem is shown only if the run's requests are not opened with it. */
  noteRunSummary(summary: RunSummary): void {
    this.builder.file.runSummary = summary;
    this.note(summary.tool);
  }

  get path(): string {
    return this.builder.file.path;
  }

  /** For a format of metrics. */
  series(head: SeriesHead): SeriesWriter {
    const { file } = this.builder;
    file.hasOnlyMetrics = ++file.metrics === file.records;
    return this.builder.seriesWriter(head);
  }

  /** A handle for the methods below, which do nothing if the span was refused. */
  add(span: SpanRecord): number {
    const { builder, eventTime } = this;
    const { spanAttributes, eventAttributes, values } = builder.tables;
    const draft = builder.begin();
    draft.type = span.type ?? 'span';
    draft.trace = builder.trace(span.traceId ?? '');
    draft.id.setText(span.id ?? '');
    draft.parent.setText(span.parentId ?? '');
    if (draft.type === 'span' && draft.parent.isEmpty && mentionsParent(this.record)) this.note('unreadParent');
    draft.name = values.strings.intern(span.name);
    draft.kind = SPAN_KINDS.indexOf(span.kind ?? 'unspecified');
    draft.flags = flagsOf(span);
    draft.start.setNanos(span.startNs);
    draft.end.setNanos(span.endNs);
    draft.hasClock = !span.hasNoClock;
    draft.droppedEvents = span.droppedEvents;
    draft.traceState = span.traceState ? values.strings.intern(span.traceState) : 0;
    draft.links = span.links;
    draft.resource = span.resource ? this.resource(span.resource) : 0;
    draft.scope = span.scope?.name || span.scope?.version ? builder.scope(span.scope.name, span.scope.version) : 0;
    addAll(spanAttributes, span.attributes);
    spanAttributes.add(STATUS_MESSAGE, span.statusMessage || undefined);
    for (const event of span.events ?? []) {
      addAll(eventAttributes, event.attributes);
      eventTime.setNanos(event.timeNs);
      builder.addEvent(values.strings.intern(event.name), eventTime);
    }
    return builder.commitSpan(this.place);
  }

  /** Adds the attributes that a span does not have yet. */
  amend(handle: number, attributes: JsonObject): void {
    const { tables } = this.builder;
    if (handle >= 0) return tables.amend(handle, (into) => addAll(into, attributes));
    // Long values are found again by their number, which must not depend on which traces were chosen.
    const { length } = tables.spanAttributes;
    addAll(tables.spanAttributes, attributes);
    tables.spanAttributes.truncate(length);
  }

  resource(attributes: JsonObject): number {
    const service = asText(attributes['service.name']);
    const last = this.lastResources.get(service);
    if (last && haveSameScalars(last.attributes, attributes)) return last.resource;
    addAll(this.builder.tables.resourceAttributes, attributes);
    const resource = this.builder.commitResource();
    this.lastResources.set(service, { attributes, resource });
    return resource;
  }

  lengthen(handle: number, byMs: number): void {
    const { durationNs } = this.builder.tables.records;
    if (handle >= 0) durationNs.set(handle, durationNs.get(handle) + Math.round(byMs * NS.millis));
  }

  setResource(handle: number, resource: number): void {
    if (handle >= 0) this.builder.tables.records.resource.set(handle, resource);
  }

  noteAt(handle: number, kind: ProblemKind): void {
    if (handle >= 0) this.builder.file.problems.note(kind, this.builder.tables.records.place(handle));
  }

  noteSample(share: number): void {
    this.builder.file.problems.sample = share;
    this.note('pulledSample');
  }

  note(kind: ProblemKind, count = 1): void {
    this.builder.file.problems.note(kind, this.place, count);
  }
}
