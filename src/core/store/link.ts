/** Once everything is read: drops repeats, finds parents, attaches logs, and orders rows by their content. */
import { groupIndexes, type Groups } from './column';
import type { TraceSelector } from './excerpt';
import type { FileReport } from './file-report';
import { IdIndex } from './id-index';
import { spanIdText } from './ids';
import { resolveRepeats } from './repeats';
import type { Tables } from './tables';

/** A few milliseconds' work. */
const TRACES_PER_PAUSE = 4096;

/** Traces are in order of time and a trace's rows are adjacent, also in order of time. */
export interface Layout {
  readonly recordOfRow: Int32Array;
  /** -1 for a repeat. A fragment has the row of the span that it was merged into. */
  readonly rowOfRecord: Int32Array;
  readonly parentOfRecord: Int32Array;
  readonly traceOfRow: Int32Array;
  /** One longer than there are traces. */
  readonly firstRowOfTrace: Int32Array;
  readonly traceIdCount: number;
  readonly distinctSpanCount: number;
}

const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

class Linker {
  readonly parentOfRecord: Int32Array;
  readonly hostOfFragment = new Map<number, number>();
  distinctSpanCount = 0;
  private readonly index: IdIndex;
  private readonly logsByTrace: Groups;
  /** For each repeated id of the current trace, by its first record: all its records, and later those that stay. */
  private readonly repeats = new Map<number, number[]>();

  constructor(
    private readonly tables: Tables,
    private readonly files: readonly FileReport[],
    private readonly selector: TraceSelector | undefined,
  ) {
    const { records, logs, traceIds } = tables;
    this.parentOfRecord = new Int32Array(records.length).fill(-1);
    this.index = new IdIndex(records);
    this.logsByTrace = groupIndexes(logs.trace.toArray(), traceIds.size);
  }

  /** The records of a trace that stay, in order. */
  link(trace: number, members: Int32Array): number[] {
    if (this.selector && !this.isChosen(this.selector, trace, members)) return [];
    const kept = this.dropRepeats(members);
    const { parentHigh, parentLow } = this.tables.records;
    for (const record of kept) {
      if (this.parentOfRecord[record]! >= 0) continue;
      this.parentOfRecord[record] = this.find(parentHigh.get(record), parentLow.get(record), record);
    }
    this.attachLogs(trace);
    return kept.sort(this.compareInTrace);
  }

  /** Earlier first, and records with no time last. */
  compareStarts(a: number, b: number): number {
    const { records } = this.tables;
    const difference = records.nanosBetween(b, a);
    return Number.isNaN(difference) ? Number(records.hasStart(b)) - Number(records.hasStart(a)) : difference;
  }

  private readonly compareInTrace = (a: number, b: number): number => {
    const { durationNs } = this.tables.records;
    return (
      this.compareStarts(a, b) ||
      (durationNs.get(b) || 0) - (durationNs.get(a) || 0) ||
      compareText(this.idOf(a), this.idOf(b))
    );
  };

  private isChosen(selector: TraceSelector, trace: number, members: Int32Array): boolean {
    const { records } = this.tables;
    const fileOf = (record: number) => this.files[records.file.get(record)]!;
    if (selector.keeps(trace)) {
      if (selector.isClipped(trace)) fileOf(members[0]!).problems.note('clipped', records.place(members[0]!));
      return true;
    }
    for (const record of members) {
      fileOf(record).spans--;
      fileOf(record).leftOut++;
    }
    return false;
  }

  private idOf(record: number): string {
    const { records, values } = this.tables;
    return spanIdText(records.idHigh.get(record), records.idLow.get(record), values.strings)!;
  }

  private dropRepeats(members: Int32Array): number[] {
    const { repeats, index } = this;
    const firsts: number[] = [];
    if (repeats.size > 0) repeats.clear();
    index.reset(members.length);
    for (let at = 0; at < members.length; at++) {
      const record = members[at]!;
      const first = index.add(record);
      if (first === record) firsts.push(record);
      else if (repeats.has(first)) repeats.get(first)!.push(record);
      else repeats.set(first, [first, record]);
    }
    this.distinctSpanCount += firsts.length;
    if (repeats.size === 0) return firsts;
    for (const [first, sameId] of repeats) {
      const parts = resolveRepeats(this.tables, this.files, sameId, this.hostOfFragment);
      repeats.set(first, parts);
      this.hangServersUnderClient(parts);
    }
    return firsts.flatMap((first) => repeats.get(first) ?? first);
  }

