import { t } from '../../src/core/text/translate';
import type { Counts } from '../../src/protocol/replies';
import { MAIN_SET, type ViewState } from '../../src/protocol/view-state';
import { show } from '../host';
import { WaterfallView } from '../waterfall/waterfall-view';
import { RequestTable } from './request-table';

export interface TabProps {
  readonly view: ViewState;
  readonly counts: Counts;
}

export function RequestsTab({ view, counts }: TabProps) {
  return (
    <>
      <RequestTable view={view} counts={counts} />
      {counts.requestId !== null && (
        <WaterfallView
          title={t('Selected request')}
          request={{ set: MAIN_SET, id: counts.requestId }}
          state={view.waterfall}
          // Working in a request pins it, so that a slower one in a growing file does not take its place.
          onChange={(waterfall) => show({ waterfall, requestId: waterfall.requestId })}
        />
      )}
    </>
  );
}
