import { scaleLinear } from 'd3';
import { useEffect, useId, useRef } from 'preact/hooks';
import { measureText } from '../../src/core/text/format';
import { barLengthMs } from '../../src/core/views/bars';
import type { Waterfall, WaterfallRow } from '../../src/protocol/replies';
import type { Range, RequestRef, WaterfallState } from '../../src/protocol/view-state';
import { measureTip } from '../components/figure';
import { Note } from '../components/section';
import { SliceBar } from '../components/slice-bar';
import { toggled } from '../components/tree-label';
import { useQuery } from '../hooks/use-query';
import { useSize } from '../hooks/use-size';
import { bodyStyle, useVirtualRows } from '../hooks/use-virtual-rows';
import { ask } from '../host';
import { t, words } from '../language';
import { RulerLabels } from '../plots/axes';
import { MarkLabels, MarkLines } from './marks';
import { Minimap } from './minimap';
import { expansionOf, SpanRow } from './span-row';
import { moved, useZoom } from './use-zoom';

/** As `.span-tree .head` in the styles. */
const HEADER_HEIGHT = 82;

/** By key: how much to scale the time on show, and how far to move it. */
const ZOOM_KEYS: Record<string, [factor: number, shift: number]> = {
  '+': [2 / 3, 0],
  '=': [2 / 3, 0],
  '-': [1.5, 0],
  'Shift+ArrowLeft': [1, -0.2],
  'Shift+ArrowRight': [1, 0.2],
};

interface SpanTreeProps {
  readonly request: RequestRef;
  readonly waterfall: Waterfall;
  readonly state: WaterfallState;
  readonly wholeMs: Range;
  readonly shownMs: Range;
  onChange(changes: Partial<WaterfallState>): void;
}

export function SpanTree({ request, waterfall, state, wholeMs, shownMs, onChange }: SpanTreeProps) {
  const id = useId();
  const list = useVirtualRows(HEADER_HEIGHT);
  const { ref: trackRef, element: track, width } = useSize();
  const { search, criticalOnly, collapsed, unfolded } = state;
  const params = { ...request, search, criticalOnly, collapsed, unfolded };
  const { rows = [], from = 0, total } = useQuery('waterfallRows', { ...params, ...list.window }).data ?? {};
  const x = scaleLinear().domain(shownMs).range([0, width]);
  const onZoom = (zoomMs: Range | null) => onChange({ zoomMs });
  const left = track?.offsetLeft ?? 0;
  useZoom({ surface: list.element, track: [left, left + width], wholeMs, shownMs, onZoom });

  const selectedAt = rows.findIndex(({ index }) => index === state.selectedRow);
  const cursor = useRef(-1);
  if (selectedAt >= 0) cursor.current = from + selectedAt;
  // A link from elsewhere in the page can select a row that is out of sight, before there are any rows to scroll to.
  const revealed = useRef<number | null>(null);
  const cameSelected = useRef(state.selectedRow !== null);
  useEffect(() => {
    if (selectedAt < 0 || revealed.current === state.selectedRow) return;
    revealed.current = state.selectedRow;
    list.reveal(from + selectedAt);
    if (cameSelected.current)
      document.getElementById(`${id}-${state.selectedRow}`)?.scrollIntoView({ block: 'center' });
    cameSelected.current = false;
  });

  const toggle = ({ index, repeats }: WaterfallRow) =>
    onChange(repeats > 1 ? { unfolded: [...unfolded, index] } : { collapsed: toggled(collapsed, index) });

  async function selectAt(position: number): Promise<void> {
    const row = rows[position - from] ?? (await ask('waterfallRows', { ...params, from: position, count: 1 })).rows[0];
    if (row) onChange({ selectedRow: row.index });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const next = list.positionAfter(event, cursor.current, total ?? 0);
    if (next !== null) return void selectAt(next);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const zoomKey = ZOOM_KEYS[event.shiftKey && event.key.length > 1 ? `Shift+${event.key}` : event.key];
    const row = rows[selectedAt];
    if (zoomKey) onZoom(moved(shownMs, wholeMs, ...zoomKey));
    else if (event.key === '0') onZoom(null);
    else if (event.key === 'Escape') onChange({ selectedRow: null });
    else if (row && event.key === 'Enter') zoomTo(row);
    else if (
      row &&
      expansionOf(row) === { ArrowLeft: true, ArrowRight: false }[event.key] &&
      expansionOf(row) !== undefined
    )
      toggle(row);
    else if (row && event.key === 'ArrowLeft' && row.parent >= 0) onChange({ selectedRow: row.parent });
    else return;
    event.preventDefault();
  }

  function zoomTo({ startMs, shiftMs, durationMs }: WaterfallRow): void {
    const fromMs = state.placeClocks ? startMs : startMs - shiftMs;
    onZoom(moved([fromMs, fromMs + (durationMs ?? 0)], wholeMs, 1.1, 0));
  }

  const marks = { marks: waterfall.marks, isVoice: waterfall.isVoice, x, width };
  const ledgerMs = barLengthMs(waterfall.bar);
  const { unresolvedMs } = waterfall.bar;
  return (
    <div class="span-tree scroller" {...list.scroller}>
      <div class="head">
        <div class="corner muted">{t('Whole request')}</div>
        <Minimap stripes={waterfall.minimap} {...{ width, wholeMs, shownMs, onZoom }} />
        <div class="corner" />
        <div class="track ruler" ref={trackRef} aria-hidden="true">
          <RulerLabels rangeMs={shownMs} width={width} />
        </div>
        <div class="corner clip" data-tip={measureTip(waterfall.ttft)}>
          {waterfall.ttft.basis !== 'unknown' &&
            t('Where {duration} went', { duration: words(measureText(waterfall.ttft)) })}
        </div>
        <div class="track">
          <SliceBar bar={waterfall.bar} fromMs={shownMs[0]} maxMs={shownMs[1] - shownMs[0]} width={width} />
        </div>
        <div class="corner" />
        <div class="track">
          <MarkLabels {...marks} />
        </div>
      </div>
      {total === 0 && <Note>{t('No span matches.')}</Note>}
      <div class="rows" style={bodyStyle(total ?? 0)}>
        <div
          class="rows"
          role="treegrid"
          tabIndex={0}
          aria-label={t('Spans. Plus and minus zoom, Shift with an arrow pans, and Enter zooms to a span.')}
          aria-rowcount={total}
          aria-activedescendant={selectedAt >= 0 ? `${id}-${state.selectedRow}` : undefined}
          onKeyDown={onKeyDown}
          onDblClick={() => rows[selectedAt] && zoomTo(rows[selectedAt])}
        >
          {rows.map((row, offset) => (
            <SpanRow
              key={row.index}
              id={`${id}-${row.index}`}
              {...{ row, x, width }}
              position={from + offset}
              selected={row.index === state.selectedRow}
              showService={row.service !== rows.find(({ index }) => index === row.parent)?.service}
              placeClocks={state.placeClocks}
              unresolvedMs={unresolvedMs > 0 ? [ledgerMs - unresolvedMs, ledgerMs] : null}
              onSelect={() => onChange({ selectedRow: row.index })}
              onToggle={() => toggle(row)}
            />
          ))}
        </div>
        <MarkLines {...marks} />
      </div>
    </div>
  );
}
