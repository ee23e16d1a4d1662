/** Once everything is read: drops repeats, finds parents, attaches logs, and orders rows by their content. */
import { cached } from '../lists';
import type { Note } from './problems';
import { groupIndexes, type Groups } from './column';
import type { TraceSelector } from './excerpt';
import type { FileReport } from './file-report';
import { IdIndex } from './id-index';
import { spanIdText } from './ids';
import { resolveRepeats, type Findings } from './repeats';
import type { Tables } from './tables';
import { ascending } from 'd3-array';

/** A few milliseconds' work. */
const TRACES_PER_PAUSE = 4096;

/**
 * Traces are in order of time and a trace's rows are adjacent, also in order of time. When the files grow, every row
 * keeps its number: a trace that gained a span is replaced by a new one at the end, and its old rows are left unused.
 */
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
  /** How many log records there were. */
  readonly logCount: number;
  readonly replaced: ReadonlySet<number>;
  /** What linking found in each trace, by its id's number. Few traces have anything. */
  readonly findings: ReadonlyMap<number, Findings>;
}

/** Past this share of replaced traces, the rows are laid out anew. */
const MOST_REPLACED = 0.25;

class Linker {
  readonly parentOfRecord: Int32Array;
  readonly hostOfFragment = new Map<number, number>();
  readonly findings = new Map<number, Findings>();
  private trace = 0;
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
    this.trace = trace;
    this.findings.delete(trace);
    for (const record of members) this.parentOfRecord[record] = -1;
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

  private get found(): Findings {
    return cached(this.findings, this.trace, () => ({ problems: [], repeatedIn: [], extraRows: 0 }));
  }

  private readonly note: Note = (file, kind, place) => void this.found.problems.push([file, kind, place]);

  private readonly compareInTrace = (a: number, b: number): number => {
    const { durationNs } = this.tables.records;
    return (
      this.compareStarts(a, b) ||
      (durationNs.get(b) || 0) - (durationNs.get(a) || 0) ||
      ascending(this.idOf(a), this.idOf(b))
    );
  };

