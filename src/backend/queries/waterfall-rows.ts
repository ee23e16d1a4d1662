import type { RequestRecord } from '../../core/model/request';
import type { Timeline, TimelineRow } from '../../core/model/timeline';
import { thinned } from '../../core/stats/moments';
import { rowName } from '../../core/views/waterfall';
import type { Queries } from '../../protocol';
import type { Params } from '../../protocol/channel';
import type { Rows, WaterfallRow } from '../../protocol/replies';
import { eventTitle } from './event-names';
import type { Explorer } from './explorer';
import { rowsIn } from './lists';
import { isUnusual, stepOf, usualTimes } from './usual-times';
import { matcherFor, visibleRows, type VisibleRow } from './visible-rows';
import { extentOf } from './waterfall';

type Placed = Timeline['segments'][number];

/** More markers or stretches in one row would run together. */
const MAX_MARKERS = 40;
const MAX_STRETCHES = 60;
/** A smaller gap between two segments is rounding. */
const TOUCHING_MS = 0.01;

/** Neighbouring segments of the same slices are drawn as one. */
function stretchesOf(segments: readonly Placed[]): WaterfallRow['critical'] {
  const stretches: { rangeMs: [number, number]; slices: Placed['slices'] }[] = [];
  const last = segments.at(-1);
  const joinMs =
    last && segments.length > MAX_STRETCHES
      ? (last.startMs + last.ms - segments[0]!.startMs) / MAX_STRETCHES
      : TOUCHING_MS;
  for (const { startMs, ms, slices } of segments) {
    const before = stretches.at(-1);
    if (before && `${before.slices}` === `${slices}` && startMs - before.rangeMs[1] < joinMs)
      before.rangeMs[1] = startMs + ms;
    else if (ms > 0) stretches.push({ rangeMs: [startMs, startMs + ms], slices });
  }
  return thinned(stretches, MAX_STRETCHES);
}

function markersOf(explorer: Explorer, row: TimelineRow): WaterfallRow['events'] {
  if (row.reported) return [];
  const span = explorer.set.input.store.span(row.row);
  return thinned(span.events(), MAX_MARKERS).map((event) => ({
    name: eventTitle(event),
    atMs: row.startMs + event.timeMs - span.startMs,
    isLog: event.isLog,
  }));
}

export function waterfallRow(
  explorer: Explorer,
  request: RequestRecord,
  { index, repeats, end }: VisibleRow,
): WaterfallRow {
  const timeline = explorer.timeline(request);
  const { segmentsByRow } = timeline;
  const first = timeline.rows[index]!;
  const { row: _storeRow, ...shown } = first;
  const common = {
    ...shown,
    index,
    repeats,
    hasChildren: timeline.rows[index + 1]?.parent === index,
    collapsed: false,
    matches: false,
  };
  if (repeats === 1) {
    const usualMs = usualTimes(explorer, request).get(stepOf(timeline, first)) ?? null;
    return {
      ...common,
      name: rowName(first),
      usualMs,
      isUnusual: isUnusual(request, first, usualMs),
      critical: stretchesOf(segmentsByRow[index]!),
      events: markersOf(explorer, first),
    };
  }
  const folded = timeline.rows.slice(index, end);
  const [startMs, endMs] = extentOf(folded);
  const held = segmentsByRow
    .slice(index, end)
    .flat()
    .sort((a, b) => a.startMs - b.startMs);
  return {
    ...common,
    startMs,
    durationMs: endMs - startMs,
    usualMs: null,
    isUnusual: false,
    critical: stretchesOf(held),
    events: [],
    criticalMs: held.reduce((sum, { ms }) => sum + ms, 0),
    onCriticalPath: held.length > 0,
    slices: held[0]?.slices ?? [],
  };
}

export function waterfallRows(explorer: Explorer, params: Params<Queries, 'waterfallRows'>): Rows<WaterfallRow> {
  const { id, search, criticalOnly, collapsed, unfolded } = params;
  const request = explorer.request(id);
  const { rows } = explorer.timeline(request);
  const visible = explorer.remember('visible rows', [id, search, criticalOnly, collapsed, unfolded], () =>
    visibleRows(rows, params),
  );
  const matches = matcherFor(search);
  return rowsIn(visible, params, (item) => ({
    ...waterfallRow(explorer, request, item),
    collapsed: search.trim() === '' && collapsed.includes(item.index),
    matches: matches(rows[item.index]!),
  }));
}
