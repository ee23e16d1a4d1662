/** The comparison's part of the page's state. */
import type { BySide } from '../../src/core/compare/types';
import { type ComparisonView, type PairRef } from '../../src/protocol/comparison';
import { comparisonOf, INITIAL_COMPARISON, type Behind, type ComparisonState } from '../../src/protocol/view-state';
import { show, viewStore } from '../host';

export interface TabProps {
  readonly pair: PairRef;
  readonly state: ComparisonState;
  readonly comparison: ComparisonView;
}

export function change(changes: Partial<ComparisonState>): void {
  show({ comparison: { ...comparisonOf(viewStore.value), ...changes } });
}

/** Lists the requests behind a figure, on both sides. */
export function showBehind(
  behind: Behind | null,
  requestIds: BySide<string | null> = INITIAL_COMPARISON.requestIds,
): void {
  change({ tab: 'requests', behind, requestIds });
}

export function swapSides({ swapped, behind, requestIds, waterfalls }: ComparisonState): void {
  change({
    swapped: !swapped,
    // A finding and its title hold in one direction only.
    behind: behind?.kind === 'finding' ? null : behind,
    requestIds: { before: requestIds.after, after: requestIds.before },
    waterfalls: { before: waterfalls.after, after: waterfalls.before },
  });
}
