/** Percentiles do not add up, so a wait is broken down by the means of two cohorts. */
import { lowerMs } from '../model/measure';
import { perList } from '../model/per-list';
import type { RequestRecord, Scope } from '../model/request';
import { measurable } from '../model/scopes';
import { column } from './moments';
import { weightedPercentiles } from './percentile';
import { weightsOf } from './weights';

export interface Cohorts {
  /** The requests that were ranked, in the order given. */
  readonly ranked: readonly RequestRecord[];
  /** P90 and above. */
  readonly slow: readonly RequestRecord[];
  /** The middle half. */
  readonly typical: readonly RequestRecord[];
  /**
   * `known-part` where first content is not recorded: "slow" then means slow up to where the ledger ends. Ranking by
   * the whole call would pick the longest answers, which says nothing of the first token.
   */
  readonly rankedBy: 'first-content' | 'known-part' | 'total';
}

export const lacksFirstContent = (request: RequestRecord): boolean =>
  request.llm && (request.signal === 'none' || request.signal === 'first-byte');

/** What the request's ledger adds up to at this scope. */
export const knownWaitMs = (request: RequestRecord, scope: Scope): number => lowerMs(request.metric(scope)) ?? 0;

/**
 * A ledger that ends at the model call cannot be ranked against one that reaches the first content, or the better
 * instrumented requests would be the slow ones. This keeps the more common kind.
 */
export const comparable = perList((requests: readonly RequestRecord[], scope: Scope): readonly RequestRecord[] => {
  const all = measurable(requests, scope);
  const blind = all.filter(lacksFirstContent);
  if (blind.length === 0) return all;
  return blind.length * 2 > all.length ? blind : all.filter((request) => !lacksFirstContent(request));
});

export function slowAndTypical(requests: readonly RequestRecord[], scope: Scope): Cohorts {
  const ranked = comparable(requests, scope);
  const waitsMs = column(ranked.length, (row) => knownWaitMs(ranked[row]!, scope));
  const [p25Ms, p50Ms, p75Ms, p90Ms] = weightedPercentiles(waitsMs, weightsOf(ranked), [25, 50, 75, 90]) as [
    number,
    number,
    number,
    number,
  ];
  const between = (fromMs: number, toMs: number) =>
    ranked.filter((_, row) => waitsMs[row]! >= fromMs && waitsMs[row]! <= toMs);
  // Where most waits are equal, as with a coarse clock, P90 is a typical wait and only those above it are slow.
  const above = p90Ms === p50Ms ? ranked.filter((_, row) => waitsMs[row]! > p90Ms) : [];
  const middle = between(p25Ms, p75Ms);
  return {
    ranked,
    slow: above.length > 0 ? above : between(p90Ms, Infinity),
    // Two requests have no middle.
    typical: middle.length > 0 && ranked.length > 2 ? middle : ranked,
    rankedBy: scope === 'total' ? 'total' : ranked[0] && lacksFirstContent(ranked[0]) ? 'known-part' : 'first-content',
  };
}
