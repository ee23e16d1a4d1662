import { excerptNotes } from '../../core/text/excerpt';
import { withLaterAnswer } from '../../core/filter';
import { lowerMs } from '../../core/model/measure';
import type { RequestRecord, Requests, Scope } from '../../core/model/request';
import { barOf } from '../../core/views/bars';
import { byWait, scopeFor, ranksByTotal } from '../../core/views/slowest';
import type { Listing, Queries } from '../../protocol';
import type { Params } from '../../protocol/channel';
import type { Counts, RequestTable } from '../../protocol/replies';
import { SLOWEST_FIRST, type Sort, type Subset } from '../../protocol/view-state';
import { correctionsIn } from '../editor/config-entries';
import { columnOf, columns, describeColumn } from './columns';
import { preferringModelCalls, type Explorer } from './explorer';
import { rowsIn } from './lists';
import { requestsOf } from './selection';
import { ascending } from 'd3-array';

function sortValueOf(column: string): (request: RequestRecord) => string | number | null {
  if (column === 'name') return (request) => request.name;
  const reader = columnOf(column);
  return (request) => {
    const cell = reader?.cellOf(request) ?? null;
    return cell !== null && typeof cell === 'object' ? lowerMs(cell) : cell;
  };
}

/** Requests with no value come last either way. */
function sortedRequests(explorer: Explorer, subset: Subset, { column, descending }: Sort): Requests {
  return explorer.remember('sorted', [subset.filter, subset.selection, column, descending], () => {
    const requests = requestsOf(explorer, subset);
    if (column === SLOWEST_FIRST.column) return byWait(requests, explorer.filtered(subset.filter).scope, descending);
    const valueOf = sortValueOf(column);
    const sign = descending ? -1 : 1;
    return requests
      .map((request) => ({ request, value: valueOf(request) }))
      .sort(({ value: a }, { value: b }) =>
        a === null || b === null ? Number(a === null) - Number(b === null) : sign * ascending(a, b),
      )
      .map(({ request }) => request);
  });
}

function listedRequests(explorer: Explorer, listing: Listing): { listed: Requests; others: number } {
  const sorted = sortedRequests(explorer, listing, listing.sort);
  const { filter, selection, sort } = listing;
  const answers = explorer.remember('sorted answers', [filter, selection, sort], () => preferringModelCalls(sorted));
  return { listed: listing.onlyModelRequests ? answers : sorted, others: sorted.length - answers.length };
}

export function counts(explorer: Explorer, params: Params<Queries, 'counts'>): Counts {
  const { requests: filtered, error, mayMatch } = explorer.filtered(params.filter);
  const shown = requestsOf(explorer, params);
  // A finding's requests can lie outside the selection and the filter.
  const open = params.listed ? explorer.set.requests : shown;
  const wanted = params.requestId === null ? undefined : open.find(({ id }) => id === params.requestId);
  return {
    all: explorer.set.requests.length,
    filtered: filtered.length,
    mayMatch,
    selected: params.selection && shown.length,
    simulated: explorer.set.simulated,
    ...explorer.remember('about the set', [], () => ({
      hasTwoMilestones: withLaterAnswer(explorer.set).length > 0,
      corrections: correctionsIn(explorer.set).map(({ text }) => text),
    })),
    excerpt: excerptNotes(explorer.set.input.excerpt),
    problems: explorer.set.problems.length,
    filterError: error,
    requestId: (wanted ?? sortedRequests(explorer, params, SLOWEST_FIRST)[0])?.id ?? null,
  };
}

export const requestPosition = (explorer: Explorer, params: Params<Queries, 'requestPosition'>): number =>
  listedRequests(explorer, params).listed.findIndex(({ id }) => id === params.id);

function scaleOf(requests: Requests, scope: Scope): Pick<RequestTable, 'maxMs' | 'byTotal' | 'isVoice'> {
  // A long download must not flatten the bars of the model requests.
  const scaled = preferringModelCalls(requests);
  const lengthMs = (request: RequestRecord) =>
    (lowerMs(request.metric(scopeFor(request, scope))) ?? 0) + request.unresolvedMs;
  return {
    maxMs: scaled.reduce((most, request) => Math.max(most, lengthMs(request)), 0),
    byTotal: ranksByTotal(requests),
    isVoice: scaled.length > 0 && scaled.every(({ isVoice }) => isVoice),
  };
}

export function requests(explorer: Explorer, params: Params<Queries, 'requests'>): RequestTable {
  const { scope } = explorer.filtered(params.filter);
  const { listed, others } = listedRequests(explorer, params);
  const readers = (params.columns ?? columns(explorer).usual).flatMap((key) => columnOf(key) ?? []);
  const rows = rowsIn(listed, params, (request) => {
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
  const scale = explorer.remember('table scale', [params.filter, params.selection], () => scaleOf(listed, scope));
  return { ...rows, ...scale, scope, others, columns: readers.map(describeColumn) };
}