  private hangServersUnderClient(parts: readonly number[]): void {
    const { records } = this.tables;
    const client = parts.find((part) => records.kind(part) !== 'server');
    if (client === undefined) return;
    for (const part of parts) {
      if (records.kind(part) !== 'server') continue;
      this.parentOfRecord[part] = client;
      records.parentHigh.set(part, records.idHigh.get(client));
      records.parentLow.set(part, records.idLow.get(client));
    }
  }

  /** The record with an id. Of a shared span's halves, the one in the child's process or service, else the server. */
  private find(high: number, low: number, child?: number): number {
    const first = this.index.find(high, low);
    const parts = this.repeats.size > 0 ? this.repeats.get(first) : undefined;
    if (!parts) return first;
    const { records, resources } = this.tables;
    const resourceOf = (record: number) => resources[records.resource.get(record)]!;
    const home = child === undefined ? undefined : resourceOf(child);
    const closeness = (part: number) =>
      4 * Number(resourceOf(part) === home) +
      2 * Number(resourceOf(part).service === home?.service) +
      Number(records.kind(part) === 'server');
    return parts.reduce((best, part) => (closeness(part) > closeness(best) ? part : best));
  }

  private attachLogs(trace: number): void {
    const { logs, events } = this.tables;
    const { starts, members } = this.logsByTrace;
    for (let at = starts[trace]!; at < starts[trace + 1]!; at++) {
      const log = members[at]!;
      const owner = this.find(logs.idHigh.get(log), logs.idLow.get(log));
      events.owner.set(logs.event.get(log), owner);
      if (owner >= 0) continue;
      const place = { line: logs.line.get(log), offset: logs.offset.get(log) };
      this.files[logs.file.get(log)]!.problems.note('unattachedLog', place);
    }
  }
}

/** Yields now and then, so that the caller can attend to other things. */
export function* link(tables: Tables, files: readonly FileReport[], selector?: TraceSelector): Generator<void, Layout> {
  const { records, traceIds } = tables;
  const linker = new Linker(tables, files, selector);
  const traces = records.trace.toArray();
  const { starts, members } = groupIndexes(traces, traceIds.size);
  const keptCounts = new Int32Array(traceIds.size);
  /** The earliest record of each trace. */
  const leaders: number[] = [];
  let rowCount = 0;
  for (let trace = 0; trace < traceIds.size; trace++) {
    const kept = linker.link(trace, members.subarray(starts[trace], starts[trace + 1]));
    for (let at = 0; at < kept.length; at++) members[starts[trace]! + at] = kept[at]!;
    rowCount += keptCounts[trace] = kept.length;
    if (kept.length > 0) leaders.push(kept[0]!);
    if (trace % TRACES_PER_PAUSE === 0) yield;
  }
  const traceIdCount = leaders.length;
  // Those that are alone in their trace.
  for (let record = traces.indexOf(-1); record >= 0; record = traces.indexOf(-1, record + 1)) leaders.push(record);
  rowCount += leaders.length - traceIdCount;
  const traceIdOf = (record: number) => (records.trace.get(record) < 0 ? '' : traceIds.text(records.trace.get(record)));
  leaders.sort((a, b) => linker.compareStarts(a, b) || compareText(traceIdOf(a), traceIdOf(b)));
  yield;

  const recordOfRow = new Int32Array(rowCount);
  const traceOfRow = new Int32Array(rowCount);
  const rowOfRecord = new Int32Array(records.length).fill(-1);
  const firstRowOfTrace = new Int32Array(leaders.length + 1);
  let row = 0;
  leaders.forEach((leader, trace) => {
    const id = records.trace.get(leader);
    for (let at = 0; at < (id < 0 ? 1 : keptCounts[id]!); at++, row++) {
      recordOfRow[row] = id < 0 ? leader : members[starts[id]! + at]!;
      rowOfRecord[recordOfRow[row]!] = row;
      traceOfRow[row] = trace;
    }
    firstRowOfTrace[trace + 1] = row;
  });
  for (const [fragment, host] of linker.hostOfFragment) rowOfRecord[fragment] = rowOfRecord[host]!;
  const { parentOfRecord, distinctSpanCount } = linker;
  return { recordOfRow, rowOfRecord, parentOfRecord, traceOfRow, firstRowOfTrace, traceIdCount, distinctSpanCount };
}
