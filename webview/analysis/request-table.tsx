import { useEffect, useRef } from 'preact/hooks';
import { formatCount } from '../../src/core/text/numbers';
import { METRIC_NAMES } from '../../src/core/text/names';
import type {
  Cell,
  Column,
  RequestRow,
  RequestTable as Table,
  RequestTable as RequestTableReply,
} from '../../src/protocol/replies';
import { subsetOf, type Sort, type ViewState } from '../../src/protocol/view-state';
import { Icon, IconButton, Link } from '../components/controls';
import { Figure } from '../components/figure';
import { Note, Section, Waiting } from '../components/section';
import { SliceBar } from '../components/slice-bar';
import { tipOf } from '../components/tooltip';
import { VirtualGrid } from '../components/virtual-grid';
import { useQuery } from '../hooks/use-query';
import { ROW_HEIGHT, useVirtualRows } from '../hooks/use-virtual-rows';
import { act, ask, show } from '../host';
import { t, words } from '../language';
import { formatValue } from '../plots/axes';
import type { TabProps } from './state';

/** The least width in pixels, and the share of what is left over. */
const WIDTHS: Record<Column['kind'] | 'name' | 'wait' | 'bar', [number, number]> = {
  name: [150, 1.5],
  text: [96, 0.8],
  time: [164, 0],
  count: [100, 0],
  measure: [112, 0],
  wait: [112, 0],
  bar: [120, 2],
};

function layoutOf(columns: readonly Column[]) {
  const widths = [WIDTHS.name, WIDTHS.wait, WIDTHS.bar, ...columns.map(({ kind }) => WIDTHS[kind])];
  return {
    '--columns': widths.map(([least, share]) => (share ? `minmax(${least}px, ${share}fr)` : `${least}px`)).join(' '),
    minWidth: `${widths.reduce((total, [least]) => total + least, 0)}px`,
  };
}

/** As many of the usual columns as fit. Those that the user chose all stay, and scroll. */
function fitting(columns: readonly Column[], width: number): Column[] {
  let left = width - WIDTHS.name[0] - WIDTHS.wait[0] - WIDTHS.bar[0];
  return columns.filter(({ kind }) => (left -= WIDTHS[kind][0]) >= 0);
}

const isNumeric = ({ kind }: Column) => kind === 'count' || kind === 'measure';

function waitTitle({ scope, isVoice }: Pick<RequestTableReply, 'scope' | 'isVoice'>, { milestone }: ViewState): string {
  if (scope === 'total') return t('Total');
  if (milestone === 'final-answer') return t('Final answer');
  return isVoice ? t('First audio') : t('First token');
}

function Header({ column, sort }: { column: Column; sort: Sort }) {
  const sorted = sort.column === column.key;
  const descending = sorted ? !sort.descending : isNumeric(column);
  return (
    <div
      class={isNumeric(column) ? 'number' : ''}
      role="columnheader"
      aria-sort={sorted ? (sort.descending ? 'descending' : 'ascending') : undefined}
    >
      <button
        type="button"
        data-tip={tipOf(column.title, column.formula)}
        onClick={() => show({ sort: { column: column.key, descending } })}
      >
        <span class="clip">{words(column.title)}</span>
        {sorted && <Icon name={sort.descending ? 'arrow-down' : 'arrow-up'} />}
      </button>
    </div>
  );
}

function CellText({ cell, column }: { cell: Cell; column: Column }) {
  if (cell === null) return <span class="muted">–</span>;
  if (typeof cell === 'object') return <Figure measure={cell} />;
  if (typeof cell === 'string') return <span data-tip={cell}>{cell}</span>;
  return <>{formatValue(column.kind === 'time' ? 'time' : 'count', cell)}</>;
}

function Cells({ row, table }: { row: RequestRow; table: Table }) {
  const otherScope = row.scope !== table.scope && t(METRIC_NAMES[row.scope].name);
  return (
    <>
      <div role="gridcell" class="with-icons">
        {row.status === 'error' && <Icon name="error" label={t('Failed')} />}
        {row.status === 'cancelled' && <Icon name="circle-slash" label={t('Cancelled')} />}
        {row.cacheHit && <Icon name="database" label={t('Cache hit')} />}
        <span class="clip" data-tip={`${row.name}\n${row.id}`}>
          {row.name}
        </span>
      </div>
      <div role="gridcell" class="number">
        {otherScope && (
          <Icon
            name="info"
            label={
              row.llm ? t('Another scope: {scope}', { scope: otherScope }) : t('No model call: this is its total time')
            }
          />
        )}{' '}
        <Figure measure={row.ttft} />
      </div>
      <div role="gridcell">
        <SliceBar bar={row.bar} maxMs={table.maxMs} />
      </div>
      {table.columns.map((column, index) => (
        <div role="gridcell" class={isNumeric(column) ? 'number' : 'clip'}>
          <CellText cell={row.cells[index] ?? null} column={column} />
        </div>
      ))}
    </>
  );
}

