/** The cells of a comparison's tables, which reports and the editor share. */
import {
  SIDE_KEYS,
  type BySide,
  type Comparison,
  type FairnessCheck,
  type GroupChange,
  type GroupFigures,
} from '../compare/types';
import { signedMs, signedRange, VERDICT_NAMES } from '../compare/wording';
import { formatMs, formatShare } from '../text/numbers';
import { METRIC_NAMES } from '../text/names';
import { t } from '../text/translate';

export const STATUS_MARKS: Record<FairnessCheck['status'], string> = { same: '✓', differs: '△', unknown: '?' };

/** Names for the rows of figures, and their cells: before, after, the change, and its interval or verdict. */
export function figureRows({
  figures,
  others,
  isLowerBound,
  change,
}: Pick<Comparison, 'figures' | 'others' | 'isLowerBound' | 'change'>): string[][] {
  const cells = ({ before, after }: BySide<number>, sign = '') => [
    sign + formatMs(before),
    sign + formatMs(after),
    signedMs(after - before),
  ];
  const names = { mean: t('Mean'), p50: 'P50', p95: 'P95' };
  const waits = figures.map(({ statistic, ms, intervalMs }) => [
    names[statistic],
    ...cells(ms, isLowerBound ? '≥ ' : ''),
    intervalMs ? t('95%: {range}', { range: signedRange(intervalMs) }) : t('too few requests'),
  ]);
  const rest = (['timePerOutputToken', 'total'] as const).map((key) => {
    const { ms, verdict } = others[key];
    return [
      t(METRIC_NAMES[key].name),
      ...(ms ? [...cells(ms), t(VERDICT_NAMES[verdict])] : ['', '', '', t('not recorded, or not alike')]),
    ];
  });
  return change && change.scope !== 'total' ? [...waits, ...rest] : waits;
}

/** A group's share, P50 and P95, each as before → after. */
export function groupCells(group: GroupChange): string[] {
  const pair = (show: (figures: GroupFigures) => string) =>
    SIDE_KEYS.map((side) => (group[side] ? show(group[side]) : '–')).join(' → ');
  return [
    pair(({ share }) => formatShare(share)),
    pair(({ p50Ms }) => formatMs(p50Ms)),
    pair(({ p95Ms }) => formatMs(p95Ms)),
  ];
}

export function fairnessText({ values: { before, after } }: FairnessCheck): string {
  if (before === after) return before ?? t('not recorded');
  return `${before ?? t('not recorded')} → ${after ?? t('not recorded')}`;
}
