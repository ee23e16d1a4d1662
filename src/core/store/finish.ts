import type { StoreBuilder } from './builder';
import { checkEventTimes, checkSpanEnds } from './check-times';
import type { FileReport } from './file-report';
import { link } from './link';
import { ColumnStore } from './store';
import type { Input, InputFile, Problem } from './types';

/** A file that gave no record has one problem: the reason. */
function problemsOf({ path, records, problems, failure }: FileReport): Problem[] {
  return [...(records > 0 || !failure ? problems.list(path) : []), ...(failure ? [{ path, message: failure }] : [])];
}

/** Turns what was read into the input that everything downstream sees. Yields now and then. */
export function* finish({ tables, files: reports }: StoreBuilder): Generator<void, Input> {
  const layout = yield* link(tables, reports);
  checkEventTimes(tables, layout, reports);
  checkSpanEnds(tables, layout, reports);
  yield;
  const files: InputFile[] = [];
  const fileIndexes = reports.map(({ path, format, bytes, spans, harEntries, beacons, logs, metrics, records }) =>
    records > 0 ? files.push({ path, format, bytes, spans, harEntries, beacons, logs, metrics }) - 1 : -1,
  );
  return {
    store: new ColumnStore(tables, layout, fileIndexes),
    files,
    problems: reports.flatMap(problemsOf),
    counts: {
      traces: layout.traceIdCount,
      spans: layout.distinctSpanCount,
      harEntries: files.reduce((sum, file) => sum + file.harEntries, 0),
    },
  };
}
