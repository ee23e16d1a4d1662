/** Which rows of a timeline show, once it is searched, collapsed and folded. */
import type { TimelineRow } from '../../core/model/timeline';
import type { RowOptions } from '../../protocol/view-state';

/** Folding fewer like siblings would save less room than the click to open them costs. */
const MIN_REPEATS = 4;

/** A row, or a folded run of like siblings: `index` is the first of them, and `end` the row after all that they hold. */
export interface VisibleRow {
  readonly index: number;
  readonly repeats: number;
  readonly end: number;
}

export const matcherFor = (search: string): ((row: TimelineRow) => boolean) => {
  const text = search.trim().toLowerCase();
  return (row) => text !== '' && `${row.label} ${row.service ?? ''}`.toLowerCase().includes(text);
};

/** Marks the rows that pass, and all above them. Rows come depth first, so one pass backward does it. */
function withAncestors(rows: readonly TimelineRow[], passes: (row: TimelineRow) => boolean): Uint8Array {
  const marked = new Uint8Array(rows.length);
  for (let index = rows.length - 1; index >= 0; index--) {
    const row = rows[index]!;
    if (passes(row)) marked[index] = 1;
    if (marked[index] && row.parent >= 0) marked[row.parent] = 1;
  }
  return marked;
}

/** For each row, the index after its last descendant. */
function subtreeEnds(rows: readonly TimelineRow[]): Int32Array {
  const ends = new Int32Array(rows.length);
  for (let index = rows.length - 1; index >= 0; index--) {
    const { parent } = rows[index]!;
    ends[index] ||= index + 1;
    if (parent >= 0) ends[parent] ||= ends[index]!;
  }
  return ends;
}

const isLike = (first: TimelineRow, row: TimelineRow | undefined) =>
  row?.parent === first.parent && row.label === first.label && row.service === first.service;

export function visibleRows(rows: readonly TimelineRow[], options: RowOptions): VisibleRow[] {
  const searching = options.search.trim() !== '';
  const matches = matcherFor(options.search);
  const kept = withAncestors(
    rows,
    (row) => (!searching || matches(row)) && (!options.criticalOnly || row.onCriticalPath),
  );
  const neverFolded = withAncestors(rows, (row) => row.failed || row.isAnsweringCall);
  const ends = subtreeEnds(rows);
  const [collapsed, unfolded] = [new Set(options.collapsed), new Set(options.unfolded)];

  const runFrom = (index: number): VisibleRow => {
    const run = { index, repeats: 0, end: index };
    for (; isLike(rows[index]!, rows[run.end]) && kept[run.end] && !neverFolded[run.end]; run.repeats++)
      run.end = ends[run.end]!;
    return run;
  };

  const visible: VisibleRow[] = [];
  /** By parent: where the run that the user opened ends. */
  const openUntil = new Int32Array(rows.length);
  for (let index = 0; index < rows.length;) {
    const { parent } = rows[index]!;
    const run = searching || !kept[index] || index < (openUntil[parent] ?? 0) ? undefined : runFrom(index);
    if (run && run.repeats >= MIN_REPEATS && !unfolded.has(index)) {
      visible.push(run);
      index = run.end;
      continue;
    }
    if (run && parent >= 0) openUntil[parent] = run.end;
    if (kept[index]) visible.push({ index, repeats: 1, end: ends[index]! });
    index = !kept[index] || (collapsed.has(index) && !searching) ? ends[index]! : index + 1;
  }
  return visible;
}