export function RequestTable({ view, counts }: TabProps) {
  const list = useVirtualRows(ROW_HEIGHT);
  const { sort, columns, listed, listsAll } = view;
  const subset = { ...subsetOf(view), ...(listed && { filter: '', selection: listed }) };
  const params = { ...subset, sort, onlyModelRequests: !listsAll };
  const answer = useQuery('requests', { ...params, columns, ...list.window });
  const table =
    answer.data && (columns ? answer.data : { ...answer.data, columns: fitting(answer.data.columns, list.width) });
  const selectedId = counts.requestId;
  const place = useQuery('requestPosition', selectedId === null ? null : { ...params, id: selectedId });
  const position = place.data ?? -1;
  const revealed = useRef<string | null>(null);

  // A new order starts at its top; a new selected request comes into view.
  useEffect(() => list.reveal(0), [JSON.stringify(params)]);
  useEffect(() => {
    if (place.pending || !list.element || revealed.current === selectedId) return;
    revealed.current = selectedId;
    list.reveal(Math.max(0, position));
  });
  if (!table) return <Waiting answer={answer} />;

  const { rows, from, total } = table;

  async function onKeyDown(event: KeyboardEvent): Promise<void> {
    if (event.target !== event.currentTarget) return;
    if (event.key === 'Enter') return show({ diagnosisOf: 'request' }, 'waterfall');
    const chosenAt = rows.findIndex(({ id }) => id === (view.requestId ?? selectedId));
    const next = list.positionAfter(event, chosenAt >= 0 ? from + chosenAt : position, total);
    if (next === null) return;
    const row = rows[next - from] ?? (await ask('requests', { ...params, columns: [], from: next, count: 1 })).rows[0];
    if (row) show({ requestId: row.id });
  }

  const wait: Column = {
    key: 'ttft',
    kind: 'measure',
    title: waitTitle(table, view),
    formula: t(METRIC_NAMES[table.scope].name),
  };
  const count = formatCount(total);
  const usualTitle = view.selection ? t('Selected requests · {count}', { count }) : t('Requests · {count}', { count });
  const title = listed ? t('Requests behind the finding · {count}', { count }) : usualTitle;
  const actions = (
    <>
      {table.byTotal && sort.column === wait.key && (
        <span class="aside">{t('Ordered by total time, since first content is not recorded.')}</span>
      )}
      {table.others > 0 && (
        <Link onClick={() => show({ listsAll: !listsAll })}>
          {listsAll
            ? t('Hide the {count} with no model call', { count: formatCount(table.others) })
            : t('Show {count} more with no model call', { count: formatCount(table.others) })}
        </Link>
      )}
      {listed && <Link onClick={() => show({ listed: null })}>{t('Back to the full list')}</Link>}
      <IconButton icon="settings" label={t('Choose columns…')} onClick={() => act('chooseColumns')} />
    </>
  );
  return (
    <Section class="request-table" title={title} actions={actions}>
      {total === 0 && <Note>{t('The selection holds no request.')}</Note>}
      <VirtualGrid
        {...{ list, table, onKeyDown }}
        label={t('Requests')}
        style={layoutOf(table.columns)}
        selected={rows.find(({ id }) => id === selectedId)}
        keyOf={({ id }) => id}
        rowProps={({ id }) => ({
          onClick: () => show({ requestId: id }),
          onDblClick: () => show({ tab: 'requests', diagnosisOf: 'request' }),
        })}
        cellsOf={(row) => <Cells row={row} table={table} />}
      >
        <Header column={{ key: 'name', title: t('Request'), kind: 'text', formula: null }} sort={sort} />
        <Header column={wait} sort={sort} />
        <div role="columnheader">{t('Slices')}</div>
        {table.columns.map((column) => (
          <Header column={column} sort={sort} />
        ))}
      </VirtualGrid>
    </Section>
  );
}