  private isChosen(selector: TraceSelector, trace: number, members: Int32Array): boolean {
    const { records } = this.tables;
    const fileOf = (record: number) => this.files[records.file.get(record)]!;
    if (selector.keeps(trace)) {
      if (selector.isClipped(trace)) this.note(records.file.get(members[0]!), 'clipped', records.place(members[0]!));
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
    if (repeats.size === 0) return firsts;
    for (const [first, sameId] of repeats) {
      const parts = resolveRepeats(this.tables, this.found, sameId, this.hostOfFragment);
      this.found.extraRows += parts.length - 1;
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
      this.note(logs.file.get(log), 'unattachedLog', place);
    }
  }
}

/** The numbers of the trace ids that have gained a span or a log record. */
function touchedSince({ rowOfRecord, logCount }: Layout, traces: Int32Array, { logs }: Tables): Set<number> {
  const touched = new Set(traces.subarray(rowOfRecord.length));
  for (let log = logCount; log < logs.trace.length; log++) touched.add(logs.trace.get(log));
  touched.delete(-1);
  return touched;
}

/** With `earlier` at its start, and -1 in the rest. */
function grown(length: number, earlier?: Int32Array): Int32Array {
  const numbers = new Int32Array(length).fill(-1, earlier?.length);
  if (earlier) numbers.set(earlier);
  return numbers;
}

export const canGrow = (earlier: Layout): boolean => earlier.replaced.size <= MOST_REPLACED * earlier.traceIdCount;

/** Links all traces, or only those that have changed since `earlier`. Yields now and then. */
export function* link(
  tables: Tables,
  files: readonly FileReport[],
  selector?: TraceSelector,
  earlier?: Layout,
): Generator<void, Layout> {
  const { records, traceIds } = tables;
  const linker = new Linker(tables, files, selector);
  const traces = records.trace.toArray();
  const { starts, members } = groupIndexes(traces, traceIds.size);
  const replaced = new Set(earlier?.replaced);
  if (earlier) linker.parentOfRecord.set(earlier.parentOfRecord);
  earlier?.findings.forEach((found, trace) => linker.findings.set(trace, found));

  const keptCounts = new Int32Array(traceIds.size);
  /** The earliest record of each trace that is linked now. */
  const leaders: number[] = [];
  let [rowCount, traceIdCount, distinctSpanCount] = [
    earlier?.recordOfRow.length ?? 0,
    earlier?.traceIdCount ?? 0,
    earlier?.distinctSpanCount ?? 0,
  ];
  for (const trace of earlier ? touchedSince(earlier, traces, tables) : keptCounts.keys()) {
    const own = members.subarray(starts[trace], starts[trace + 1]);
    const oldRow = earlier && Array.from(own, (record) => earlier.rowOfRecord[record] ?? -1).find((row) => row >= 0);
    if (earlier && oldRow !== undefined) {
      const old = earlier.traceOfRow[oldRow]!;
      replaced.add(old);
      traceIdCount--;
      distinctSpanCount -=
        earlier.firstRowOfTrace[old + 1]! -
        earlier.firstRowOfTrace[old]! -
        (earlier.findings.get(trace)?.extraRows ?? 0);
    }
    const kept = linker.link(trace, own);
    own.set(kept);
    rowCount += keptCounts[trace] = kept.length;
    distinctSpanCount += kept.length - (linker.findings.get(trace)?.extraRows ?? 0);
    if (kept.length > 0) leaders.push(kept[0]!);
    if (trace % TRACES_PER_PAUSE === 0) yield;
  }
  traceIdCount += leaders.length;
  // Those that are alone in their trace.
  for (
    let record = traces.indexOf(-1, earlier?.rowOfRecord.length);
    record >= 0;
    record = traces.indexOf(-1, record + 1)
  ) {
    leaders.push(record);
    rowCount++;
  }
  const traceIdOf = (record: number) => (records.trace.get(record) < 0 ? '' : traceIds.text(records.trace.get(record)));
  leaders.sort((a, b) => linker.compareStarts(a, b) || ascending(traceIdOf(a), traceIdOf(b)));
  yield;

  const firstTrace = earlier ? earlier.firstRowOfTrace.length - 1 : 0;
  const recordOfRow = grown(rowCount, earlier?.recordOfRow);
  const traceOfRow = grown(rowCount, earlier?.traceOfRow);
  const rowOfRecord = grown(records.length, earlier?.rowOfRecord);
  const firstRowOfTrace = grown(firstTrace + leaders.length + 1, earlier?.firstRowOfTrace ?? Int32Array.of(0));
  for (const trace of replaced) {
    for (let old = firstRowOfTrace[trace]!; old < firstRowOfTrace[trace + 1]!; old++)
      if (rowOfRecord[recordOfRow[old]!] === old) rowOfRecord[recordOfRow[old]!] = -1;
  }
  let row = firstRowOfTrace[firstTrace]!;
  leaders.forEach((leader, at) => {
    const id = records.trace.get(leader);
    for (let place = 0; place < (id < 0 ? 1 : keptCounts[id]!); place++, row++) {
      recordOfRow[row] = id < 0 ? leader : members[starts[id]! + place]!;
      rowOfRecord[recordOfRow[row]!] = row;
      traceOfRow[row] = firstTrace + at;
    }
    firstRowOfTrace[firstTrace + at + 1] = row;
  });
  for (const [fragment, host] of linker.hostOfFragment) rowOfRecord[fragment] = rowOfRecord[host]!;
  const { parentOfRecord, findings } = linker;
  for (const { problems, repeatedIn } of findings.values()) {
    for (const [file, kind, place] of problems) files[file]!.problems.note(kind, place);
    for (const file of repeatedIn) files[file]!.spans--;
  }
  const logCount = tables.logs.trace.length;
  return {
    recordOfRow,
    rowOfRecord,
    parentOfRecord,
    traceOfRow,
    firstRowOfTrace,
    traceIdCount,
    distinctSpanCount,
    logCount,
    replaced,
    findings,
  };
}
