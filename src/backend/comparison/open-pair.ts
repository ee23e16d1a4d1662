/** From a page's description of a pair to its comparison. */
import { bySide, compare, sidesAround, sidesWith, type BySide, type Compared, type Side } from '../../core/compare';
import { applyFilter, filterProblem, parseFilter } from '../../core/filter';
import type { Text } from '../../core/text/message';
import { WHOLE_SET, type PairRef } from '../../protocol/comparison';
import type { SetRef } from '../../protocol/view-state';
import type { Explorer } from '../queries/explorer';

export type SetOf = (params: SetRef) => Explorer;

export interface OpenPair {
  readonly sets: BySide<string>;
  readonly explorers: BySide<Explorer>;
  readonly filterError: Text | null;
  readonly compared: Compared;
  /** Keeps the last few results of work on this pair. */
  remember<Value>(kind: string, inputs: readonly unknown[], work: () => Value): Value;
}

type NamedSide = Side & { readonly setName: string };

const startOf = ({ requests }: Side) => requests.find(({ startEpochMs }) => startEpochMs !== null)?.startEpochMs ?? NaN;
const swap = <T>({ before, after }: BySide<T>): BySide<T> => ({ before: after, after: before });

function sidesOf(setOf: SetOf, { source, milestone }: PairRef): BySide<NamedSide> {
  if (source.kind === 'sets') {
    const sides = bySide((side) => {
      const { set } = setOf({ set: side, milestone });
      return { name: source.names[side], set, requests: set.requests, setName: side };
    });
    return source.byTime && startOf(sides.after) < startOf(sides.before) ? swap(sides) : sides;
  }
  const { set } = setOf({ set: WHOLE_SET, milestone });
  // The split was checked when it was chosen. A time range may since have emptied a side, which the verdict then says.
  const parts = source.kind === 'label' ? sidesWith(set, source.key, source.values) : sidesAround(set, source.time);
  return bySide((side) => ({ ...parts[side], setName: WHOLE_SET }));
}

export function openPair(setOf: SetOf, ref: PairRef): OpenPair {
  // The set that is read last holds the memory, so a new reading of either forgets it.
  const keeper = setOf({ set: ref.source.kind === 'sets' ? 'after' : WHOLE_SET, milestone: ref.milestone });
  // Only the other set may have stand-ins, and then this one keeps both views of the pair.
  const isMasked = ref.source.kind === 'sets' && setOf({ set: 'before' }).unmasked !== undefined;
  const key = [isMasked, ref.source, ref.swapped, ref.filter, ref.groupBy];
  return keeper.remember('pair', key, () => {
    const whole = ref.swapped ? swap(sidesOf(setOf, ref)) : sidesOf(setOf, ref);
    const filter = parseFilter(ref.filter);
    const sides = bySide((side) => ({ ...whole[side], requests: applyFilter(whole[side].requests, filter) }));
    return {
      sets: bySide((side) => whole[side].setName),
      explorers: bySide((side) => setOf({ set: whole[side].setName, milestone: ref.milestone })),
      filterError: filterProblem([...whole.before.requests, ...whole.after.requests], filter),
      compared: compare(sides, { groupBy: ref.groupBy ?? undefined }),
      remember: (kind, inputs, work) => keeper.remember(kind, [key, inputs], work),
    };
  });
}
