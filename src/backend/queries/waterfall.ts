import type { Timeline, TimelineRow } from '../../core/model/timeline';
import type { Span } from '../../core/store/types';
import { message, UserError } from '../../core/text/message';
import { barOf } from '../../core/views/bars';
import { conversationNotes } from '../../core/views/milestones';
import type { RowRef } from '../../protocol';
import type { Waterfall } from '../../protocol/replies';
import type { Range, RequestRef } from '../../protocol/view-state';
import type { Explorer } from './explorer';

/** One for each pixel of the minimap's height. */
const MINIMAP_STRIPES = 18;

export const endOf = (row: TimelineRow): number => row.startMs + (row.durationMs ?? 0);

export function spanAt(explorer: Explorer, { id, index }: RowRef): { row: TimelineRow; span: Span } {
  const row = explorer.timeline(explorer.request(id)).rows[index];
  if (!row) throw new UserError(message('This span is no longer in the files.'));
  return { row, span: explorer.set.input.store.span(row.row) };
}

export function extentOf(rows: readonly TimelineRow[], shiftOf: (row: TimelineRow) => number = () => 0): Range {
  let [fromMs, toMs] = [Infinity, -Infinity];
  for (const row of rows) {
    fromMs = Math.min(fromMs, row.startMs - shiftOf(row));
    toMs = Math.max(toMs, endOf(row) - shiftOf(row));
  }
  return [fromMs, toMs];
}

function minimapOf({ rows }: Timeline): Waterfall['minimap'] {
  const size = Math.ceil(rows.length / MINIMAP_STRIPES);
  return Array.from({ length: Math.ceil(rows.length / size) }, (_, index) => {
    const band = rows.slice(index * size, (index + 1) * size);
    const rangeMs = extentOf(band);
    const criticalMs = band.reduce((sum, row) => sum + row.criticalMs, 0);
    const main = band.reduce((best, row) => (row.criticalMs > best.criticalMs ? row : best));
    // A stripe has a slice's colour only where most of it is that slice.
    const isMostlyOne = main.slices.length === 1 && criticalMs * 2 > rangeMs[1] - rangeMs[0];
    return { rangeMs, slice: isMostlyOne ? main.slices[0]! : null };
  });
}

const fromZero = ([from, to]: Range): Range => [Math.min(0, from), Math.max(0, to)];

export function waterfall(explorer: Explorer, { id }: RequestRef): Waterfall {
  const request = explorer.request(id);
  const timeline = explorer.timeline(request);
  return {
    id,
    traceId: request.traceId,
    ttft: request.metric(request.scope),
    scope: request.scope,
    answeringRule: request.call?.rule ?? null,
    isVoice: request.isVoice,
    notes: conversationNotes(request),
    bar: barOf(request),
    marks: timeline.marks,
    placedMs: fromZero(extentOf(timeline.rows)),
    recordedMs: fromZero(extentOf(timeline.rows, (row) => row.shiftMs)),
    shifted: timeline.rows.some((row) => Math.abs(row.shiftMs) >= 1),
    minimap: minimapOf(timeline),
  };
}
