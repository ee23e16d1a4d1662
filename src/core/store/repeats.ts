/** Several records with one id: a span exported twice, or the halves and late fragments of a Zipkin span. */
import type { Place, ProblemKind } from './problems';
import { FLAG, type RecordTable, type Tables } from './tables';

/** More records than this with one id are repeats, whatever they hold. */
const MAX_PARTS = 64;

/** The fullest record first, by content alone, so that the order of reading does not matter. */
function compareFullness({ records, values }: Tables, a: number, b: number): number {
  const attributeCount = (record: number) => records.attributesEnd.get(record) - records.attributesStart.get(record);
  const name = (record: number) => values.strings.text(records.name.get(record));
  return (
    Number(records.hasEnd(b)) - Number(records.hasEnd(a)) ||
    Number(records.hasStart(b)) - Number(records.hasStart(a)) ||
    Number(records.kind(a) === 'unspecified') - Number(records.kind(b) === 'unspecified') ||
    attributeCount(b) - attributeCount(a) ||
    records.durationNs.get(b) - records.durationNs.get(a) ||
    records.nanosBetween(b, a) ||
    records.flags.get(a) - records.flags.get(b) ||
    Number(name(a) < name(b)) - Number(name(a) > name(b)) ||
    a - b
  );
}

function areHalves(records: RecordTable, a: number, b: number): boolean {
  const kinds = [records.kind(a), records.kind(b)];
  return kinds.includes('client') && kinds.includes('server');
}

function isCopy(records: RecordTable, kept: number, record: number): boolean {
  if (!records.has(record, FLAG.inParts) || !records.has(kept, FLAG.inParts)) return !areHalves(records, kept, record);
  return (
    records.kind(kept) === records.kind(record) &&
    records.nanosBetween(kept, record) === 0 &&
    Object.is(records.durationNs.get(kept), records.durationNs.get(record))
  );
}

/** The part that a fragment, which has no length of its own, adds to. */
function findHost(records: RecordTable, parts: readonly number[], fragment: number): number | undefined {
  const kind = records.kind(fragment);
  // Each receiver of a one-way message has a start of its own and no end, and is no fragment of another.
  const mayBeOne = (part: number) => records.hasEnd(part) || !records.nanosBetween(part, fragment);
  const fitting = parts.filter((part) => kind === 'unspecified' || (records.kind(part) === kind && mayBeOne(part)));
  return fitting.find((part) => records.resource.get(part) === records.resource.get(fragment)) ?? fitting[0];
}

function merge(tables: Tables, host: number, fragment: number): void {
  const { records } = tables;
  for (const column of [records.name, records.traceState, records.resource, records.scope]) {
    if (column.get(host) === 0) column.set(host, column.get(fragment));
  }
  if (records.parentHigh.get(host) === 0 && records.parentLow.get(host) === 0) {
    for (const column of [records.parentHigh, records.parentLow]) column.set(host, column.get(fragment));
  }
  records.flags.set(host, records.flags.get(host) | (records.flags.get(fragment) & FLAG.failed));
  tables.amend(host, (into) => into.copy(records.attributesStart.get(fragment), records.attributesEnd.get(fragment)));
}

/** What linking found in one trace. */
export interface Findings {
  readonly problems: [file: number, kind: ProblemKind, place: Place][];
  /** For each record that its own file has already: that file. */
  readonly repeatedIn: number[];
  /** The rows beyond one for each id, where a span was recorded in parts. */
  extraRows: number;
}

/** The records that stay, out of several with one id. `hostOf` learns which one each fragment was merged into. */
export function resolveRepeats(
  tables: Tables,
  found: Findings,
  sameId: number[],
  hostOf: Map<number, number>,
): number[] {
  const { records } = tables;
  const parts: number[] = [];
  for (const [index, record] of sameId.sort((a, b) => compareFullness(tables, a, b)).entries()) {
    const isFragment = records.has(record, FLAG.inParts) && !records.hasEnd(record) && index < MAX_PARTS;
    const host = isFragment ? findHost(records, parts, record) : undefined;
    const kept = host ?? (index < MAX_PARTS ? parts.find((part) => isCopy(records, part, record)) : parts[0]);
    const file = records.file.get(record);
    if (parts.length > 0 && records.file.get(kept ?? parts[0]!) === file) found.repeatedIn.push(file);
    if (kept === undefined) parts.push(record);
    else if (host !== undefined) {
      merge(tables, host, record);
      hostOf.set(record, host);
    } else if (records.has(record, FLAG.expectedCopy) === records.has(kept, FLAG.expectedCopy)) {
      found.problems.push([file, 'duplicate', records.place(record)]);
    }
  }
  return parts;
}
