/** Which requests are the slowest: the one order of the editor's table, the command line, reports and assistants. */
import { lowerMs } from '../model/measure';
import type { RequestRecord, Requests, Scope } from '../model/request';
import { hasScope, headlineScope } from '../model/scopes';
import { lacksFirstContent } from '../stats/cohorts';

/** The set's scope where the request has it, so that it can be held against the others; else its own. */
export const scopeFor = (request: RequestRecord, scope: Scope): Scope =>
  hasScope(request, scope) ? scope : request.scope;

/** Most model requests have no first content on record, so the longest stand in for the slowest. */
export const ranksByTotal = (requests: Requests): boolean =>
  requests.filter(lacksFirstContent).length * 2 > requests.filter(({ llm }) => llm).length;

/** Requests with no model call follow the others, and those with no figure come last, in either direction. */
export function byWait(requests: Requests, scope: Scope, descending: boolean): RequestRecord[] {
  const byTotal = ranksByTotal(requests);
  const entries = requests.map((request) => {
    const ms = lowerMs(request.metric(byTotal ? 'total' : scopeFor(request, scope)));
    if (ms === null) return { request, ms: 0, tier: 2 };
    return { request, ms, tier: request.llm ? 0 : 1 };
  });
  entries.sort((a, b) => a.tier - b.tier || (descending ? b.ms - a.ms : a.ms - b.ms));
  return entries.map(({ request }) => request);
}

export const slowestFirst = (requests: Requests, scope = headlineScope(requests)): RequestRecord[] =>
  byWait(requests, scope, true);
