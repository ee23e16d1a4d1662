import { useState } from 'preact/hooks';
import { formatMs, signedMs } from '../../src/core/text/numbers';
import { sliceFill, sliceTitle } from '../../src/core/views/slices';
import type { ComparedStep } from '../../src/protocol/comparison';
import { Note, Section, Waiting } from '../components/section';
import { FillLegend } from '../components/slice-legend';
import { StepGrid } from '../components/step-grid';
import { toggled } from '../components/tree-label';
import { useQuery } from '../hooks/use-query';
import { ROW_HEIGHT, useVirtualRows } from '../hooks/use-virtual-rows';
import { t, words } from '../language';
import { ChangeBar } from './change-bar';
import { showBehind, type TabProps } from './state';

function Cells({ row: { criticalMs, ownChangeMs, slices }, maxMs }: { row: ComparedStep; maxMs: number }) {
  const { before, after } = criticalMs;
  const figure = (ms: number | null) => (ms === null ? t('absent') : ms > 0 ? formatMs(ms) : '–');
  const cell = (text: string) => (
    <div role="gridcell" class="number">
      {text}
    </div>
  );
  return (
    <>
      {cell(before || after ? signedMs((after ?? 0) - (before ?? 0)) : '–')}
      <div role="gridcell" data-tip={words(sliceTitle(slices))}>
        <ChangeBar ms={ownChangeMs} rangeMs={[-maxMs, maxMs]} fill={sliceFill(slices)} />
      </div>
      {cell(before || after ? signedMs(ownChangeMs) : '–')}
      {cell(figure(before))}
      {cell(figure(after))}
    </>
  );
}

/** The spans of both sides, merged by their path from the root, with each step's change. */
export function CallTreeTab({ pair }: TabProps) {
  const list = useVirtualRows(ROW_HEIGHT);
  const [toggledKeys, setToggledKeys] = useState<string[]>([]);
  const answer = useQuery('comparedTree', { ...pair, toggled: toggledKeys, ...list.window });
  const tree = answer.data;
  if (!tree) return <Waiting answer={answer} />;
  const share = t('Its share of the critical path, with all below it');
  const own = t('The change in its own share of the wait, without the steps below it');
  const headers = [
    [t('Step'), '', ''],
    [t('Change'), 'number', share],
    [t('Faster ↔ slower'), 'centred', own],
    [t('Own change'), 'number', own],
    [t('Before'), 'number', share],
    [t('After'), 'number', share],
  ] as const;
  return (
    <Section class="call-tree" title={t('Merged call tree')}>
      <Note>
        {tree.isSampled
          ? t('Means for each request of an even sample, as recorded, with the traffic mix in them.')
          : t('Means for each request, as recorded, with the traffic mix in them.')}{' '}
        {t('Double-click a step, or press Enter, for its slowest request on each side.')}
      </Note>
      <div class="legend">
        <FillLegend fills={tree.rows.map(({ slices }) => slices)} />
      </div>
      <StepGrid
        {...{ list, tree, headers }}
        onToggle={(key) => setToggledKeys(toggled(toggledKeys, key))}
        cellsOf={(row) => <Cells row={row} maxMs={tree.maxChangeMs} />}
        onOpen={(row) => showBehind(null, row.worstRequestIds)}
      />
    </Section>
  );
}
