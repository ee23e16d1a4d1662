import { excerptText } from '../../core/model/excerpt-text';
import { lowerMs } from '../../core/model/measure';
import type { RequestRecord, Scope } from '../../core/model/request';
import { hasScope } from '../../core/model/scopes';
import { lacksFirstContent } from '../../core/stats/cohorts';
import type { Queries } from '../../protocol';
import type { Params } from '../../protocol/channel';
import type { Counts, RequestTable } from '../../protocol/replies';
import { SLOWEST_FIRST, type Sort, type Subset } from '../../protocol/view-state';
import { barOf } from './bars';
import { columnOf, columns, describeColumn } from './columns';
import { preferringModelCalls, type Explorer, type Requests } from './explorer';
import { rowsIn } from './lists';
import { requestsOf } from './selection';

type SortValue = string | number | null;

/** The set's scope where the request has it, so that the rows can be compared; else its own. */
const scopeFor = (request: RequestRecord, scope: Scope) => (hasScope(request, scope) ? scope : request.scope);

const isByTotal = (requests: Requests) =>
  requests.reduce((lead, request) => lead + (lacksFirstContent(request) ? 1 : request.llm ? -1 : 0), 0) > 0;

function sortValueOf(column: string, requests: Requests, scope: Scope): (request: RequestRecord) => SortValue {
  if (column === 'name') return (request) => request.name;
  if (column === 'ttft') {
    const byTotal = isByTotal(requests);
    return (request) => lowerMs(request.metric(byTotal ? 'total' : scopeFor(request, scope)));
  }
  const reader = columnOf(column);
  return (request) => {
    const cell = reader?.cellOf(request) ?? null;
    return cell !== null && typeof cell === 'object' ? lowerMs(cell) : cell;
  };
}

/** Requests with no value come last either way, as do those with no model call in the order by first token. */
function orderOf(explorer: Explorer, subset: Subset, { column, descending }: Sort) {
  const requests = requestsOf(explorer, subset);
  const values = requests.map(sortValueOf(column, requests, explorer.filtered(subset.filter).scope));
  const tiers = requests.map(({ llm }, at) => (values[at] === null ? 2 : column === 'ttft' && !llm ? 1 : 0));
  const sign = descending ? -1 : 1;
  const compare = (a: number, b: number) =>
    tiers[a]! - tiers[b]! || (values[a]! < values[b]! ? -sign : values[a]! > values[b]! ? sign : 0);
  return { requests, compare };
}

function sortedRequests(explorer: Explorer, subset: Subset, sort: Sort): Requests {
  return explorer.remember('sorted', [subset.filter, subset.selection, sort.column, sort.descending], () => {
    const { requests, compare } = orderOf(explorer, subset, sort);
    return requests
      .map((_, at) => at)
      .sort(compare)
      .map((at) => requests[at]!);
  });
}

/** The first of the table, without sorting the rest. */
function slowestOf(explorer: Explorer, subset: Subset): RequestRecord | undefined {
  const { requests, compare } = orderOf(explorer, subset, SLOWEST_FIRST);
  return requests[requests.reduce((first, _, at) => (compare(at, first) < 0 ? at : first), 0)];
}

export function counts(explorer: Explorer, params: Params<Queries, 'counts'>): Counts {
  const { requests: filtered, error } = explorer.filtered(params.filter);
  const shown = requestsOf(explorer, params);
  const wanted = params.requestId === null ? undefined : shown.find(({ id }) => id === params.requestId);
  return {
    all: explorer.set.requests.length,
    filtered: filtered.length,
    selected: params.selection && shown.length,
    simulated: explorer.set.simulated,
    excerpt: excerptText(explorer.set.input.excerpt),
    problems: explorer.set.problems.length,
    filterError: error,
    requestId: (wanted ?? slowestOf(explorer, params))?.id ?? null,
  };
}

export const requestPosition = (explorer: Explorer, params: Params<Queries, 'requestPosition'>): number =>
  sortedRequests(explorer, params, params.sort).findIndex(({ id }) => id === params.id);

function scaleOf(requests: Requests, scope: Scope): { maxMs: number; byTotal: boolean } {
  // A long download must not flatten the bars of the model requests.
  const scaled = preferringModelCalls(requests);
  const lengthMs = (request: RequestRecord) =>
    (lowerMs(request.metric(scopeFor(request, scope))) ?? 0) + request.unresolvedMs;
  return {
    maxMs: scaled.reduce((most, request) => Math.max(most, lengthMs(request)), 0),
    byTotal: isByTotal(requests),
  };
}

export function requests(explorer: Explorer, params: Params<Queries, 'requests'>): RequestTable {
  const { scope } = explorer.filtered(params.filter);
  const sorted = sortedRequests(explorer, params, params.sort);
  const readers = (params.columns ?? columns(explorer).usual).flatMap((key) => columnOf(key) ?? []);
  const rows = rowsIn(sorted, params, (request) => {
    const { id, name, llm, status, labels } = request;
    const own = scopeFor(request, scope);
    const cells = readers.map((reader) => reader.cellOf(request));
    return {
      id,
      name,
      llm,
      status,
      cacheHit: labels.cache === 'hit',
      ttft: request.metric(own),
      scope: own,
      cells,
      bar: barOf(request, own),
    };
  });
  const scale = explorer.remember('table scale', [params.filter, params.selection], () => scaleOf(sorted, scope));
  return { ...rows, ...scale, scope, columns: readers.map(describeColumn) };
}
