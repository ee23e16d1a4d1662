/** Series and their values, as people read them. */
import type { Series, SeriesUnit } from '../model/series';
import { formatCount, formatMs, formatShare } from '../text/numbers';

function formatAmount(value: number): string {
  const size = Math.abs(value);
  return (
    (value < 0 ? '−' : '') + (size >= 100 ? formatCount(size) : String(Number(size.toPrecision(size < 10 ? 2 : 3))))
  );
}

export function formatLevel(unit: SeriesUnit, value: number): string {
  if (unit === 'seconds') return formatMs(value * 1000);
  if (unit === 'share') return formatShare(value);
  return formatAmount(value) + (unit === 'per-second' ? '/s' : '');
}

const MOST_LABELS = 2;

/** With the labels that tell it from others of its name, as in `vllm:num_requests_waiting{instance=gpu-2}`. */
export function nameAmong(series: Series, others: readonly Series[]): string {
  const labels = Object.entries(series.labels)
    .filter(([key, value]) => others.some(({ name, labels }) => name === series.name && labels[key] !== value))
    .slice(0, MOST_LABELS)
    .map(([key, value]) => `${key}=${value}`);
  return labels.length === 0 ? series.name : `${series.name}{${labels.join(', ')}}`;
}
