/** OTLP protobuf. Requests joined end to end are one request, so a file is a series of resource groups. */
import type { StoreBuilder } from '../../store/builder';
import type { ByteWindow } from '../bytes/window';
import { asDamage, type DamageKind } from '../damage';
import { backfill } from './model';
import { ProtobufRecordReader } from './protobuf-records';
import { tagsOf } from './protobuf-schema';
import { BYTES, tagOf, Wire } from './wire';

/** A request's groups, a group's resource and a scope group's scope are all field 1. */
const HEAD = tagsOf('ResourceSpans').resource;
/** A resource's scope groups and a scope's records are field 2. */
const LIST = tagsOf('ResourceSpans').scopeSpans;
/** `instrumentation_library_spans`, which scope groups replaced. */
const LEGACY_LIST = tagOf(1000, BYTES);
/** Enough for the tag and length of a group and of its first field. */
const MAX_HEADER_BYTES = 12;
/** About a millisecond's work. */
const RECORDS_PER_PAUSE = 256;

interface Field {
  readonly tag: number;
  readonly start: number;
  readonly end: number;
  readonly isCut: boolean;
}

/** Where the resource group that begins these bytes has its payload, if one seems to. */
export function findGroup(head: Uint8Array): { start: number; end: number } | undefined {
  if (head[0] !== HEAD) return undefined;
  const wire = new Wire(head);
  try {
    wire.position = 1;
    const length = wire.readVarint(head.length);
    const start = wire.position;
    if (length === 0) return { start, end: start };
    const tag = wire.readVarint(head.length);
    const fits = wire.readVarint(head.length) <= length - (wire.position - start);
    return fits && [HEAD, LIST, LEGACY_LIST].includes(tag) ? { start, end: start + length } : undefined;
  } catch (thrown) {
    asDamage(thrown);
    return undefined;
  }
}

/** The first byte is also a newline. But field 2 comes early in any request, and its tag is in no text. */
export const isProtobuf = (head: Uint8Array): boolean => findGroup(head) !== undefined && head.includes(LIST);

class GroupReader {
  private readonly wire: Wire;
  private readonly records: ProtobufRecordReader;

  /** `offsetOf` turns an index into the bytes into a place that the user can find. */
  constructor(
    bytes: Uint8Array,
    private readonly builder: StoreBuilder,
    private readonly offsetOf: (index: number) => number,
  ) {
    this.wire = new Wire(bytes);
    this.records = new ProtobufRecordReader(this.wire, builder);
  }

  *readResourceGroup(group: Field): Generator<void> {
    const { records } = this.builder.tables;
    const first = records.length;
    const fields = this.split(group);
    // One release wrote the same scope groups under both numbers.
    const listTag = fields.some(({ tag }) => tag === LIST) ? LIST : LEGACY_LIST;
    const head = fields.find(({ tag }) => tag === HEAD);
    let resource = 0;
    if (head) this.readLeaf(head, () => (resource = this.records.readResource()));
    for (const field of fields) if (field.tag === listTag) yield* this.readScopeGroup(field, resource);
    backfill(records.resource, first, resource);
  }

  private *readScopeGroup(group: Field, resource: number): Generator<void> {
    const { records } = this.builder.tables;
    const first = records.length;
    const fields = this.split(group);
    for (const field of fields) {
      if (field.tag !== LIST) continue;
      this.readLeaf(field, () => this.records.readRecord({ line: 0, offset: this.offsetOf(field.start) }, resource));
      if (this.builder.file.records % RECORDS_PER_PAUSE === 0) yield;
    }
    const scope = fields.find(({ tag }) => tag === HEAD);
    if (scope) this.readLeaf(scope, () => backfill(records.scope, first, this.records.readScope()));
  }

  /** A message's fields, as far as they are sound. */
  private split(message: Field): Field[] {
    const { wire } = this;
    const fields: Field[] = [];
    try {
      const visit = (tag: number, isCut: boolean) => fields.push({ tag, start: wire.start, end: wire.position, isCut });
      wire.fields(message.start, message.end, visit, message.isCut);
    } catch (thrown) {
      const { kind } = asDamage(thrown);
      if (!message.isCut || wire.position < message.end) this.note(kind, wire.position);
    }
    return fields;
  }

  private readLeaf(field: Field, read: () => void): void {
    if (field.isCut) return;
    this.wire.start = field.start;
    this.wire.position = field.end;
    this.builder.begin();
    try {
      read();
    } catch (thrown) {
      this.builder.discard();
      this.note(asDamage(thrown).kind, field.start);
    }
  }

  private note(kind: DamageKind, index: number): void {
    this.builder.file.problems.note(kind, { line: 0, offset: this.offsetOf(index) });
  }
}

/** `recordOffset` stands for every place, where the stream is one record of a file. */
export function* readProtobuf(window: ByteWindow, builder: StoreBuilder, recordOffset?: number): Generator<void> {
  const { file } = builder;
  let isLost = false;
  file.format = 'otlp-protobuf';
  for (; window.has(1); window.release()) {
    if (window.isPauseDue()) yield;
    const { offset } = window;
    const group = findGroup(window.look(MAX_HEADER_BYTES));
    // After damage, a group is believed only if another one, or the end, follows it.
    const isWhole = group !== undefined && group.end < window.maxRecordBytes && window.has(group.end);
    const isFollowed = isWhole && (!window.has(group.end + 1) || window.bytes[window.position + group.end] === HEAD);
    if (!group || group.end >= window.maxRecordBytes || (isLost && !isFollowed)) {
      if (!isLost) file.problems.note(group ? 'tooLarge' : 'damaged', { line: 0, offset: recordOffset ?? offset });
      isLost = true;
      window.position++;
      continue;
    }
    isLost = false;
    const bytes = window.look(group.end);
    const reader = new GroupReader(bytes, builder, (index) => recordOffset ?? offset + index);
    yield* reader.readResourceGroup({ tag: HEAD, start: group.start, end: bytes.length, isCut: !isWhole });
    window.position += bytes.length;
    if (!isWhole) file.problems.note('cutOff', { line: 0, offset: recordOffset ?? window.offset });
  }
}
