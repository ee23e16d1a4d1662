import { formatCount, formatMs, formatRange } from '../../src/core/text/numbers';
import { METRIC_NAMES } from '../../src/core/text/names';
import type { Counts } from '../../src/protocol/replies';
import type { Selection } from '../../src/protocol/view-state';
import { Icon, IconButton, Link } from '../components/controls';
import { show } from '../host';
import { t } from '../language';
import { formatValue } from '../plots/axes';
import { PLOT_KINDS } from '../plots/plot-kinds';
import { select } from './state';

export const groupName = (value: string | null): string => value ?? t('(none)');

function describe(selection: Selection): string {
  switch (selection.kind) {
    case 'region': {
      const { title, xUnit } = PLOT_KINDS[selection.plot];
      const x = selection.x.map((value) => formatValue(xUnit, value)).join(' – ');
      return `${t(title)}: ${x}${selection.y ? `, ${formatRange(...selection.y)}` : ''}`;
    }
    case 'cohort':
      return selection.cohort === 'slow' ? t('Slowest 10%') : t('Typical requests');
    case 'percentile':
      return `${t(METRIC_NAMES[selection.metric].name)} ≥ P${selection.percentile}`;
    case 'over-budget':
      return t('Over budget');
    case 'over':
      return `${t(METRIC_NAMES[selection.metric].name)} > ${formatMs(selection.limitMs)}`;
    case 'group':
      return `${selection.key} = ${groupName(selection.value)}`;
    case 'incident':
    case 'finding':
      return selection.title;
  }
}

export function SelectionStrip({ selection, counts }: { selection: Selection; counts: Counts }) {
  const figures = { count: formatCount(counts.selected ?? 0), all: formatCount(counts.filtered) };
  return (
    <div class="strip selection" role="status">
      <Icon name="target" />
      <b>{t('{count} of {all} selected', figures)}</b>
      <span class="clip" data-tip={describe(selection)}>
        {describe(selection)}
      </span>
      <Link onClick={() => show({ diagnosisOf: 'selection' }, 'diagnosis')}>{t('Explain')}</Link>
      <Link onClick={() => show({ tab: 'requests' })}>{t('List')}</Link>
      <IconButton icon="close" label={t('Clear the selection')} onClick={() => select(null)} />
    </div>
  );
}
