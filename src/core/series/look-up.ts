/** Finds a metric in the table under the spellings that it picks up on its way through Prometheus and Grafana. */
import type { Config } from '../config/schema';
import { memoized } from '../text/memoized';
import { KNOWN_METRICS, PROMETHEUS_NAMES, type KnownMetric } from './known-metrics';

/** Prometheus appends the unit to an OpenTelemetry name, and `_total` to a counter. */
export const plainName = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[.:]/g, '_')
    .replace(/_total$/, '')
    .replace(/_(milliseconds|seconds|ratio)(?=(_sum|_count)?$)/, '');

const BY_NAME = new Map(
  KNOWN_METRICS.flatMap((metric) =>
    [metric.kind === 'histogram' ? `${metric.name}_sum` : metric.name, ...(metric.legend ? [metric.legend] : [])].map(
      (name) => [plainName(name), metric] as const,
    ),
  ),
);

const NAMES_OF_USE = new Set(PROMETHEUS_NAMES.map(plainName));

/** Whether the table knows it, or needs it to divide another by. */
export const isOfUse = (name: string): boolean => NAMES_OF_USE.has(plainName(name));

/** A query that only gathers a gauge over its instances, such as `sum by (pod) (name{…})`. */
const GATHERED =
  /^(?:sum|max|avg) ?(?:(?:by|without) ?\([^)]*\) ?)?\(([\w:.]+)(?:\{[^}]*\})?\)(?: (?:by|without) ?\([^)]*\))?$/;

/** A counter's rate per second, which is how a dashboard shows it. */
const RATE = /i?rate\(([\w:.]+)(?:\{[^}]*\})?\[[^\]]*\]\)/;

const builtIn = memoized((name): KnownMetric | null => {
  const counterName = RATE.exec(name)?.[1];
  if (counterName) {
    const inner = name.replace(RATE, counterName);
    const rated = BY_NAME.get(plainName(GATHERED.exec(inner)?.[1] ?? inner));
    // A rate is smoothed over its window, so it cannot count the requests of a stretch, nor be divided by a counter.
    return rated?.use === 'preemptions' ? rated : null;
  }
  const gathered = BY_NAME.get(plainName(GATHERED.exec(name)?.[1] ?? ''));
  return gathered?.kind === 'gauge' ? gathered : (BY_NAME.get(plainName(name)) ?? null);
});

/** `names.series` in `ttft-lens.json` comes first. A histogram is found by its `_sum`. */
export function lookUp(name: string, { names }: Config): Pick<KnownMetric, 'name' | 'use' | 'outOf'> | null {
  return Object.hasOwn(names.series, name) ? { name, use: names.series[name]! } : builtIn(name);
}
