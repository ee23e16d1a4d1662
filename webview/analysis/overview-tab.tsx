import { formatMs, formatRange } from '../../src/core/text/numbers';
import type { Overview, Summary } from '../../src/protocol/replies';
import { subsetOf, type PlotKey, type ViewState } from '../../src/protocol/view-state';
import { Link, Tabs } from '../components/controls';
import { Settling, Waiting } from '../components/section';
import { tipOf } from '../components/tooltip';
import { useQuery } from '../hooks/use-query';
import { show } from '../host';
import { t, words } from '../language';
import { PLOT_KINDS } from '../plots/plot-kinds';
import { Budgets } from './budgets';
import { Groups } from './groups';
import { Ranking } from './ranking';
import { MetricTable } from './metric-table';
import { RequestPlot } from './request-plot';
import { RequestWaterfall } from './requests-tab';
import type { TabProps } from './state';
import { Steps } from './steps';
import { Bars, Sentences } from './summary';
import { Sweeps } from './sweeps';

const PLOTS: readonly PlotKey[] = ['time', 'distribution', 'inputTokens', 'inFlight'];
const NEED_START_TIMES: readonly PlotKey[] = ['time', 'inFlight'];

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

function Scopes({ view, overview }: { view: ViewState; overview: Overview }) {
  const whole = overview.scope === 'total' || overview.lacksFirstContent;
  const byScope =
    view.milestone === 'final-answer' ? t('Time to the final answer, by scope') : t('First-token time by scope');
  return (
    <details class="scopes">
      <summary>{whole ? t('What is known') : byScope}</summary>
      <MetricTable rows={overview.metrics} requests={overview.requests}>
        {overview.estimate && <EstimateRow estimate={overview.estimate} />}
      </MetricTable>
      {!view.showBudgets && <Link onClick={() => show({ showBudgets: true }, 'budgets')}>{t('Check budgets')}</Link>}
    </details>
  );
}

/** Chooses the request below. With none chosen it is the slowest. */
function Examples({ view, counts, examples }: TabProps & { examples: Summary['examples'] }) {
  const tabs = [
    { key: '', title: view.selection ? t('Slowest selected') : t('Slowest') },
    ...examples.map(({ name, requestId }) => ({ key: requestId, title: words(name) })),
  ];
  const active = view.requestId === counts.requestId ? (view.requestId ?? '') : '';
  if (!tabs.some(({ key }) => key === active)) tabs.push({ key: active, title: t('Chosen') });
  const choose = (key: string) => show(key === '' ? { requestId: null } : { requestId: key, selection: null });
  return (
    <>
      <Tabs small label={t('Which request')} tabs={tabs} active={active} onSelect={choose} />
      <Link onClick={() => show({ tab: 'requests' })}>{t('List them')}</Link>
    </>
  );
}

export function OverviewTab({ view, counts }: TabProps) {
  const filtered = { ...subsetOf(view), selection: null };
  const answer = useQuery('overview', filtered);
  const summary = useQuery('summary', filtered);
  const overview = answer.data;
  if (!overview) return <Waiting answer={answer} />;
  const plots = PLOTS.filter((key) => overview.hasStartTimes || !NEED_START_TIMES.includes(key));
  const plot = plots.includes(view.plot) ? view.plot : plots[0]!;
  return (
    <Settling isPending={summary.pending}>
      <Sentences overview={overview} answer={summary} />
      <Sweeps view={view} />
      <Bars overview={overview} summary={summary.data} />
      {view.showBudgets && <Budgets view={view} />}
      {view.groupBy !== null && <Groups view={view} groupKey={view.groupBy} />}
      {view.groupBy !== null && <Ranking view={view} groupKey={view.groupBy} />}
      <div class="columns">
        <section class="section plots" aria-label={t('Plots')}>
          <div class="section-head">
            <Tabs
              small
              label={t('Plots')}
              tabs={plots.map((key) => ({ key, title: t(PLOT_KINDS[key].title) }))}
              active={plot}
              onSelect={(key) => show({ plot: key })}
            />
          </div>
          <RequestPlot key={plot} view={view} plot={plot} incidents={summary.data?.incidents} />
        </section>
        <div>
          <Steps view={view} />
          <Scopes view={view} overview={overview} />
        </div>
      </div>
      <RequestWaterfall {...{ view, counts }} title={t('One request')}>
        {counts.filtered > 1 && <Examples {...{ view, counts }} examples={summary.data?.examples ?? []} />}
      </RequestWaterfall>
    </Settling>
  );
}
