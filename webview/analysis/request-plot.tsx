import { PERCEIVED_LIMITS_MS } from '../../src/core/budgets/presets';
import { formatMs } from '../../src/core/text/numbers';
import { METRIC_NAMES } from '../../src/core/text/names';
import type { IncidentView, Plot } from '../../src/protocol/replies';
import { MAIN_SET, subsetOf, type PlotKey, type ViewState } from '../../src/protocol/view-state';
import { Note, Waiting } from '../components/section';
import { FillLegend } from '../components/slice-legend';
import { useQuery } from '../hooks/use-query';
import { ask, show } from '../host';
import { t, words } from '../language';
import { Chart, type Guide } from '../plots/chart';
import { PLOT_KINDS } from '../plots/plot-kinds';
import { Series } from './series';
import { select } from './state';
import { LegendKey } from '../components/legend-key';

function budgetLabel(ms: number, { budgetScope, isGuideline }: Plot): string {
  const limit = formatMs(ms);
  const label = isGuideline ? t('{limit} guideline', { limit }) : t('{limit} budget', { limit });
  return budgetScope ? `${label} (${t(METRIC_NAMES[budgetScope].name)})` : label;
}

function guidesOf(key: PlotKey, plot: Plot): Guide[] {
  const { budgetMs, scope } = plot;
  const budget: Guide[] =
    budgetMs === null ? [] : [{ kind: 'budget', ms: budgetMs, label: budgetLabel(budgetMs, plot) }];
  if (key !== 'distribution' || scope === 'total') return budget;
  return [
    ...budget,
    { kind: 'perception', ms: PERCEIVED_LIMITS_MS.comfortable, label: t('comfortable up to here') },
    { kind: 'perception', ms: PERCEIVED_LIMITS_MS.uneasy, label: t('uneasy') },
    { kind: 'perception', ms: PERCEIVED_LIMITS_MS.givenUp, label: t('given up') },
  ];
}

interface RequestPlotProps {
  readonly view: ViewState;
  readonly plot: PlotKey;
  readonly incidents?: readonly IncidentView[];
}

/** A plot of the filtered requests. Dragging selects some, and a click on one opens it. */
export function RequestPlot({ view, plot: key, incidents = [] }: RequestPlotProps) {
  const answer = useQuery('plot', { ...subsetOf(view), plot: key });
  const plot = answer.data;
  const { axes, xUnit, whenEmpty } = PLOT_KINDS[key];
  if (!plot || plot.requests === 0) {
    return <div class="chart empty">{plot ? <Note>{t(whenEmpty)}</Note> : <Waiting answer={answer} />}</div>;
  }
  const { selection } = view;
  const label = t(axes, { figure: t(METRIC_NAMES[plot.scope].name) });
  const guides = guidesOf(key, plot);
  const slices = plot.dots.flatMap(({ slice }) => (slice ? [[slice]] : []));
  const stretches = (xUnit === 'time' ? incidents : []).map(({ fromEpochMs, untilEpochMs, mark }) => ({
    range: [fromEpochMs, untilEpochMs ?? plot.x.domain[1]] as const,
    label: words(mark),
  }));
  const [step] = plot.trend;
  const legend = (
    <div class="legend small">
      <span>{label}</span>
      {step && <LegendKey mark="p50">P50</LegendKey>}
      {step && <LegendKey mark="p95">P95</LegendKey>}
      {key !== 'distribution' && guides[0] && guides[0].ms <= plot.y.domain[1] && (
        <LegendKey mark="budget">{guides[0].label}</LegendKey>
      )}
      {plot.bounded > 0 &&
        (key === 'distribution' ? (
          <span>{t('at their lower bounds')}</span>
        ) : (
          <LegendKey mark="ring">{t('lower bound')}</LegendKey>
        ))}
      {slices.length > 0 && <span>{t('Slow requests, by where they lost time:')}</span>}
      <FillLegend fills={slices} />
      {(plot.x.log || plot.y.log) && <span>{t('log scale')}</span>}
      <span class="hint">{t('Drag to explain')}</span>
    </div>
  );
  return (
    <>
      <Chart
        {...{ label, plot, xUnit, guides, stretches }}
        hasSelection={selection !== null}
        region={selection?.kind === 'region' && selection.plot === key ? selection : null}
        onRegion={(region) => (region || selection) && select(region && { kind: 'region', plot: key, ...region })}
        onDot={async ({ index, selected }) => {
          const requestId = await ask('requestId', { set: MAIN_SET, index });
          show({ requestId, listed: null, selection: selected ? selection : null, diagnosisOf: 'request' });
        }}
      />
      {key === 'time' ? (
        <Series view={view} axis={plot.x} marked={stretches.map(({ range }) => range)}>
          {legend}
        </Series>
      ) : (
        legend
      )}
    </>
  );
}
