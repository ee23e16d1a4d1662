/** Scopes are never mixed in one figure: this picks one for a set, and cuts each ledger down to it. */
import { FIRST_TOKEN_SCOPES, type RequestRecord, type Scope, type Segment } from './request';

const WIDTH: Record<Scope, number> = { total: 5, perceived: 4, client: 3, application: 2, modelCall: 1, engine: 0 };

export const isWithin = (inner: Scope, outer: Scope): boolean => WIDTH[inner] <= WIDTH[outer];

/** Whether the request has a figure and a ledger at this scope. */
export function hasScope(request: RequestRecord, scope: Scope): boolean {
  if (request.metrics[scope].basis === 'unknown') return false;
  return scope === 'total' ? !request.llm : request.llm && isWithin(scope, request.ttft.scope);
}

/** The widest scope that most model requests have; `total` where there is no model request. */
export function headlineScope(requests: readonly RequestRecord[]): Scope {
  const modelRequests = requests.filter((request) => request.llm);
  if (modelRequests.length === 0) return 'total';
  const counts = FIRST_TOKEN_SCOPES.map((scope) => modelRequests.filter((request) => hasScope(request, scope)).length);
  const majority = counts.findIndex((count) => count * 2 > modelRequests.length);
  return FIRST_TOKEN_SCOPES[majority >= 0 ? majority : counts.indexOf(Math.max(...counts))]!;
}

/** The requests that figures at this scope rest on. One that failed before any content has no first token to count. */
export function measurable(requests: readonly RequestRecord[], scope: Scope): RequestRecord[] {
  return requests.filter(
    (request) => hasScope(request, scope) && (request.status === 'ok' || !request.llm || request.signal === 'content'),
  );
}

/** The segments inside a scope. They add up to the lower bound of `request.metrics[scope]`. */
export function ledgerAt(request: RequestRecord, scope: Scope): readonly Segment[] {
  if (scope === request.ttft.scope) return request.ledger;
  return request.ledger.filter((segment) => isWithin(segment.scope, scope));
}
