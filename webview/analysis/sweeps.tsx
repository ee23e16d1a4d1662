/** A load test at several loads: P50 and P95 against load, and where the budget stops holding. */
import { formatCount } from '../../src/core/text/numbers';
import {
  budgetName,
  CURVES,
  holdingText,
  levelWaitText,
  sweepPath,
  sweepTitle,
  type Level,
  type Sweep,
} from '../../src/core/views/sweep';
import { subsetOf, type ViewState } from '../../src/protocol/view-state';
import { Link } from '../components/controls';
import { LegendKey } from '../components/legend-key';
import { Note, Section } from '../components/section';
import { Table, TableRow } from '../components/table';
import { tipOf } from '../components/tooltip';
import { useQuery } from '../hooks/use-query';
import { useSize } from '../hooks/use-size';
import { t, words } from '../language';
import { Axes, scaleOf, ticksOf } from '../plots/axes';
import { Guides } from '../plots/chart';
import { select } from './state';

const MARGIN = { left: 66, right: 8, top: 10, bottom: 22 };
/** Above the scale, for percentiles that fall on a failure. */
const UNANSWERED_ROW = 22;

const selectLevel = ({ key, label }: Level) => select({ kind: 'group', key, value: label });

function SweepPlot({ sweep }: { sweep: Sweep }) {
  const { levels, axis, budget } = sweep;
  const { ref, width, height } = useSize();
  const hasUnanswered = levels.some(({ p95Ms }) => p95Ms === null);
  const top = MARGIN.top + (hasUnanswered ? UNANSWERED_ROW : 0);
  const area = { x: [MARGIN.left, width - MARGIN.right], y: [top, height - MARGIN.bottom] } as const;
  const x = scaleOf({ domain: [-0.5, levels.length - 0.5], log: false }, area.x);
  const y = scaleOf(axis, [area.y[1], area.y[0]]);
  const xTicks = levels.map(({ tick }, value) => ({ value, text: words(tick) }));
  const guides = budget ? [{ kind: 'budget' as const, ms: budget.limitMs, label: '' }] : [];
  return (
    <div class="plots">
      <div class="chart" ref={ref}>
        {width > 0 && (
          <svg role="img" aria-label={words(sweepTitle(sweep))}>
            <Axes {...{ area, width, x, y, xTicks }} yTicks={ticksOf(axis, 'ms', 4)} />
            {hasUnanswered && (
              <g class="axes">
                <text x={area.x[0] - 6} y={MARGIN.top} dy="0.32em" text-anchor="end">
                  {t('no answer')}
                </text>
              </g>
            )}
            <Guides {...{ guides, area }} scale={y} upright={false} />
            {CURVES.map(({ key, name }) => (
              <g>
                <path class={`trend ${name.toLowerCase()}`} d={sweepPath(levels, key, x, y)} />
                {levels.map((level, at) => (
                  <circle
                    class={level[key] === null ? 'level unanswered' : 'level'}
                    cx={x(at)}
                    cy={level[key] === null ? MARGIN.top : y(level[key])}
                    r={3.5}
                    data-tip={tipOf(`${name} ${words(levelWaitText(level[key]))}`, words(level.name))}
                    onClick={() => selectLevel(level)}
                  />
                ))}
              </g>
            ))}
          </svg>
        )}
      </div>
      <div class="legend small">
        {CURVES.map(({ name }) => (
          <LegendKey mark={name.toLowerCase()}>{name}</LegendKey>
        ))}
        {budget && <LegendKey mark="budget">{words(budgetName(budget))}</LegendKey>}
        {axis.log && <span>{t('log scale')}</span>}
      </div>
    </div>
  );
}

const SweepTable = ({ sweep: { levels, budget, notes } }: { sweep: Sweep }) => (
  <div>
    <Table
      headers={[t('Load'), t('Requests'), t('Failed'), 'P50', 'P95']}
      last={budget ? { title: words(budgetName(budget)) } : undefined}
    >
      {levels.map((level) => (
        <TableRow
          name={<Link onClick={() => selectLevel(level)}>{words(level.name)}</Link>}
          figures={[
            formatCount(level.requests),
            formatCount(level.failed),
            words(levelWaitText(level.p50Ms)),
            words(levelWaitText(level.p95Ms)),
          ]}
        >
          {budget && <td class={level.holding!.doubt ? 'muted' : undefined}>{words(holdingText(level))}</td>}
        </TableRow>
      ))}
    </Table>
    <Note>{notes.map(words).join(' ')}</Note>
  </div>
);

export function Sweeps({ view }: { view: ViewState }) {
  const sweeps = useQuery('sweeps', { ...subsetOf(view), selection: null }).data ?? [];
  return sweeps.map((sweep) => (
    <Section class="sweep" title={words(sweepTitle(sweep))}>
      {sweeps.length > 1 && sweep.verdict && <p>{t('{change}.', { change: sweep.verdict })}</p>}
      <div class="columns">
        <SweepPlot sweep={sweep} />
        <SweepTable sweep={sweep} />
      </div>
    </Section>
  ));
}
