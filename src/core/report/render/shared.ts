/** What the three renderers draw alike. */
import type { Timeline, TimelineRow } from '../../model/timeline';
import { barLengthMs, type Bar } from '../../stats/slice-bars';
import { formatCount, formatMs } from '../../text/numbers';
import { sliceTitle } from '../../text/names';
import { t } from '../../text/translate';
import type { Table } from '../document';

const MOST_WATERFALL_ROWS = 80;

/** Bars for a medium with no colours: a row for each slice, a column for each bar. */
export function barsAsTable(bars: readonly { name: string; bar: Bar }[]): Table {
  const titles = new Set(bars.flatMap(({ bar }) => bar.pieces.map(({ slices }) => sliceTitle(slices))));
  const row = (title: string, read: (bar: Bar) => number) => [title, ...bars.map(({ bar }) => formatMs(read(bar)))];
  const rows = [...titles].map((title) =>
    row(title, (bar) => bar.pieces.find(({ slices }) => sliceTitle(slices) === title)?.ms ?? 0),
  );
  if (rows.length > 1) rows.push(row(t('Known wait'), (bar) => barLengthMs(bar) - bar.unresolvedMs));
  if (bars.some(({ bar }) => bar.unresolvedMs > 0))
    rows.push(row(t('Unresolved: holds the first content'), (bar) => bar.unresolvedMs));
  return {
    type: 'table',
    head: [t('Mean by slice'), ...bars.map(({ name }) => name)],
    align: `l${'r'.repeat(bars.length)}`,
    rows,
  };
}

export interface WaterfallView {
  readonly rows: readonly TimelineRow[];
  /** The first content, or the end of the time that holds it, with a margin. */
  readonly untilMs: number;
  readonly note: string | null;
}

/** A still picture shows what precedes the first content, and of a large trace only its critical path. */
export function waterfallView({ rows, segments, endMs }: Timeline, unresolvedMs: number): WaterfallView {
  const last = segments.at(-1);
  const untilMs = Math.min(endMs, ((last ? last.startMs + last.ms : 0) + unresolvedMs) * 1.05) || endMs || 1;
  const early = rows.filter((row) => row.startMs <= untilMs);
  const shown = (early.length > MOST_WATERFALL_ROWS ? early.filter((row) => row.onCriticalPath) : early).slice(
    0,
    MOST_WATERFALL_ROWS,
  );
  const hidden = rows.length - shown.length;
  return {
    rows: shown,
    untilMs,
    note: hidden > 0 ? t('Spans not shown: {count}.', { count: formatCount(hidden) }) : null,
  };
}

export const durationText = ({ durationMs }: TimelineRow): string =>
  durationMs === null ? t('no end') : formatMs(durationMs);
