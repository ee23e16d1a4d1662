import { COUNT_KEYS, groupBy, textOf } from '../../core/filter';
import { cached } from '../../core/lists';
import { lowerMs } from '../../core/model/measure';
import type { Requests } from '../../core/model/request';
import { meanBar } from '../../core/views/bars';
import type { Capped, Group } from '../../protocol/replies';
import type { Subset } from '../../protocol/view-state';
import type { Explorer } from './explorer';
import { metricRow } from './overview';

/** About a screen. The page says how many more there are. */
const MAX_GROUPS = 30;
/** Files with generated attribute names must not make a reply without end. */
const MAX_KEYS = 300;

/** The values that each label has among the requests. */
function labelValues(requests: Requests): Map<string, Set<string>> {
  const keys = new Map<string, Set<string>>();
  for (const labels of new Set(requests.map((request) => request.labels))) {
    for (const key in labels) cached(keys, key, () => new Set<string>()).add(labels[key]!);
  }
  for (const key of COUNT_KEYS) {
    const values = new Set(requests.flatMap((request) => (request.llm && textOf(request, key)) || []));
    if (values.size > 1) keys.set(key, values);
  }
  return keys;
}

/** Labels that tell requests apart come first. */
export function groupKeys(explorer: Explorer, { filter }: Pick<Subset, 'filter'>): { key: string; values: number }[] {
  return explorer.remember('group keys', [filter], () =>
    Array.from(labelValues(explorer.filtered(filter).counted), ([key, values]) => ({ key, values: values.size }))
      .sort((a, b) => Number(b.values > 1) - Number(a.values > 1) || a.key.localeCompare(b.key))
      .slice(0, MAX_KEYS),
  );
}

/** The largest groups, slowest first. Turns and rounds keep their own order. */
export function groups(explorer: Explorer, { filter, key }: Subset & { key: string }): Capped<Group> {
  const filtered = explorer.filtered(filter);
  const all = groupBy(filtered.counted, key);
  const items = all.slice(0, MAX_GROUPS).map(({ value, requests: members }) => {
    const { p50, p95 } = metricRow(members, filtered.scope);
    return { value, requests: members.length, p50, p95, bar: meanBar(members, filtered.scope) };
  });
  if (!COUNT_KEYS.includes(key)) items.sort((a, b) => lowerMs(b.p95)! - lowerMs(a.p95)!);
  return { total: all.length, items };
}
