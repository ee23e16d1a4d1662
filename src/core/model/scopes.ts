/** Scopes are never mixed in one figure: this picks one for a set, and cuts each ledger down to it. */
import { perList } from './per-list';
import { FIRST_TOKEN_SCOPES, type FirstTokenScope, type MetricKey, type RequestRecord, type Scope } from './request';

const WIDEST_FIRST: readonly Scope[] = ['total', ...FIRST_TOKEN_SCOPES];

export const isFirstToken = (metric: MetricKey): metric is FirstTokenScope =>
  (FIRST_TOKEN_SCOPES as readonly string[]).includes(metric);

export const isWithin = (inner: Scope, outer: Scope): boolean =>
  inner === outer || WIDEST_FIRST.indexOf(inner) > WIDEST_FIRST.indexOf(outer);

/** Whether the request has a figure and a ledger at this scope. */
export function hasScope(request: RequestRecord, scope: Scope): boolean {
  const inReach = scope === 'total' ? !request.llm : request.llm && isWithin(scope, request.scope);
  return inReach && request.metric(scope).basis !== 'unknown';
}

/** The widest scope that most model requests have; `total` where there is no model request. */
export const headlineScope = perList<RequestRecord, void, Scope>((requests) => {
  const counts = FIRST_TOKEN_SCOPES.map(() => 0);
  let modelCount = 0;
  for (const request of requests) {
    if (!request.llm) continue;
    modelCount++;
    for (let at = Math.max(0, WIDEST_FIRST.indexOf(request.scope) - 1); at < counts.length; at++) {
      if (request.metric(FIRST_TOKEN_SCOPES[at]!).basis !== 'unknown') counts[at]!++;
    }
  }
  const most = Math.max(...counts);
  if (most === 0) return 'total';
  return FIRST_TOKEN_SCOPES[counts.findIndex((count) => count * 2 > modelCount || count === most)]!;
});

/** The requests that figures at this scope rest on. One that failed before any content has no first token to count. */
export const measurable = perList((requests: readonly RequestRecord[], scope: Scope) =>
  requests.filter((request) => hasScope(request, scope) && reachedContent(request)),
);

export const reachedContent = ({ status, llm, signal }: RequestRecord): boolean =>
  status === 'ok' || !llm || signal === 'content';
