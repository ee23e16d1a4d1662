/** A day's spans are a few dozen shapes over and over. Whatever depends on the shape alone is worked out once for each. */
import { FLAG, type Tables } from './tables';
import type { SpanShape } from './types';

export interface Shape extends SpanShape {
  /** Each key's place among the span's attributes. Of a repeated key, the last counts. */
  readonly places: ReadonlyMap<string, number>;
  readonly signature: readonly number[];
}

/** Names with ids in them make every span a shape of its own, so past this many the cache starts again. */
const MOST_SHAPES = 5000;
const KIND_AND_TYPE = FLAG.kindMask | (FLAG.typeMask << FLAG.typeShift);

export class Shapes {
  private readonly byHash = new Map<number, Shape>();
  private readonly signature: number[] = [];
  private length = 0;
  private hash = 0;

  constructor(private readonly tables: Tables) {}

  /** The record's events are `events[eventsStart]` up to `events[eventsEnd]`. */
  of(record: number, events: Int32Array, eventsStart: number, eventsEnd: number): Shape {
    const { records, spanAttributes } = this.tables;
    this.length = this.hash = 0;
    this.add(records.name.get(record));
    this.add(records.flags.get(record) & KIND_AND_TYPE);
    this.add(records.resource.get(record));
    this.add(records.scope.get(record));
    const end = records.attributesEnd.get(record);
    for (let cell = records.attributesStart.get(record); cell < end; cell++) this.add(spanAttributes.keyAt(cell));
    for (let at = eventsStart; at < eventsEnd; at++) {
      // Negative, to tell it from a key. A run of like events counts once.
      const name = ~this.tables.events.name.get(events[at]!);
      if (name !== this.signature[this.length - 1]) this.add(name);
    }
    const hash = this.hash >> 2;
    const known = this.byHash.get(hash);
    if (known && this.matches(known.signature)) return known;
    if (this.byHash.size >= MOST_SHAPES) this.byHash.clear();
    const shape = this.create(record);
    this.byHash.set(hash, shape);
    return shape;
  }

  private add(value: number): void {
    this.signature[this.length++] = value;
    this.hash = Math.imul(this.hash ^ value, 0x9e3779b1) ^ (this.hash >>> 15);
  }

  private matches(signature: readonly number[]): boolean {
    if (signature.length !== this.length) return false;
    for (let at = 0; at < signature.length; at++) if (signature[at] !== this.signature[at]) return false;
    return true;
  }

  private create(record: number): Shape {
    const { records, spanAttributes, values, resources, scopes } = this.tables;
    const places = new Map<string, number>();
    const start = records.attributesStart.get(record);
    for (let cell = start; cell < records.attributesEnd.get(record); cell++) {
      places.set(values.keys.names[spanAttributes.keyAt(cell)]!, cell - start);
    }
    const signature = this.signature.slice(0, this.length);
    return {
      name: values.strings.text(records.name.get(record)),
      kind: records.kind(record),
      type: records.type(record),
      resource: resources[records.resource.get(record)]!,
      scope: scopes[records.scope.get(record)]!,
      keys: [...places.keys()],
      eventNames: [...new Set(signature)].filter((id) => id < 0).map((id) => values.strings.text(~id)),
      has: (...keys) => keys.some((key) => places.has(key)),
      places,
      signature,
    };
  }
}
