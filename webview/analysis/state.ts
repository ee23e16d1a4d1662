/** What the tabs of one set are given, and the changes of state that they share. */
import type { Counts } from '../../src/protocol/replies';
import type { Selection, ViewState } from '../../src/protocol/view-state';
import { show, viewStore } from '../host';

export interface TabProps {
  readonly view: ViewState;
  readonly counts: Counts;
}

/** Selects requests and explains them against the rest. Null clears the selection. */
export function select(selection: Selection | null): void {
  show({ selection, requestId: null, diagnosisOf: selection ? 'selection' : 'set' });
}

/** Lists the requests behind a finding, and leaves the finding on screen. */
export function showRequestsOf(selection: Selection): void {
  const { diagnosisOf } = viewStore.value;
  show({ selection, requestId: null, tab: 'requests', diagnosisOf: diagnosisOf === 'request' ? 'request' : 'set' });
}
