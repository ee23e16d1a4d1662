/** What the tabs of one set are given, and the changes of state that they share. */
import type { Counts } from '../../src/protocol/replies';
import type { Selection, ViewState } from '../../src/protocol/view-state';
import { show } from '../host';

export interface TabProps {
  readonly view: ViewState;
  readonly counts: Counts;
}

/** Selects requests and explains them against the rest. Null clears the selection. */
export function select(selection: Selection | null): void {
  show({ selection, listed: null, requestId: null, diagnosisOf: selection ? 'selection' : 'set' });
}

/** Lists the requests behind a finding, and leaves the finding on screen. */
export function showRequestsOf(selection: Selection): void {
  const subject = selection.kind === 'finding' ? selection.handle.subject : null;
  // To select them would put an end to the request or the selection that the finding is about.
  if (selection.kind === 'finding' && (subject?.kind === 'request' || subject?.selection))
    show({ listed: selection, tab: 'requests' });
  else show({ selection, listed: null, requestId: null, tab: 'requests', diagnosisOf: 'set' });
}
