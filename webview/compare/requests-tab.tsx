import { useEffect } from 'preact/hooks';
import { SIDE_KEYS, type SideKey } from '../../src/core/compare/types';
import { SIDE_NAMES } from '../../src/core/compare/wording';
import { formatCount } from '../../src/core/text/numbers';
import { barLengthMs } from '../../src/core/views/bars';
import type { ComparedRequest, ComparedRequests } from '../../src/protocol/comparison';
import type { Behind } from '../../src/protocol/view-state';
import { Icon, IconButton } from '../components/controls';
import { Figure } from '../components/figure';
import { Note, Section, Waiting } from '../components/section';
import { SliceBar } from '../components/slice-bar';
import { VirtualGrid } from '../components/virtual-grid';
import { useQuery } from '../hooks/use-query';
import { ROW_HEIGHT, useVirtualRows } from '../hooks/use-virtual-rows';
import { ask } from '../host';
import { t, words } from '../language';
import { formatValue } from '../plots/axes';
import { WaterfallView } from '../waterfall/waterfall-view';
import { change, showBehind, type TabProps } from './state';

function useSide({ pair, state, comparison }: TabProps, side: SideKey) {
  const list = useVirtualRows(ROW_HEIGHT);
  const params = { ...pair, side, behind: state.behind, id: state.requestIds[side] };
  const answer = useQuery('comparedRequests', { ...params, ...list.window });
  const chosen = answer.data?.chosen;
  // While the sides are being swapped, an id may belong to the other set.
  const request =
    chosen && !answer.pending ? { set: comparison.sets[side], milestone: pair.milestone, id: chosen.id } : null;
  const waterfall = useQuery('waterfall', request).data;
  useEffect(() => void (chosen && list.reveal(chosen.position)), [chosen?.position, list.element]);
  return { list, params, answer, waitMs: waterfall ? barLengthMs(waterfall.bar) : 0 };
}

function figureTitle(behind: Behind | null, { isWidened }: ComparedRequests): string {
  if (isWidened) return t('Wait');
  if (behind?.kind === 'part') return t('In this step');
  if (behind?.kind === 'metric' && behind.metric === 'timePerOutputToken') return t('Per token');
  return behind?.kind === 'metric' || behind?.kind === 'failed' ? t('Total') : t('Wait');
}

/** Both ends, since some producers' ids differ only at one of them. */
const shortId = (id: string) => (id.length > 9 ? `${id.slice(0, 4)}…${id.slice(-4)}` : id);

const Cells = ({
  row: { id, name, startEpochMs, failed, figure, bar },
  maxMs,
}: {
  row: ComparedRequest;
  maxMs: number;
}) => (
  <>
    <div role="gridcell" class="with-icons" data-tip={`${name}\n${id}`}>
      {failed && <Icon name="error" label={t('Failed or cancelled')} />}
      <span class="clip">{name}</span>
    </div>
    <div role="gridcell" class="muted" data-tip={id}>
      <span class="clip">{shortId(id)}</span>
    </div>
    <div role="gridcell" class="muted">
      {startEpochMs === null ? '–' : formatValue('time', startEpochMs).slice('YYYY-'.length)}
    </div>
    <div role="gridcell" class="number">
      <Figure measure={figure} />
    </div>
    <div role="gridcell">
      <SliceBar bar={bar} maxMs={maxMs} />
    </div>
  </>
);

type SideProps = TabProps & ReturnType<typeof useSide> & { side: SideKey };

function RequestList({ state, comparison, side, list, params, table }: SideProps & { table: ComparedRequests }) {
  const { rows, from, total, chosen } = table;
  const choose = (id: string) => change({ requestIds: { ...state.requestIds, [side]: id } });
  const title = `${t(SIDE_NAMES[side])} · ${words(comparison.names[side])} · ${formatCount(total)}`;

  async function onKeyDown(event: KeyboardEvent): Promise<void> {
    const next = list.positionAfter(event, chosen?.position ?? 0, total);
    if (next === null) return;
    const row = rows[next - from] ?? (await ask('comparedRequests', { ...params, from: next, count: 1 })).rows[0];
    if (row) choose(row.id);
  }

  const widened = table.isWidened && total > 0 && (
    <span class="aside">{t('None on this side, so all are listed.')}</span>
  );
  return (
    <Section class="request-table" title={title} actions={widened}>
      {total === 0 && <Note>{t('This side has no requests.')}</Note>}
      <VirtualGrid
        {...{ list, table, onKeyDown }}
        label={title}
        selected={rows.find(({ id }) => id === chosen?.id)}
        keyOf={({ id }) => id}
        rowProps={({ id }) => ({ onClick: () => choose(id) })}
        cellsOf={(row) => <Cells row={row} maxMs={table.maxMs} />}
      >
        <div role="columnheader">{t('Request')}</div>
        <div role="columnheader">{t('Id')}</div>
        <div role="columnheader">{t('Started (UTC)')}</div>
        <div role="columnheader" class="number">
          {figureTitle(state.behind, table)}
        </div>
        <div role="columnheader">{t('Slices')}</div>
      </VirtualGrid>
    </Section>
  );
}

function OneSide(props: SideProps & { scaleMs: number }) {
  const { state, comparison, side, answer, scaleMs } = props;
  const table = answer.data;
  if (!table) return <Waiting answer={answer} />;
  return (
    <div class="one-side">
      <RequestList {...props} table={table} />
      {table.chosen && (
        <WaterfallView
          title={side === 'before' ? t('A request from before') : t('A request from after')}
          request={{ set: comparison.sets[side], milestone: props.pair.milestone, id: table.chosen.id }}
          leastWaitMs={scaleMs}
          state={state.waterfalls[side]}
          onChange={(waterfall) => change({ waterfalls: { ...state.waterfalls, [side]: waterfall } })}
        />
      )}
    </div>
  );
}

/** The requests behind a figure on each side, and one of each as waterfalls on one scale. */
export function RequestsTab(props: TabProps) {
  const { behind } = props.state;
  const sides = { before: useSide(props, 'before'), after: useSide(props, 'after') };
  const scaleMs = Math.max(sides.before.waitMs, sides.after.waitMs);
  return (
    <>
      {behind && (
        <div class="strip selection" role="status">
          <Icon name="target" />
          <span class="clip" data-tip={behind.title}>
            {behind.title}
          </span>
          <IconButton icon="close" label={t('Clear the selection')} onClick={() => showBehind(null)} />
        </div>
      )}
      <div class="two-sides">
        {SIDE_KEYS.map((side) => (
          <OneSide key={side} {...props} {...sides[side]} side={side} scaleMs={scaleMs} />
        ))}
      </div>
    </>
  );
}
