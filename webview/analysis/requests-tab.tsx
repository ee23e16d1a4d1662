import type { ComponentChildren } from 'preact';
import { requestIn, type RowOptions } from '../../src/protocol/view-state';
import { useQuery } from '../hooks/use-query';
import { show } from '../host';
import { t } from '../language';
import { WaterfallView } from '../waterfall/waterfall-view';
import { useWaysIn } from '../what-if/state';
import { RequestTable } from './request-table';
import type { TabProps } from './state';

const ALL_ROWS: RowOptions = { search: '', criticalOnly: false, collapsed: [], unfolded: [] };

/** The waterfall of the request on show. */
export function RequestWaterfall({
  view,
  counts,
  ...head
}: TabProps & { title: string; children?: ComponentChildren }) {
  const { ofStep } = useWaysIn(view);
  if (counts.requestId === null) return null;
  return (
    <WaterfallView
      {...head}
      request={requestIn(view, counts.requestId)}
      state={view.waterfall}
      whatIfOf={ofStep}
      // Working in a request pins it, so that a slower one in a growing file does not take its place.
      onChange={(waterfall) => show({ waterfall, requestId: waterfall.requestId })}
    />
  );
}

export function RequestsTab({ view, counts }: TabProps) {
  // The backend answers one query at a time, and a lone request's waterfall matters more than its row in the table.
  const lone = counts.all === 1 && counts.requestId;
  const rows = useQuery('waterfallRows', lone ? { ...requestIn(view, lone), ...ALL_ROWS, from: 0, count: 0 } : null);
  return (
    <>
      {(rows.data || !rows.pending) && <RequestTable view={view} counts={counts} />}
      <RequestWaterfall {...{ view, counts }} title={t('Selected request')} />
    </>
  );
}
