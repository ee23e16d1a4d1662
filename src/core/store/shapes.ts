/** A day's spans are a few dozen shapes over and over. Whatever depends on the shape alone is worked out once for each. */
import { SignatureTable } from './signature-table';
import { FLAG, type Tables } from './tables';
import type { SpanShape } from './types';

export interface Shape extends SpanShape {
  /** Each key's place among the span's attributes. Of a repeated key, the last counts. */
  readonly places: ReadonlyMap<string, number>;
  /** Each event name's number in the string pool. */
  readonly eventIds: ReadonlyMap<string, number>;
}

/** Names with ids in them make every span a shape of its own, so past this many the cache starts again. */
const MAX_SHAPES = 5000;
const KIND_AND_TYPE = FLAG.kindMask | (FLAG.typeMask << FLAG.typeShift);

export class Shapes {
  private known = new SignatureTable<Shape>();

  constructor(private readonly tables: Tables) {}

  /** The record's events are `events[eventsStart]` up to `events[eventsEnd]`. */
  of(record: number, events: Int32Array, eventsStart: number, eventsEnd: number): Shape {
    if (this.known.size >= MAX_SHAPES) this.known = new SignatureTable();
    const { known } = this;
    const { records, spanAttributes } = this.tables;
    known.begin();
    known.add(records.name.get(record));
    known.add(records.flags.get(record) & KIND_AND_TYPE);
    known.add(records.resource.get(record));
    known.add(records.scope.get(record));
    const end = records.attributesEnd.get(record);
    for (let cell = records.attributesStart.get(record); cell < end; cell++) known.add(spanAttributes.keyAt(cell));
    for (let at = eventsStart, last = 0; at < eventsEnd; at++) {
      // Negative, to tell it from a key. A run of like events counts once.
      const name = ~this.tables.events.name.get(events[at]!);
      if (name !== last) known.add((last = name));
    }
    return known.find() ?? known.keep(this.create(record, events.subarray(eventsStart, eventsEnd)));
  }

  private create(record: number, events: Int32Array): Shape {
    const { records, spanAttributes, values, resources, scopes } = this.tables;
    const places = new Map<string, number>();
    const start = records.attributesStart.get(record);
    for (let cell = start; cell < records.attributesEnd.get(record); cell++) {
      places.set(values.keys.names[spanAttributes.keyAt(cell)]!, cell - start);
    }
    const eventIds = new Map<string, number>();
    for (const id of new Set(events.map((event) => this.tables.events.name.get(event))))
      eventIds.set(values.strings.text(id), id);
    return {
      name: values.strings.text(records.name.get(record)),
      kind: records.kind(record),
      type: records.type(record),
      resource: resources[records.resource.get(record)]!,
      scope: scopes[records.scope.get(record)]!,
      keys: [...places.keys()],
      eventNames: [...eventIds.keys()],
      has: (...keys) => keys.some((key) => places.has(key)),
      places,
      eventIds,
      memory: [],
    };
  }
}
