import type { StoreBuilder } from './builder';
import { checkEventTimes, checkSpanEnds } from './check-times';
import type { FileReport } from './file-report';
import { canGrow, link } from './link';
import { accompaniesRun, settleRuns } from './load-runs';
import { ColumnStore } from './store';
import type { Input, InputFile, Problem, SpanStore } from './types';

/** A file that gave no record has one problem: the reason. */
function problemsOf({ path, records, problems, failure, isReport }: FileReport): Problem[] {
  if (isReport) return [];
  return [...(records > 0 || !failure ? problems.list(path) : []), ...(failure ? [{ path, message: failure }] : [])];
}

const LOSSES = ['cutOff', 'damaged', 'damagedArchive', 'checksum', 'tooLarge', 'tooDeep', 'pulledIncomplete'] as const;

const mayHaveLostTraces = ({ failure, problems, isReport, hasOnlyMetrics }: FileReport): boolean =>
  !isReport && !hasOnlyMetrics && (failure !== undefined || LOSSES.some((kind) => problems.has(kind)));

/** Turns what was read into the input that everything downstream sees. Yields now and then.
 * More may be read afterwards, which can mend what is amiss now, so the problems of linking go into copies of the reports. */
export function* finish(
  { tables, series, files: asRead, selector, excerpt, loadRuns }: StoreBuilder,
  earlier?: SpanStore,
): Generator<void, Input> {
  const reports = asRead.map((report) => report.copy());
  // Whether a selector keeps a trace may change with any later span.
  const before = earlier instanceof ColumnStore && !selector && canGrow(earlier.layout) ? earlier : undefined;
  const layout = yield* link(tables, reports, selector, before?.layout);
  checkEventTimes(tables, layout, (file, kind, place) => {
    for (const list of [asRead, reports]) list[file]!.problems.note(kind, place);
  });
  checkSpanEnds(tables, layout, reports);
  yield;
  const files: InputFile[] = [];
  const fileIndexes = reports.map(
    ({ path, format, bytes, spans, harEntries, beacons, loadRequests, logs, metrics, records }) =>
      records > 0
        ? files.push({ path, format, bytes, spans, harEntries, beacons, loadRequests, logs, metrics }) - 1
        : -1,
  );
  const telling = reports.filter((report) => !accompaniesRun(report, loadRuns));
  return {
    store: new ColumnStore(tables, layout, fileIndexes),
    keptTraceCount: before && `${before.fileIndexes}` === `${fileIndexes}` ? before.traceCount : undefined,
    series: series.read(),
    files,
    hasPulledSample: reports.some(({ problems }) => problems.has('pulledSample')),
    loadRuns: settleRuns(loadRuns, reports),
    problems: telling.flatMap(problemsOf),
    unreadFiles: telling.filter(mayHaveLostTraces).map(({ path }) => path),
    excerpt,
    counts: {
      traces: layout.traceIdCount,
      spans: layout.distinctSpanCount,
      harEntries: files.reduce((sum, file) => sum + file.harEntries, 0),
    },
  };
}
