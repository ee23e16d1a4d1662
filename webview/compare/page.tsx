import { useEffect } from 'preact/hooks';
import { pairOf, pairTitle } from '../../src/protocol/comparison';
import { subjectOf, type Selection, comparisonOf, type ComparisonTab } from '../../src/protocol/view-state';
import { Button, IconButton, Tabs } from '../components/controls';
import { DiagnosisLists } from '../components/diagnosis-lists';
import { FilterBox } from '../components/filter-box';
import { DataChips, MilestoneSwitch, PageWarnings, useIsNarrow } from '../components/page-frame';
import { useLandmark, Waiting } from '../components/section';
import { useQuery } from '../hooks/use-query';
import { act, landmarkStore, setup, show, tell, viewStore } from '../host';
import { t, words } from '../language';
import { useStore } from '../store';
import { CallTreeTab } from './call-tree-tab';
import { GroupsTab } from './groups';
import { RequestsTab } from './requests-tab';
import { change, showBehind, swapSides, type TabProps } from './state';
import { SummaryTab } from './summary-tab';

function showFinding(selection: Selection): void {
  if (selection.kind === 'finding') showBehind({ kind: 'finding', key: selection.handle.key, title: selection.title });
}

function DiagnosisPanel({ comparison }: TabProps) {
  return (
    <div class="diagnosis-panel" ref={useLandmark<HTMLDivElement>('diagnosis')} tabIndex={-1}>
      <DiagnosisLists diagnosis={comparison.diagnosis} onShow={showFinding} />
    </div>
  );
}

const TABS = {
  summary: SummaryTab,
  diagnosis: DiagnosisPanel,
  groups: GroupsTab,
  callTree: CallTreeTab,
  requests: RequestsTab,
} satisfies Record<ComparisonTab, (props: TabProps) => unknown>;

const useCounts = (set: string) => useQuery('counts', { set, filter: '', selection: null, requestId: null }).data;

function Toolbar({ pair, state, comparison, tab, narrow }: TabProps & { tab: ComparisonTab; narrow: boolean }) {
  const tabs: { key: ComparisonTab; title: string }[] = [
    { key: 'summary', title: t('Compare') },
    ...(narrow ? [{ key: 'diagnosis' as const, title: t('Diagnosis') }] : []),
    { key: 'groups', title: t('Groups') },
    { key: 'callTree', title: t('Call tree') },
    { key: 'requests', title: t('Two requests') },
  ];
  const sets = [useCounts(comparison.sets.before), useCounts(comparison.sets.after)];
  return (
    <header class="toolbar">
      <Tabs label={t('Views')} tabs={tabs} active={tab} onSelect={(key) => change({ tab: key })} />
      <MilestoneSwitch sets={sets} />
      <div class="tools">
        <DataChips sets={sets} />
        <FilterBox
          set={comparison.sets.after}
          filter={pair.filter}
          invalid={comparison.filterError !== null}
          onChange={(filter) => show({ filter })}
        />
        <Button icon="arrow-swap" tip={t('Swap before and after')} onClick={() => swapSides(state)}>
          {t('Swap')}
        </Button>
        <Button icon="list-tree" tip={t('Group by…')} onClick={() => act('breakDownBy')}>
          {t('Group by…')}
        </Button>
        <Button icon="export" tip={t('Export…')} onClick={() => act('exportReport')}>
          {t('Export…')}
        </Button>
        <IconButton
          icon="copy"
          label={t('Copy the comparison as Markdown')}
          onClick={() => tell('copyDiagnosis', subjectOf(viewStore.value, null))}
        />
      </div>
    </header>
  );
}

/** The page for two sets of traces, or two parts of one. */
export function ComparisonPage() {
  const view = useStore(viewStore);
  const landmark = useStore(landmarkStore);
  const { ref, narrow } = useIsNarrow();
  const [state, pair] = [comparisonOf(view), pairOf(setup.pair!.source, view)];
  const answer = useQuery('comparison', pair);
  const comparison = answer.data;
  const tab = state.tab === 'diagnosis' && !narrow ? 'summary' : state.tab;
  const Content = TABS[tab];

  useEffect(() => {
    if (landmark === 'diagnosis' || landmark === 'missing-evidence') change({ tab: 'diagnosis' });
  }, [landmark]);

  // Which set is the earlier is known only once both are read, and the user can swap them.
  const title = comparison && words(pairTitle(pair.source, state.swapped, comparison.names));
  useEffect(() => void (title && tell('setTitle', { title })), [title]);

  return (
    <div ref={ref} class="page comparison" aria-busy={answer.pending}>
      {comparison && <Toolbar {...{ pair, state, comparison, tab, narrow }} />}
      <PageWarnings filterError={comparison?.filterError} />
      <div class="working">{(answer.pending || answer.error) && <Waiting answer={answer} />}</div>
      {comparison && (
        <div class="page-body">
          <main key={tab} class={tab === 'requests' ? 'content requests' : 'content'} tabIndex={0}>
            <Content {...{ pair, state, comparison }} />
          </main>
          {/* Two waterfalls need the whole width. */}
          {!narrow && tab !== 'requests' && (
            <aside class="side" aria-label={t('Diagnosis')} tabIndex={0}>
              <DiagnosisPanel {...{ pair, state, comparison }} />
            </aside>
          )}
        </div>
      )}
    </div>
  );
}
