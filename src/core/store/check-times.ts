import type { FileReport } from './file-report';
import { NANOS_PER_SECOND } from './instant';
import type { Layout } from './link';
import type { Note } from './problems';
import type { Tables } from './tables';

/** What a time must be multiplied by if it was written in a coarser or a finer unit than its field has. */
const UNIT_FACTORS = [1e3, 1e6, 1e9, 1e-3];
/** An event within a day of its span is in the right unit, wherever it falls. */
const SAME_UNIT_NS = 86_400 * NANOS_PER_SECOND;
/** Some SDKs time spans to a whole millisecond, so an event may lie that far outside its span. */
const SLACK_NS = 1e6;

/** In whole numbers throughout, so no digit is lost. */
function scale(seconds: number, nanos: number, factor: number): [seconds: number, nanos: number] {
  if (factor < 1) return [Math.floor(seconds / 1e3), (seconds % 1e3) * 1e6 + Math.floor(nanos / 1e3)];
  const unitsPerSecond = NANOS_PER_SECOND / factor;
  return [seconds * factor + Math.floor(nanos / unitsPerSecond), (nanos % unitsPerSecond) * factor];
}

function repairUnit({ records, events }: Tables, event: number, record: number): boolean {
  const [written, writtenNanos] = [events.seconds.get(event), events.nanos.get(event)];
  const lengthNs = records.hasEnd(record) ? records.durationNs.get(record) : SAME_UNIT_NS;
  for (const factor of UNIT_FACTORS) {
    const [seconds, nanos] = scale(written, writtenNanos, factor);
    const sinceStartNs = records.nanosUntil(record, seconds, nanos);
    if (sinceStartNs < -Math.max(SLACK_NS, factor) || sinceStartNs > lengthNs + SLACK_NS) continue;
    events.seconds.set(event, seconds);
    events.nanos.set(event, nanos);
    return true;
  }
  return false;
}

/** Repairs event times that are in the wrong unit, and drops events that have none. Each is noted only the first time. */
export function checkEventTimes(tables: Tables, layout: Layout, note: Note): void {
  const { records, events } = tables;
  for (let event = 0; event < events.length; event++) {
    const owner = events.owner.get(event);
    const row = owner < 0 ? -1 : layout.rowOfRecord[owner]!;
    if (row < 0) continue;
    const record = layout.recordOfRow[row]!;
    const seconds = events.seconds.get(event);
    if (Number.isNaN(seconds)) {
      events.owner.set(event, -1);
      note(records.file.get(record), 'eventTime', records.place(record));
    } else if (Math.abs(records.nanosUntil(record, seconds, 0)) > SAME_UNIT_NS && repairUnit(tables, event, record)) {
      note(records.file.get(record), 'eventUnit', records.place(record));
    }
  }
}

export function checkSpanEnds({ records }: Tables, layout: Layout, files: readonly FileReport[]): void {
  for (let row = 0; row < layout.recordOfRow.length; row++) {
    const record = layout.recordOfRow[row]!;
    if (records.hasEnd(record) || layout.rowOfRecord[record] !== row) continue;
    // Load generators write no end for a request that failed.
    if (records.type(record) === 'load-test') continue;
    const kind = records.durationNs.get(record) < 0 ? 'negative' : 'noEnd';
    files[records.file.get(record)]!.problems.note(kind, records.place(record));
  }
}
