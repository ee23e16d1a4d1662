/** What the three renderers draw alike. */
import { present } from '../../lists';
import type { Timeline, TimelineRow } from '../../model/timeline';
import { joined, message, type Text } from '../../text/message';
import { formatCount, formatMs } from '../../text/numbers';
import { knownMs, type Bar, runsOf } from '../../views/bars';
import { sliceCode, sliceTitle } from '../../views/slices';
import { beginsBeforeWait } from '../../views/waterfall';
import type { Table } from '../document';

/** About two screens. */
const MOST_WATERFALL_ROWS = 80;
/** The time axis goes on a little after the first content, so that its mark is not at the edge. */
const AXIS_OVERSHOOT = 1.05;

/** Bars for a medium with no colours: a row for each slice, a column for each bar. */
export function barsAsTable(bars: readonly { name: Text; bar: Bar }[]): Table {
  const runsByBar = bars.map(({ bar }) => runsOf(bar.pieces));
  const slicesByCode = new Map(runsByBar.flat().map(({ slices }) => [sliceCode(slices), slices]));
  const row = (title: Text, read: (bar: Bar, at: number) => number) => [
    title,
    ...bars.map(({ bar }, at) => formatMs(read(bar, at))),
  ];
  const rows = Array.from(slicesByCode, ([code, slices]) =>
    row(sliceTitle(slices), (_, at) => runsByBar[at]!.find((run) => sliceCode(run.slices) === code)?.ms ?? 0),
  );
  if (rows.length > 1) rows.push(row(message('Known wait'), knownMs));
  if (bars.some(({ bar }) => bar.unresolvedMs > 0))
    rows.push(row(message('Unresolved: holds the first content'), (bar) => bar.unresolvedMs));
  return {
    type: 'table',
    head: [message('Mean by slice'), ...bars.map(({ name }) => name)],
    align: `l${'r'.repeat(bars.length)}`,
    rows,
  };
}

export interface WaterfallView {
  readonly rows: readonly TimelineRow[];
  /** The first content, or the end of the time that holds it, with a margin. */
  readonly untilMs: number;
  readonly note: Text | null;
}

/** A still picture shows what precedes the first content, and of a large trace only its critical path. */
export function waterfallView({ rows, segments, endMs }: Timeline, unresolvedMs: number): WaterfallView {
  const last = segments.at(-1);
  const untilMs = Math.min(endMs, ((last ? last.startMs + last.ms : 0) + unresolvedMs) * AXIS_OVERSHOOT) || endMs || 1;
  const early = rows.filter((row) => row.startMs <= untilMs);
  const shown = (early.length > MOST_WATERFALL_ROWS ? early.filter((row) => row.onCriticalPath) : early).slice(
    0,
    MOST_WATERFALL_ROWS,
  );
  const hidden = rows.length - shown.length;
  const notes = present([
    shown.some(beginsBeforeWait) && message('« marks a span that began before the wait did.'),
    hidden > 0 && message('Spans not shown: {count}.', { count: formatCount(hidden) }),
  ]);
  return {
    rows: shown,
    untilMs,
    note: notes.length > 0 ? joined(notes) : null,
  };
}
