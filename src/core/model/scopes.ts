/** Scopes are never mixed in one figure: this picks one for a set, and cuts each ledger down to it. */
import { FIRST_TOKEN_SCOPES, type RequestRecord, type Scope, type Segment } from './request';

const WIDEST_FIRST: readonly Scope[] = ['total', ...FIRST_TOKEN_SCOPES];

export const isWithin = (inner: Scope, outer: Scope): boolean =>
  inner === outer || WIDEST_FIRST.indexOf(inner) > WIDEST_FIRST.indexOf(outer);

/** Whether the request has a figure and a ledger at this scope. */
export function hasScope(request: RequestRecord, scope: Scope): boolean {
  const inReach = scope === 'total' ? !request.llm : request.llm && isWithin(scope, request.ttft.scope);
  return inReach && request.metrics[scope].basis !== 'unknown';
}

/** The widest scope that most model requests have; `total` where there is no model request. */
export function headlineScope(requests: readonly RequestRecord[]): Scope {
  const count = (test: (request: RequestRecord) => boolean) =>
    requests.reduce((sum, one) => sum + Number(test(one)), 0);
  const modelCount = count((request) => request.llm);
  let best: { scope: Scope; count: number } = { scope: 'total', count: 0 };
  for (const scope of FIRST_TOKEN_SCOPES) {
    const having = count((request) => hasScope(request, scope));
    if (having * 2 > modelCount) return scope;
    if (having > best.count) best = { scope, count: having };
  }
  return best.scope;
}

/** The requests that figures at this scope rest on. One that failed before any content has no first token to count. */
export function measurable(requests: readonly RequestRecord[], scope: Scope): RequestRecord[] {
  return requests.filter((request) => hasScope(request, scope) && reachedContent(request));
}

export const reachedContent = ({ status, llm, signal }: RequestRecord): boolean =>
  status === 'ok' || !llm || signal === 'content';

/** The segments inside a scope. They add up to the lower bound of `request.metrics[scope]`. */
export function ledgerAt(request: RequestRecord, scope: Scope): readonly Segment[] {
  if (scope === request.ttft.scope) return request.ledger;
  return request.ledger.filter((segment) => isWithin(segment.scope, scope));
}
