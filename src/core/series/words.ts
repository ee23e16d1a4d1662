/** Series and their values, as people read them. */
import { cached, groupInto } from '../lists';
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

/** A process that the traces do not name may or may not be one of theirs, so its metric says whose it is. */
export function withOwner(name: string, { labels }: Series, traced: ReadonlySet<string | null>): string {
  const key = labels.service === undefined ? 'job' : 'service';
  const owner = labels[key];
  if (owner === undefined || traced.has(owner) || name.includes(`${key}=${owner}`)) return name;
  return name.endsWith('}') ? `${name.slice(0, -1)}, ${key}=${owner}}` : `${name}{${key}=${owner}}`;
}

const MOST_LABELS = 2;

/** Names each of these with the labels that tell it from others of its name, as in `disk_queue{instance=db-2}`. */
export function namesAmong(all: readonly Series[]): (series: Series) => string {
  const byName = groupInto(all, ({ name }) => name);
  const varying = new Map<string, boolean>();
  return ({ name, labels }) => {
    const varies = (key: string) =>
      cached(varying, `${name}\n${key}`, () => new Set(byName.get(name)?.map((other) => other.labels[key])).size > 1);
    const telling = Object.keys(labels).filter(varies).slice(0, MOST_LABELS);
    return telling.length === 0 ? name : `${name}{${telling.map((key) => `${key}=${labels[key]}`).join(', ')}}`;
  };
}
