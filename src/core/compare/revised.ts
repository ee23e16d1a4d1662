import type { Measure } from '../model/measure';
import type { RequestRecord, Scope, Segment } from '../model/request';
import { isWithin } from '../model/scopes';

interface Changes extends Partial<Pick<RequestRecord, 'index' | 'signal' | 'unresolvedMs' | 'scope'>> {
  readonly ledger?: readonly Segment[];
  /** The new figure at the request's scope. */
  readonly wait?: Measure;
}

/** The request as a comparison reads it. The set's own record stays as it is. */
export function revised(source: RequestRecord, { ledger, wait, ...fields }: Changes): RequestRecord {
  const own = fields.scope ?? source.scope;
  return {
    ...source,
    ...fields,
    metric: (key) => (wait && key === own ? wait : source.metric(key)),
    slice: (key) => source.slice(key),
    ledger(scope: Scope = own) {
      if (!ledger) return source.ledger(scope);
      return scope === own ? ledger : ledger.filter((segment) => isWithin(segment.scope, scope));
    },
  };
}
