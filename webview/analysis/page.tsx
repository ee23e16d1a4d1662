import { useEffect } from 'preact/hooks';
import { undecidedText } from '../../src/core/filter/parse';
import { formatCount } from '../../src/core/text/numbers';
import type { Counts } from '../../src/protocol/replies';
import { countsIn, MAIN_SET, type Tab, type ViewState } from '../../src/protocol/view-state';
import { Button, Tabs } from '../components/controls';
import { FilterBox } from '../components/filter-box';
import { DataChips, MilestoneSwitch, PageWarnings, useIsNarrow } from '../components/page-frame';
import { Settling, Waiting, Warning } from '../components/section';
import { useQuery } from '../hooks/use-query';
import { act, landmarkStore, show, viewStore } from '../host';
import { t, words } from '../language';
import { useStore } from '../store';
import { WhatIfNotes, WhatIfTab } from '../what-if/tab';
import { CallTreeTab } from './call-tree-tab';
import { DiagnosisPanel, ExplanationStrip } from './diagnosis-panel';
import { OverviewTab } from './overview-tab';
import { RequestsTab } from './requests-tab';
import { SelectionStrip } from './selection-strip';
import { SourcesTab } from './sources-tab';
import type { TabProps } from './state';
import { StreamingTab } from './streaming-tab';

const TABS = {
  overview: OverviewTab,
  requests: RequestsTab,
  whatIf: WhatIfTab,
  callTree: CallTreeTab,
  streaming: StreamingTab,
  sources: SourcesTab,
  diagnosis: DiagnosisPanel,
} satisfies Record<Tab, (props: TabProps & { narrow: boolean }) => unknown>;

function Toolbar({ view, counts, tab, narrow }: { view: ViewState; counts?: Counts; tab: Tab; narrow: boolean }) {
  const tabs: { key: Tab; title: string; badge?: number }[] = [
    { key: 'overview', title: t('Overview') },
    ...(narrow ? [{ key: 'diagnosis' as const, title: t('Diagnosis') }] : []),
    { key: 'requests', title: t('Requests') },
    { key: 'whatIf', title: t('What if') },
    { key: 'callTree', title: t('Call tree') },
    { key: 'streaming', title: t('Streaming') },
    { key: 'sources', title: t('Sources'), badge: counts?.problems },
  ];
  return (
    <header class="toolbar">
      <Tabs label={t('Views')} tabs={tabs} active={tab} onSelect={(key) => show({ tab: key })} />
      <MilestoneSwitch sets={[counts]} />
      <div class="tools">
        <DataChips sets={[counts]} />
        <FilterBox
          set={MAIN_SET}
          filter={view.filter}
          invalid={Boolean(counts?.filterError)}
          onChange={(filter) => show({ filter, listed: null })}
        />
        {counts && view.filter && (
          <span class="number muted" role="status">
            {t('{count} of {all}', { count: formatCount(counts.filtered), all: formatCount(counts.all) })}
          </span>
        )}
        <Button icon="list-tree" tip={t('Group by…')} onClick={() => act('breakDownBy')}>
          {t('Group by…')}
        </Button>
        <Button icon="git-compare" tip={t('Compare with…')} onClick={() => act('compareWith')}>
          {t('Compare with…')}
        </Button>
        <Button icon="export" tip={t('Export…')} onClick={() => act('exportReport')}>
          {t('Export…')}
        </Button>
      </div>
    </header>
  );
}

function NoRequests({ counts }: { counts: Counts }) {
  const filtered = counts.all > 0;
  return (
    <div class="status-screen">
      <h1>{filtered ? t('No request matches the filter') : t('These files hold no requests')}</h1>
      <p class="muted">
        {filtered
          ? t(
              'A filter is a list of conditions such as route = /answer or ttft > 1s, with any free text or a trace id.',
            )
          : t('They were read, but have no spans or HAR entries. Sources says what they do hold.')}
      </p>
      <div class="actions">
        {filtered ? (
          <Button primary onClick={() => show({ filter: '' })}>
            {t('Clear the filter')}
          </Button>
        ) : (
          <>
            <Button primary onClick={() => show({ tab: 'sources' })}>
              {t('Show the sources')}
            </Button>
            <Button onClick={() => act('addFiles')}>{t('Add files…')}</Button>
          </>
        )}
      </div>
    </div>
  );
}

/** The page for one set of traces. */
export function AnalysisPage() {
  const view = useStore(viewStore);
  const landmark = useStore(landmarkStore);
  const { ref, narrow } = useIsNarrow();
  const answer = useQuery('counts', countsIn(view));
  const counts = answer.data;
  const tab = view.tab === 'diagnosis' && !narrow ? 'overview' : view.tab;
  const Content = TABS[tab];

  useEffect(() => {
    if (landmark !== 'diagnosis' && landmark !== 'missing-evidence') return;
    if (narrow || tab === 'whatIf') show({ tab: narrow ? 'diagnosis' : 'overview' });
  }, [narrow, landmark]);

  return (
    <div ref={ref} class="page">
      <Toolbar {...{ view, counts, tab, narrow }} />
      <PageWarnings filterError={counts?.filterError} />
      {counts && counts.mayMatch > 0 && <Warning>{words(undecidedText(counts.mayMatch))}</Warning>}
      {counts && view.selection && <SelectionStrip selection={view.selection} counts={counts} />}
      {counts && narrow && tab !== 'diagnosis' && tab !== 'whatIf' && <ExplanationStrip {...{ view, counts }} />}
      {!counts && <Waiting answer={answer} />}
      {counts && (
        <Settling isPending={answer.pending}>
          <div class="page-body">
            <main key={tab} class={`content ${tab}`} tabIndex={0}>
              {counts.filtered === 0 && tab !== 'sources' ? (
                <NoRequests counts={counts} />
              ) : (
                <Content {...{ view, counts, narrow }} />
              )}
            </main>
            {!narrow && counts.filtered > 0 && (
              <aside class="side" aria-label={t('Diagnosis')} tabIndex={0}>
                {tab === 'whatIf' ? <WhatIfNotes view={view} /> : <DiagnosisPanel view={view} counts={counts} />}
              </aside>
            )}
          </div>
        </Settling>
      )}
    </div>
  );
}
