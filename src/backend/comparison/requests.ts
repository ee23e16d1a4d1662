/** The requests behind a figure of a comparison, one side at a time. */
import { bySide, locate, SIDE_KEYS, type SideKey } from '../../core/compare';
import { matching } from '../../core/filter';
import { lowerMs, measured, type Measure } from '../../core/model/measure';
import type { RequestRecord } from '../../core/model/request';
import { english } from '../../core/text/message';
import { barOf } from '../../core/views/bars';
import type { Params } from '../../protocol/channel';
import type { ComparedRequests, ComparisonQueries } from '../../protocol/comparison';
import type { Behind } from '../../protocol/view-state';
import { rowsIn } from '../queries/lists';
import type { OpenPair } from './open-pair';
import { findingsOf } from './summary';

interface Entry {
  readonly request: RequestRecord;
  readonly figure: Measure;
}

const largestFirst = (entries: Entry[]) =>
  entries.sort((a, b) => (lowerMs(b.figure) ?? -1) - (lowerMs(a.figure) ?? -1));

function entriesOf(open: OpenPair, side: SideKey, behind: Behind | null): Entry[] {
  const { pair, sides, parts } = open.compared;
  const counted = pair?.sides[side] ?? sides[side].requests;
  const waitOf = (request: RequestRecord) => (pair ? request.metric(pair.scope) : request.metric(request.scope));
  const listed = (
    requests: readonly RequestRecord[],
    figureOf: (request: RequestRecord, at: number) => Measure = waitOf,
  ) => largestFirst(requests.map((request, at) => ({ request, figure: figureOf(request, at) })));
  switch (behind?.kind) {
    case undefined:
    case 'all':
      return listed(counted);
    case 'failed':
      return listed(
        sides[side].requests.filter(({ status }) => status !== 'ok'),
        (request) => request.metric('total'),
      );
    case 'percentile':
      return listed(counted).slice(0, Math.ceil((counted.length * (100 - behind.percentile)) / 100));
    case 'metric':
      return listed(counted, (request) => request.metric(behind.metric)).filter(
        ({ figure }) => figure.basis !== 'unknown',
      );
    case 'group':
      return listed(matching(counted, behind.where));
    case 'part': {
      const part = parts.find(({ label, service }) => english(label) === behind.label && service === behind.service);
      const ms = pair?.half(pair.table.column(part?.stepIds ?? []), side);
      return listed(counted, (_, at) => measured(ms?.[at] ?? 0)).filter(({ figure }) => figure.ms! > 0);
    }
    case 'finding': {
      const found = (findingsOf(open).requestsByKey.get(behind.key) ?? []).map((number) => locate(sides, number));
      return listed(found.flatMap((one) => (one.side === side ? [one.request] : [])));
    }
  }
}

/** A side with no such request lists all of its own, so that there is something to hold the other against. */
function listsOf(open: OpenPair, behind: Behind | null) {
  return open.remember('compared requests', [behind], () => {
    const lists = bySide((side) => {
      const entries = entriesOf(open, side, behind);
      return entries.length > 0
        ? { entries, isWidened: false }
        : { entries: entriesOf(open, side, null), isWidened: true };
    });
    const { pair } = open.compared;
    const scopeOf = (request: RequestRecord) =>
      pair && request.metric(pair.scope).basis !== 'unknown' ? pair.scope : request.scope;
    let maxMs = 0;
    for (const side of SIDE_KEYS) {
      for (const { request } of lists[side].entries) {
        maxMs = Math.max(maxMs, (lowerMs(request.metric(scopeOf(request))) ?? 0) + request.unresolvedMs);
      }
    }
    return { lists, scopeOf, maxMs };
  });
}

/** The request of a list that is drawn: the one with this id, or else a typical one. */
export function chosenIn(
  open: OpenPair,
  side: SideKey,
  behind: Behind | null,
  id: string | null,
): ComparedRequests['chosen'] {
  const { entries } = listsOf(open, behind).lists[side];
  const wanted = id === null ? -1 : entries.findIndex(({ request }) => request.id === id);
  // The last of those at or above a percentile is the request that it stands for.
  const usual = behind?.kind === 'percentile' ? entries.length - 1 : entries.length >> 1;
  const position = wanted >= 0 ? wanted : usual;
  return entries[position] ? { id: entries[position].request.id, position } : null;
}

export function comparedRequests(
  open: OpenPair,
  params: Params<ComparisonQueries, 'comparedRequests'>,
): ComparedRequests {
  const { lists, scopeOf, maxMs } = listsOf(open, params.behind);
  const { entries, isWidened } = lists[params.side];
  const rows = rowsIn(entries, params, ({ request, figure }) => ({
    id: request.id,
    name: request.name,
    startEpochMs: request.startEpochMs,
    failed: request.status !== 'ok',
    figure,
    bar: barOf(request, scopeOf(request)),
  }));
  const chosen = chosenIn(open, params.side, params.behind, params.id);
  return { ...rows, isWidened, chosen, maxMs };
}
