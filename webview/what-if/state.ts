/** The ways into the what-if tab, and what its parts ask. */
import type { Change } from '../../src/core/what-if';
import { halving } from '../../src/core/what-if/changes';
import type { HypothesisView } from '../../src/protocol/replies';
import { subsetOf, trying, type ViewState, type WhatIfState } from '../../src/protocol/view-state';
import { useQuery } from '../hooks/use-query';
import { show, viewStore } from '../host';

export const tryChange = (change: Change): void => show(trying(change, viewStore.value));

export const changeWhatIf = (changes: Partial<WhatIfState>): void =>
  show({ whatIf: { ...viewStore.value.whatIf, isSeeking: false, ...changes } });

export const useEstimate = (view: ViewState) => useQuery('whatIf', { ...subsetOf(view), ...view.whatIf });

/** Each gives what opens the tab on a fitting change, or null where there is none to try. */
export function useWaysIn(view: ViewState) {
  const { names = [], others = [] } = useQuery('changeable', subsetOf(view)).data ?? {};
  const wayTo = (change: Change | undefined) => (change ? () => tryChange(change) : null);
  const ofStep = (label: string | null) => wayTo(label !== null && names.includes(label) ? halving(label) : undefined);
  function ofHypothesis({ question, cause, subject }: HypothesisView) {
    if (question === 'streaming') return null;
    if (cause === 'input-size') return wayTo(others.find(({ type }) => type === 'input-tokens'));
    return cause === 'serial-steps' ? wayTo(others.find(({ type }) => type === 'parallel')) : ofStep(subject);
  }
  return { ofStep, ofHypothesis };
}
