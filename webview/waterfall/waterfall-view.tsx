import type { ComponentChildren } from 'preact';
import { barLengthMs } from '../../src/core/views/bars';
import type { Waterfall } from '../../src/protocol/replies';
import type { Range, RequestRef, WaterfallState } from '../../src/protocol/view-state';
import { Icon, IconButton, Link, Tabs } from '../components/controls';
import { Section, Settling, Waiting } from '../components/section';
import { SliceLegend } from '../components/slice-legend';
import { useQuery } from '../hooks/use-query';
import { tell } from '../host';
import { t, words } from '../language';
import { SpanDetailsPane } from './span-details';
import { SpanTree } from './span-tree';
import { moved } from './use-zoom';

/** Room after the first content, so that what follows it can be seen to go on. */
const TAIL_ROOM = 1.06;

function rangesOf(
  waterfall: Waterfall,
  state: WaterfallState,
  leastWaitMs: number,
): { wholeMs: Range; shownMs: Range } {
  const [fromMs, toMs] = state.placeClocks ? waterfall.placedMs : waterfall.recordedMs;
  const waitMs = Math.max(barLengthMs(waterfall.bar), leastWaitMs) * TAIL_ROOM;
  const wholeMs: Range = [fromMs, Math.max(toMs, waitMs, fromMs + 1)];
  const toFirstContent = state.extent === 'first-content' && waterfall.scope !== 'total' && waitMs > 0;
  return { wholeMs, shownMs: state.zoomMs ?? (toFirstContent ? [0, waitMs] : wholeMs) };
}

interface WaterfallViewProps {
  readonly title: string;
  readonly request: RequestRef;
  readonly state: WaterfallState;
  /** The axis shows at least this much, so that two waterfalls can share a scale. */
  readonly leastWaitMs?: number;
  /** What opens an estimate of changing the step of this label, where there is one. */
  readonly whatIfOf?: (label: string) => (() => void) | null;
  /** Which request to show. */
  readonly children?: ComponentChildren;
  onChange(state: WaterfallState): void;
}

/** One request's spans on a time axis, with its ledger and the details of the selected span. */
export function WaterfallView(props: WaterfallViewProps) {
  const { title, request, state: saved, leastWaitMs = 0, whatIfOf, children, onChange } = props;
  const answer = useQuery('waterfall', request);
  const waterfall = answer.data;
  if (!waterfall) return <Waiting answer={answer} />;

  // Until the next request has arrived, all parts keep to the one on show.
  const shown = { ...request, id: waterfall.id };
  const state: WaterfallState =
    saved.requestId === shown.id
      ? saved
      : { ...saved, requestId: shown.id, zoomMs: null, selectedRow: null, collapsed: [], unfolded: [] };
  const change = (changes: Partial<WaterfallState>) => onChange({ ...state, ...changes });
  const { wholeMs, shownMs } = rangesOf(waterfall, state, leastWaitMs);
  const zoomBy = (factor: number) => change({ zoomMs: moved(shownMs, wholeMs, factor, 0) });

  const actions = (
    <>
      {waterfall.scope !== 'total' && (
        <Tabs
          small
          label={t('Time on show')}
          tabs={[
            {
              key: 'first-content',
              title: request.milestone === 'final-answer' ? t('To final answer') : t('To first content'),
            },
            { key: 'whole', title: t('Whole request') },
          ]}
          active={state.extent}
          onSelect={(extent) => change({ extent, zoomMs: null })}
        />
      )}
      <label class="input search">
        <Icon name="search" />
        <input
          type="text"
          aria-label={t('Find a span')}
          placeholder={t('Find a span')}
          value={state.search}
          onInput={(event) => change({ search: event.currentTarget.value })}
        />
      </label>
      <IconButton
        icon="flame"
        label={t('Critical path only')}
        pressed={state.criticalOnly}
        onClick={() => change({ criticalOnly: !state.criticalOnly })}
      />
      {state.unfolded.length > 0 && (
        <IconButton icon="fold" label={t('Fold repeated spans')} onClick={() => change({ unfolded: [] })} />
      )}
      <IconButton icon="zoom-in" label={t('Zoom in')} onClick={() => zoomBy(1 / 2)} />
      <IconButton icon="zoom-out" label={t('Zoom out')} onClick={() => zoomBy(2)} />
      <IconButton icon="screen-full" label={t('Reset the zoom')} onClick={() => change({ zoomMs: null })} />
    </>
  );
  const id = waterfall.traceId ?? waterfall.id;
  return (
    <Settling isPending={answer.pending}>
      <Section class="waterfall" title={title} beside={children} actions={actions} landmark="waterfall">
        <div class="waterfall-body">
          <SpanTree key={shown.id} request={shown} {...{ waterfall, state, wholeMs, shownMs }} onChange={change} />
          {state.selectedRow !== null && (
            <SpanDetailsPane
              key={`${shown.id} ${state.selectedRow}`}
              span={{ ...shown, index: state.selectedRow }}
              answeringRule={waterfall.answeringRule}
              whatIfOf={whatIfOf}
              onClose={() => change({ selectedRow: null })}
            />
          )}
        </div>
        <div class="legend small footnote">
          <SliceLegend bars={[waterfall.bar]} />
        </div>
        <p class="note footnote">
          <Link tip={t('Copy this id')} onClick={() => tell('copy', { text: id })}>
            {id}
          </Link>
          {' · '}
          {waterfall.notes.map((note) => `${words(note)} · `)}
          {t('Colour marks the critical path, which is inferred from timing.')}{' '}
          {waterfall.shifted && (
            <>
              {state.placeClocks
                ? t('Spans from other clocks are placed inside their callers.')
                : t('Spans are drawn as their own clocks recorded them.')}{' '}
              <Link onClick={() => change({ placeClocks: !state.placeClocks, zoomMs: null })}>
                {state.placeClocks ? t('Draw them as recorded') : t('Place them')}
              </Link>
            </>
          )}
        </p>
      </Section>
    </Settling>
  );
}
