import type { Condition } from '../model/condition';
import type { TraceSet } from '../requests/trace-set';
import { isStandIn, standInFor } from '../text/stand-in';
import { alternativesOf, formatCondition, parseFilter } from './parse';

/** A filter as a report on these sets repeats it: with stand-ins where their labels have them. */
export function shareableFilter(text: string, ...sets: readonly TraceSet[]): string {
  const sides = alternativesOf(parseFilter(text));
  const isMasked = ({ key }: Condition) => sets.some(({ maskedKeys }) => maskedKeys?.has(key));
  if (!sides.some(({ conditions }) => conditions.some(isMasked))) return text;
  const shown = (condition: Condition) => {
    const value = String(condition.value);
    return formatCondition(
      isMasked(condition) && !isStandIn(value) ? { ...condition, value: standInFor(value) } : condition,
    );
  };
  return sides.map(({ conditions, words }) => [...conditions.map(shown), ...words].join(' ')).join(' OR ');
}
