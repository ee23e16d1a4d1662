import { formatCount, formatMs, formatShare } from '../../src/core/text/numbers';
import { sliceFill, sliceTitle } from '../../src/core/views/slices';
import type { CallTreeRow } from '../../src/protocol/replies';
import { subsetOf } from '../../src/protocol/view-state';
import { Note, Section, Waiting } from '../components/section';
import { FillLegend } from '../components/slice-legend';
import { StepGrid } from '../components/step-grid';
import { tipOf } from '../components/tooltip';
import { toggled } from '../components/tree-label';
import { useQuery } from '../hooks/use-query';
import { ROW_HEIGHT, useVirtualRows } from '../hooks/use-virtual-rows';
import { show } from '../host';
import { t } from '../language';
import type { TabProps } from './state';

const openWorst = (row: CallTreeRow) => show({ tab: 'requests', requestId: row.worstRequestId }, 'waterfall');

function Cells({ row, maxMs }: { row: CallTreeRow; maxMs: number }) {
  const width = (ms: number) => `${maxMs > 0 ? (100 * ms) / maxMs : 0}%`;
  const own = t('Its own share of the wait: {duration}', { duration: formatMs(row.ownCriticalMs) });
  const numbers = [
    formatMs(row.durationMs),
    formatMs(row.selfMs),
    row.calls < 10 ? String(Number(row.calls.toPrecision(2))) : formatCount(row.calls),
    formatShare(row.requestShare),
  ];
  return (
    <>
      <div role="gridcell" class="number">
        {row.criticalMs > 0 ? formatMs(row.criticalMs) : '–'}
      </div>
      <div role="gridcell" data-tip={tipOf(own, sliceTitle(row.slices))}>
        <div class="slice-bar">
          <div class="run" style={{ width: width(row.ownCriticalMs), background: sliceFill(row.slices) }} />
          <div class="run" style={{ width: width(row.criticalMs - row.ownCriticalMs), background: sliceFill([]) }} />
        </div>
      </div>
      {numbers.map((text) => (
        <div role="gridcell" class="number">
          {text}
        </div>
      ))}
    </>
  );
}

/** The spans of all the selected requests, merged by their path from the root. */
export function CallTreeTab({ view }: TabProps) {
  const list = useVirtualRows(ROW_HEIGHT);
  const collapsed = view.collapsedSteps;
  const answer = useQuery('callTree', { ...subsetOf(view), collapsed, ...list.window });
  const tree = answer.data;
  if (!tree) return <Waiting answer={answer} />;
  const headers = [
    [t('Step'), '', ''],
    [t('Of the wait'), 'number', t('Its share of the critical path, with all below it')],
    [t('Share'), '', t('In colour: its own share. In grey: that of the steps below it.')],
    [t('Duration'), 'number', t('In a request that has it: all its calls, on the critical path or not')],
    [t('Self time'), 'number', t('Its duration less what its children cover')],
    [t('Calls'), 'number', t('Spans in a request that has it')],
    [t('Found in'), 'number', t('The share of requests that have it')],
  ] as const;
  const figures = { count: formatCount(tree.merged), all: formatCount(tree.requests) };
  return (
    <Section class="call-tree" title={view.selection ? t('Merged call tree of the selection') : t('Merged call tree')}>
      <Note>
        {tree.merged < tree.requests
          ? t('Means for each request, from an even sample of {count} out of {all}.', figures)
          : t('Means for each request, out of {all}.', figures)}{' '}
        {t('Double-click a step, or press Enter, for the request in which it takes longest.')}
      </Note>
      <div class="legend">
        <FillLegend fills={tree.rows.map(({ slices }) => slices)} />
      </div>
      <StepGrid
        {...{ list, tree, headers }}
        onToggle={(key) => show({ collapsedSteps: toggled(collapsed, key) })}
        cellsOf={(row) => <Cells row={row} maxMs={tree.maxMs} />}
        onOpen={openWorst}
      />
    </Section>
  );
}
