/** Which rows of a timeline show, once it is searched, collapsed and folded. */
import type { TimelineRow } from '../../core/model/timeline';
import type { RowOptions } from '../../protocol/view-state';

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
  const ends = Int32Array.from(rows, (_, index) => index + 1);
  for (let index = rows.length - 1; index > 0; index--) {
    const { parent } = rows[index]!;
    if (parent >= 0) ends[parent] = Math.max(ends[parent]!, ends[index]!);
  }
  return ends;
}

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
    const first = rows[index]!;
    const isLike = (row: TimelineRow | undefined) =>
      row?.parent === first.parent && row.label === first.label && row.service === first.service;
    let [repeats, end] = [0, index];
    while (isLike(rows[end]) && kept[end] && !neverFolded[end]) [repeats, end] = [repeats + 1, ends[end]!];
    return { index, repeats, end };
  };

  const visible: VisibleRow[] = [];
  /** By parent: where the run that the user opened ends. */
  const openUntil = new Map<number, number>();
  for (let index = 0; index < rows.length;) {
    const { parent } = rows[index]!;
    const run = searching || !kept[index] || index < (openUntil.get(parent) ?? 0) ? undefined : runFrom(index);
    if (run && run.repeats >= MIN_REPEATS && !unfolded.has(index)) {
      visible.push(run);
      index = run.end;
      continue;
    }
    if (run) openUntil.set(parent, run.end);
    if (kept[index]) visible.push({ index, repeats: 1, end: ends[index]! });
    index = !kept[index] || (collapsed.has(index) && !searching) ? ends[index]! : index + 1;
  }
  return visible;
}
