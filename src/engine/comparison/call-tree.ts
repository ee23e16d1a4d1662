/** Both sides' merged call trees, laid over each other. */
import { bySide, locate, SIDE_KEYS, type BySide } from '../../core/compare';
import type { Params } from '../../protocol/channel';
import type { ComparedStep, ComparedTree, ComparisonQueries } from '../../protocol/comparison';
import { mergeRequests, type MergedStep } from '../queries/call-tree';
import { rowsIn } from '../queries/lists';
import type { OpenPair } from './open-pair';

/** One step, as each side has it. */
type Twin = BySide<MergedStep | undefined>;

const eitherOf = (twin: Twin) => (twin.after ?? twin.before)!;

function childrenOf(twin: Twin): Twin[] {
  const names = new Set(SIDE_KEYS.flatMap((side) => [...(twin[side]?.children.keys() ?? [])]));
  return Array.from(names, (name) => bySide((side) => twin[side]?.children.get(name)));
}

function treesOf(open: OpenPair) {
  const { pair, sides } = open.compared;
  return open.remember('compared trees', [], () =>
    bySide((side) => {
      const requests = pair?.sides[side].map(({ index }) => locate(sides, index).request) ?? sides[side].requests;
      return { ...mergeRequests(open.explorers[side], requests), requests: requests.length };
    }),
  );
}

/** Depth first: the roots by how much they changed, and the steps below them in their usual order. */
function visibleSteps(trees: ReturnType<typeof treesOf>, collapsed: ReadonlySet<string>): ComparedStep[] {
  const changeOf = (twin: Twin, figure: 'criticalMs' | 'ownCriticalMs') => {
    const ms = bySide((side) => (twin[side]?.[figure] ?? 0) / Math.max(1, trees[side].merged));
    return ms.after - ms.before;
  };
  const placeOf = (twin: Twin) => eitherOf(twin).place / eitherOf(twin).calls;
  const visible: ComparedStep[] = [];
  const pending = childrenOf(bySide((side) => trees[side].root)).sort(
    (a, b) => Math.abs(changeOf(a, 'criticalMs')) - Math.abs(changeOf(b, 'criticalMs')),
  );
  while (pending.length > 0) {
    const twin = pending.pop()!;
    const { key, depth, label, service, slices } = eitherOf(twin);
    const children = childrenOf(twin);
    visible.push({
      key,
      depth,
      label,
      service,
      slices,
      hasChildren: children.length > 0,
      collapsed: collapsed.has(key),
      criticalMs: bySide((side) => (twin[side] ? twin[side].criticalMs / trees[side].merged : null)),
      ownChangeMs: changeOf(twin, 'ownCriticalMs'),
      worstRequestIds: bySide((side) => twin[side]?.worst.requestId ?? null),
    });
    if (!collapsed.has(key)) for (const child of children.sort((a, b) => placeOf(b) - placeOf(a))) pending.push(child);
  }
  return visible;
}

export function comparedTree(open: OpenPair, params: Params<ComparisonQueries, 'comparedTree'>): ComparedTree {
  const trees = treesOf(open);
  const visible = open.remember('compared steps', [params.collapsed], () =>
    visibleSteps(trees, new Set(params.collapsed)),
  );
  return {
    ...rowsIn(visible, params, (step) => step),
    isSampled: SIDE_KEYS.some((side) => trees[side].merged < trees[side].requests),
    maxChangeMs: visible.reduce((most, { ownChangeMs }) => Math.max(most, Math.abs(ownChangeMs)), 0),
  };
}
