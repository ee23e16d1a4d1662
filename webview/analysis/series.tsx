import type { ComponentChildren } from 'preact';
import type { Axis } from '../../src/core/views/axes';
import { subsetOf, type Range, type ViewState } from '../../src/protocol/view-state';
import { Link } from '../components/controls';
import { useQuery } from '../hooks/use-query';
import { act, show } from '../host';
import { t, words } from '../language';
import { SeriesStrip } from '../plots/series-strip';
import { select } from './state';

interface SeriesProps {
  readonly view: ViewState;
  readonly axis: Axis;
  /** Such as incidents. */
  readonly marked: readonly Range[];
  /** The plot's legend, which goes under them. */
  readonly children: ComponentChildren;
}

/** The metrics under the plot over time, on its axis and with its selection. */
export function Series({ view, axis, marked, children }: SeriesProps) {
  const { selection, chosenSeries = null } = view;
  const { data } = useQuery('series', { ...subsetOf(view), chosen: chosenSeries });
  if (!data) return <>{children}</>;
  const { isOpen, lines, others } = data;
  const selected = selection?.kind === 'region' && selection.plot === 'time' ? selection.x : null;
  const onSelect = (x: Range | null) => (x || selection) && select(x && { kind: 'region', plot: 'time', x, y: null });
  return (
    <>
      {lines.map((line) => (
        <SeriesStrip key={line.key} {...{ line, axis, marked, selected, onSelect }} hasSelection={selection !== null} />
      ))}
      {children}
      <div class="legend small series-actions">
        {isOpen && lines.length + others.length === 0 && (
          <span>{t('The metrics are of another time than these requests.')}</span>
        )}
        {others.length > 0 && (
          <select
            class="field"
            aria-label={t('Another metric')}
            value={others.some(({ key }) => key === chosenSeries) ? chosenSeries! : ''}
            onChange={({ currentTarget }) => show({ chosenSeries: currentTarget.value || null })}
          >
            <option value="">{t('Another metric')}</option>
            {others.map(({ key, title }) => (
              <option value={key}>{words(title)}</option>
            ))}
          </select>
        )}
        <Link onClick={() => act('addMetrics')}>{t('Add metrics…')}</Link>
      </div>
    </>
  );
}
