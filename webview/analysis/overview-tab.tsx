import { formatCount, formatMs, formatRange } from '../../src/core/text/numbers';
import type { Overview } from '../../src/protocol/replies';
import { subsetOf, type PlotKey } from '../../src/protocol/view-state';
import { Link, Tabs } from '../components/controls';
import { LabelledBars } from '../components/labelled-bars';
import { switchTo } from '../components/page-frame';
import { Section, Waiting } from '../components/section';
import { SliceLegend } from '../components/slice-legend';
import { tipOf } from '../components/tooltip';
import { useQuery } from '../hooks/use-query';
import { act, show } from '../host';
import { t, words } from '../language';
import { PLOT_KINDS } from '../plots/plot-kinds';
import { Budgets } from './budgets';
import { Groups } from './groups';
import { MetricTable } from './metric-table';
import { RequestPlot } from './request-plot';
import { RequestsTab } from './requests-tab';
import { select, type TabProps } from './state';

const PLOTS: readonly PlotKey[] = ['time', 'distribution', 'inputTokens', 'inFlight'];

function Headline({ overview }: { overview: Overview }) {
  const { headline, detail, uncounted, lacksFirstContent, otherMilestone } = overview;
  const items = [
    ...detail.map(({ text, selects }) =>
      selects ? <Link onClick={() => select(selects)}>{words(text)}</Link> : words(text),
    ),
    uncounted > 0 && t('{count} more with no first token to count', { count: formatCount(uncounted) }),
    otherMilestone && (
      <Link onClick={() => switchTo(otherMilestone)}>
        {otherMilestone === 'final-answer'
          ? t('see the wait for the final answer')
          : t('see the wait for the first content')}
      </Link>
    ),
    lacksFirstContent && (
      <Link onClick={() => show({ diagnosisOf: 'set' }, 'missing-evidence')}>{t('how to record the rest')}</Link>
    ),
  ];
  return (
    <div>
      <h1>{words(headline)}</h1>
      <p class="subline">{items.filter(Boolean).map((item, index) => [index > 0 && ' · ', item])}</p>
    </div>
  );
}

function CohortBars({ overview: { cohorts, scope, metrics, unknownSlices } }: { overview: Overview }) {
  const atLeast = metrics.find(({ metric }) => metric === scope)?.p50.basis === 'bounded';
  const bars = cohorts.map(({ cohort, name, requests, bar }) => ({
    bar,
    atLeast,
    label: words(name),
    tip:
      cohort === 'slow'
        ? t('The mean of the {count} at P90 and above', { count: formatCount(requests) })
        : t('The mean of the middle half: {count} in all', { count: formatCount(requests) }),
    onClick: () => select({ kind: 'cohort', cohort }),
  }));
  return (
    <div>
      <LabelledBars bars={bars} />
      <div class="legend">
        <SliceLegend bars={cohorts.map(({ bar }) => bar)} />
        {unknownSlices.length > 0 && (
          <span>
            {t('Not recorded: {slices}.', { slices: unknownSlices.join(', ') })}{' '}
            {unknownSlices.includes('T2') && <Link onClick={() => act('addFiles')}>{t('Add a HAR…')}</Link>}
          </span>
        )}
      </div>
    </div>
  );
}

const EstimateRow = ({ estimate: { ms, intervalMs } }: { estimate: NonNullable<Overview['estimate']> }) => (
  <tr data-tip={tipOf(t('An estimate, not a measurement'), t("From the call's duration against its output tokens."))}>
    <th scope="row">
      {t('Model call')} <span class="aside">{t('estimated')}</span>
    </th>
    <td class="number muted" colSpan={3}>
      {t('about {duration} (95%: {range})', { duration: formatMs(ms), range: formatRange(...intervalMs) })}
    </td>
  </tr>
);

export function OverviewTab({ view, counts }: TabProps) {
  const answer = useQuery('overview', { ...subsetOf(view), selection: null });
  const overview = answer.data;
  if (!overview) return <Waiting answer={answer} />;
  const whole = overview.scope === 'total' || overview.lacksFirstContent;
  const byScope =
    view.milestone === 'final-answer' ? t('Time to the final answer, by scope') : t('First-token time by scope');
  const budgetsLink = !view.showBudgets && (
    <Link onClick={() => show({ showBudgets: true }, 'budgets')}>{t('Check budgets')}</Link>
  );
  return (
    <>
      <Headline overview={overview} />
      {overview.cohorts.length > 0 && <CohortBars overview={overview} />}
      {view.showBudgets && <Budgets view={view} />}
      {view.groupBy !== null && <Groups view={view} groupKey={view.groupBy} />}
      <div class="columns">
        <Section title={whole ? t('What is known') : byScope} actions={budgetsLink}>
          <MetricTable rows={overview.metrics} requests={overview.requests}>
            {overview.estimate && <EstimateRow estimate={overview.estimate} />}
          </MetricTable>
        </Section>
        <section class="section" aria-label={t('Plots')}>
          <div class="section-head">
            <Tabs
              small
              label={t('Plots')}
              tabs={PLOTS.map((key) => ({ key, title: t(PLOT_KINDS[key].title) }))}
              active={view.plot}
              onSelect={(plot) => show({ plot })}
            />
          </div>
          <RequestPlot key={view.plot} view={view} plot={view.plot} />
        </section>
      </div>
      <RequestsTab view={view} counts={counts} />
    </>
  );
}
