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

type TreeRow = Omit<ComparedStep, 'collapsed'>;

/** Depth first: the roots by how much they changed, and the steps below them in their usual order. */
function stepsOf(trees: ReturnType<typeof treesOf>): TreeRow[] {
  const changeOf = (twin: Twin, figure: 'criticalMs' | 'ownCriticalMs') => {
    const ms = bySide((side) => (twin[side]?.[figure] ?? 0) / Math.max(1, trees[side].merged));
    return ms.after - ms.before;
  };
  const placeOf = (twin: Twin) => eitherOf(twin).place / eitherOf(twin).calls;
  const steps: TreeRow[] = [];
  const pending = childrenOf(bySide((side) => trees[side].root)).sort(
    (a, b) => Math.abs(changeOf(a, 'criticalMs')) - Math.abs(changeOf(b, 'criticalMs')),
  );
  while (pending.length > 0) {
    const twin = pending.pop()!;
    const { key, depth, name, service, slices } = eitherOf(twin);
    const children = childrenOf(twin);
    steps.push({
      key,
      depth,
      name,
      service,
      slices,
      hasChildren: children.length > 0,
      criticalMs: bySide((side) => (twin[side] ? twin[side].criticalMs / trees[side].merged : null)),
      ownChangeMs: changeOf(twin, 'ownCriticalMs'),
      worstRequestIds: bySide((side) => twin[side]?.worst.requestId ?? null),
    });
    for (const child of children.sort((a, b) => placeOf(b) - placeOf(a))) pending.push(child);
  }
  return steps;
}

/** A tree of more steps than this opens only where the change is. */
const SMALL_TREE = 40;
/** There a step is open if this share of all the change lies below it: at most twenty branches. */
const MIN_OPEN_SHARE = 0.05;

/** `toggled` are the steps that the user opened or closed. */
function visibleOf(steps: readonly TreeRow[], toggled: ReadonlySet<string>): ComparedStep[] {
  const belowMs = new Float64Array(steps.length);
  const byDepthMs = [0];
  for (let at = steps.length - 1; at >= 0; at--) {
    const { depth, ownChangeMs } = steps[at]!;
    belowMs[at] = byDepthMs[depth + 1] ?? 0;
    byDepthMs[depth + 1] = 0;
    byDepthMs[depth] = (byDepthMs[depth] ?? 0) + belowMs[at]! + Math.abs(ownChangeMs);
  }
  const leastMs = steps.length > SMALL_TREE ? MIN_OPEN_SHARE * byDepthMs[0]! : 0;
  let closedDepth = Infinity;
  return steps.flatMap((step, at) => {
    if (step.depth > closedDepth) return [];
    const startsClosed = belowMs[at]! < leastMs;
    const collapsed = step.hasChildren && startsClosed !== toggled.has(step.key);
    closedDepth = collapsed ? step.depth : Infinity;
    return [{ ...step, collapsed }];
  });
}

export function comparedTree(open: OpenPair, params: Params<ComparisonQueries, 'comparedTree'>): ComparedTree {
  const trees = treesOf(open);
  const steps = open.remember('compared steps', [], () => stepsOf(trees));
  const visible = open.remember('visible compared steps', [params.toggled], () =>
    visibleOf(steps, new Set(params.toggled)),
  );
  return {
    ...rowsIn(visible, params, (step) => step),
    isSampled: SIDE_KEYS.some((side) => trees[side].merged < trees[side].requests),
    maxChangeMs: steps.reduce((most, { ownChangeMs }) => Math.max(most, Math.abs(ownChangeMs)), 0),
  };
}
