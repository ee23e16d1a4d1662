import type { TraceSet } from '../requests/trace-set';
import { isStandIn, standInFor } from '../text/stand-in';
import { formatCondition, parseFilter } from './parse';

/** A filter as a report on these sets repeats it: with stand-ins where their labels have them. */
export function shareableFilter(text: string, ...sets: readonly TraceSet[]): string {
  const { conditions, words } = parseFilter(text);
  const isMasked = (key: string) => sets.some(({ maskedKeys }) => maskedKeys?.has(key));
  if (!conditions.some(({ key }) => isMasked(key))) return text;
  const shown = conditions.map((condition) => {
    const value = String(condition.value);
    return isMasked(condition.key) && !isStandIn(value) ? { ...condition, value: standInFor(value) } : condition;
  });
  return [...shown.map(formatCondition), ...words].join(' ');
}
