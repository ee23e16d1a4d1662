/** What a page can ask about a set. A new query is a line here and a line in the protocol's `Queries`. */
import type { Queries } from '../../protocol';
import type { Handlers } from '../../protocol/channel';
import type { SetRef } from '../../protocol/view-state';
import { comparisonQueries } from '../comparison';
import { correctionsIn } from '../editor/config-entries';
import { budgets } from './budgets';
import { callTree } from './call-tree';
import { columns } from './columns';
import type { Explorer } from './explorer';
import { completions } from './completions';
import { groupKeys, groups } from './groups';
import { overview } from './overview';
import { plot } from './plot';
import { ranking } from './ranking';
import { counts, requestPosition, requests } from './request-table';
import { listsOf } from './selection';
import { series } from './series';
import { sources } from './sources';
import { reveal, spanDetails } from './span-details';
import { requestStream, streaming } from './streaming';
import { steps, summary } from './summary';
import { sweeps } from './sweeps';
import { waterfall } from './waterfall';
import { waterfallRows } from './waterfall-rows';
import { changeable, estimate } from './what-if';

/** These wait until the others have been answered. */
export const SLOW_QUERIES: ReadonlySet<keyof Queries> = new Set([
  'diagnosis',
  'summary',
  'steps',
  'changeable',
  'series',
]);

export function queryHandlers(setOf: (params: SetRef) => Explorer): Handlers<Queries> {
  const onSet =
    <Params, Reply>(query: (explorer: Explorer, params: Params, signal: AbortSignal) => Reply) =>
    (params: Params & SetRef, { signal }: { signal: AbortSignal }) =>
      query(setOf(params), params, signal);
  return {
    ...comparisonQueries(setOf),
    budgets: onSet(budgets),
    callTree: onSet(callTree),
    changeable: onSet(changeable),
    columns: onSet(columns),
    completions: onSet(completions),
    corrections: (params) => correctionsIn(setOf(params).set),
    counts: onSet(counts),
    diagnosis: (subject) => listsOf(setOf(subject), subject).view,
    groupKeys: onSet(groupKeys),
    groups: onSet(groups),
    overview: onSet(overview),
    plot: onSet(plot),
    ranking: onSet(ranking),
    sweeps: onSet(sweeps),
    requestId: (params) => setOf(params).set.requests[params.index]?.id ?? '',
    requestPosition: onSet(requestPosition),
    requests: onSet(requests),
    requestStream: onSet(requestStream),
    reveal: onSet(reveal),
    series: onSet(series),
    sources: onSet(sources),
    spanDetails: onSet(spanDetails),
    steps: onSet(steps),
    streaming: onSet(streaming),
    summary: onSet(summary),
    waterfall: onSet(waterfall),
    waterfallRows: onSet(waterfallRows),
    whatIf: onSet(estimate),
  };
}
