/** Metrics as their files wrote them: one pair of typed-array columns for each name and set of labels. */
import { cached } from '../lists';
import { doubles, type Column } from './column';
import type { SeriesHead, StoredSeries } from './types';

/** A histogram's buckets are most of a page, and its sum and count say what is needed of it. */
const NOT_KEPT = /_(bucket|created)$/;

export const isKeptMetric = (name: string): boolean => !NOT_KEPT.test(name);

export class SeriesWriter {
  /** The series of one page or table have the same times, and share this column for as long as they do. */
  private times: Column<Float64Array> | undefined;
  private readonly values = doubles();
  private isInOrder = true;
  fromEpochMs = Infinity;
  untilEpochMs = -Infinity;
  /** Tells it from a series of another file with the same name and labels, at the same time. */
  twin = 0;

  constructor(
    private readonly head: SeriesHead,
    readonly path: string,
    private readonly shared: { times?: Column<Float64Array> },
  ) {}

  /** NaN says that there was no value at that time. */
  add(epochMs: number, value: number): void {
    const { length } = this.values;
    let times = (this.times ??= this.shared.times?.get(0) === epochMs ? this.shared.times : doubles());
    if (times.length > length && times.get(length) !== epochMs) {
      const own = (this.times = doubles());
      for (let at = 0; at < length; at++) own.push(times.get(at));
      times = own;
    }
    if (times.length === length) times.push(epochMs);
    if (length === 0) this.shared.times = times;
    this.values.push(Number.isFinite(value) ? value : NaN);
    this.isInOrder &&= epochMs > this.untilEpochMs;
    this.fromEpochMs = Math.min(this.fromEpochMs, epochMs);
    this.untilEpochMs = Math.max(this.untilEpochMs, epochMs);
  }

  /** It is the rest of the other one, or a copy, and not a second process that ran beside it. */
  continues(other: SeriesWriter): boolean {
    if (Object.hasOwn(this.head.labels, 'instance')) return true;
    if (this.fromEpochMs >= other.untilEpochMs || this.untilEpochMs <= other.fromEpochMs) return true;
    if (this.values.length === 1) return true;
    const [own, others] = [this.read(), other.read()];
    const valueAt = new Map(Array.from(others.epochMs, (epochMs, at) => [epochMs, others.values[at]]));
    return own.epochMs.every(
      (epochMs, at) =>
        epochMs < other.fromEpochMs || epochMs > other.untilEpochMs || Object.is(valueAt.get(epochMs), own.values[at]),
    );
  }

  addAll({ times, values }: SeriesWriter): void {
    for (let at = 0; at < values.length; at++) this.add(times!.get(at), values.get(at));
  }

  /** In time order, with each moment once. */
  read(): StoredSeries {
    const { head, path, twin } = this;
    const values = this.values.toArray();
    const epochMs = this.times!.toArray().subarray(0, values.length);
    if (this.isInOrder) return { ...head, path, twin, epochMs, values };
    const isBlank = (at: number) => Number(Number.isNaN(values[at]));
    const order = Int32Array.from(values.keys())
      .sort((a, b) => epochMs[a]! - epochMs[b]! || isBlank(a) - isBlank(b) || a - b)
      .filter((at, place, all) => place === 0 || epochMs[at] !== epochMs[all[place - 1]!]);
    const inOrder = (column: Float64Array) => Float64Array.from(order, (at) => column[at]!);
    return { ...head, path, twin, epochMs: inOrder(epochMs), values: inOrder(values) };
  }
}

const keyOf = ({ name, labels }: SeriesHead): string =>
  Object.keys(labels)
    .sort()
    .reduce((key, label) => `${key}\0${label}\0${labels[label]}`, name);

export class SeriesTable {
  private readonly settled = new Map<string, SeriesWriter[]>();
  /** Those of the file being read. */
  private readonly open = new Map<string, SeriesWriter>();
  private readonly shared = {};

  writer(head: SeriesHead, path: string): SeriesWriter {
    return cached(this.open, keyOf(head), () => new SeriesWriter(head, path, this.shared));
  }

  /** After each file: joins its series to those of earlier files. */
  settle(): void {
    for (const [key, writer] of this.open) {
      if (writer.fromEpochMs === Infinity) continue;
      const twins = cached(this.settled, key, (): SeriesWriter[] => []);
      const earlier = twins.find((twin) => writer.continues(twin));
      if (earlier) earlier.addAll(writer);
      else writer.twin = twins.push(writer) - 1;
    }
    this.open.clear();
  }

  read(): StoredSeries[] {
    this.settle();
    return [...this.settled.values()].flat().map((writer) => writer.read());
  }
}
