/** One trace's spans as trees, with loops cut and orphans given a place. */
import { firstFact } from './calls';
import type { Config } from '../../config/schema';
import { pushAll } from '../../lists';
import type { SpanFacts } from '../../producers/facts';
import type { SpanStore } from '../../store/types';
import { assignClocks, clockOf } from './clocks';
import {
  byId,
  byStart,
  latestEndMs,
  standIn,
  encloses,
  isServer,
  lengthOf,
  link,
  nodeOf,
  preorder,
  type DraftNode,
} from './node';
import type { Notes } from './notes';

/** Finding each orphan the span that encloses it is quadratic, so past this many pairs they go to the root. */
const MOST_PAIRS = 2_000_000;

/** A span is often closed a little after the request that it belongs to. */
const ORPHAN_SLACK_MS = 50;

const isReal = (node: DraftNode | undefined) => node !== undefined && node.facts.role !== 'copy';

/** Returns the nodes at which a loop was cut. */
function cutLoops(nodes: readonly DraftNode[], tops: readonly DraftNode[], notes?: Notes): DraftNode[] {
  const inTrees = tops.reduce<DraftNode[]>((all, top) => pushAll(all, preorder(top)), []);
  if (inTrees.length === nodes.length) return [];
  const reached = new Set(inTrees);
  const cuts: DraftNode[] = [];
  for (const start of nodes.toSorted(byId)) {
    if (reached.has(start)) continue;
    const seen = new Set<DraftNode>();
    let cut = start;
    for (; !seen.has(cut); cut = cut.parent!) seen.add(cut);
    cut.parent!.children = cut.parent!.children.filter((child) => child !== cut);
    cut.parent = cut.recordedParent = null;
    for (const node of preorder(cut)) reached.add(node);
    notes?.problem('cycle', cut.span);
    cuts.push(cut);
  }
  return cuts;
}

/** Hangs each orphan under a server or root span that encloses it on its own clock. Returns those with none. */
function adopt(roots: readonly DraftNode[], orphans: readonly DraftNode[]): DraftNode[] {
  const hosts = roots.flatMap((root) => preorder(root).filter((node) => node === root || isServer(node)));
  const homeless: DraftNode[] = [];
  // Longest first, so that an orphan can only go under one that already has its place.
  for (const orphan of orphans.toSorted((a, b) => lengthOf(b) - lengthOf(a) || byId(a, b))) {
    const clock = clockOf(orphan);
    const candidates = hosts.length * orphans.length > MOST_PAIRS ? roots : hosts;
    const fits = candidates.filter((host) => clockOf(host) === clock && encloses(host, orphan, ORPHAN_SLACK_MS));
    // Two server spans whose parents are both missing are two requests that overlap, not one inside the other.
    const host = fits.find((candidate) => roots.length > 0 || !isServer(orphan) || !candidate.facts.http);
    if (host) link(host, orphan);
    else homeless.push(orphan);
    if (candidates === hosts) for (const node of preorder(orphan)) if (isServer(node)) hosts.push(node);
  }
  return homeless;
}

/** Gives spans, in the order of their starts, a parent that covers them. */
export function gather(children: readonly DraftNode[], facts: Partial<SpanFacts>): DraftNode {
  const parent = standIn(children[0]!, facts, children[0]!.startMs, latestEndMs(children));
  for (const child of children) link(parent, child);
  return parent;
}

/** Orphans that name one missing parent are siblings: most often the root had not ended when the file was written. */
function groupByMissingParent(orphans: readonly DraftNode[]): DraftNode[] {
  const groups = new Map<string, DraftNode[]>();
  for (const orphan of orphans.toSorted(byStart)) {
    const key = isServer(orphan) ? orphan.span.id : `${orphan.span.parentId} ${clockOf(orphan)}`;
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(orphan);
  }
  return [...groups.values()].map((group) =>
    group.length === 1 ? group[0]! : gather(group, { label: '(missing parent)' }),
  );
}

export function forestOf(store: SpanStore, trace: number, config: Config, notes?: Notes): DraftNode[] {
  const rows = store.rowsOf(trace);
  const context = { config, originEpochMs: store.traceEpochMs(trace) };
  const nodes: DraftNode[] = [];
  for (const row of rows) nodes.push(nodeOf(store.span(row), context));
  let roots: DraftNode[] = [];
  const orphans: DraftNode[] = [];
  // A loop has a span that comes before its parent.
  let mayLoop = false;
  for (const node of nodes) {
    if (!isReal(node)) continue;
    const { parentRow, row } = node.span;
    const parent = parentRow < 0 ? undefined : nodes[parentRow - rows[0]!];
    mayLoop ||= parentRow >= row;
    if (isReal(parent)) link(parent!, node);
    else (node.span.parentId === null ? roots : orphans).push(node);
  }
  for (const orphan of orphans) notes?.problem('orphan', orphan.span);

  if (roots.length > 1 && roots.every((root) => root.facts.sharesTurn && !isServer(root))) {
    roots = [gather(roots.sort(byStart), { label: firstFact(roots, 'traceName') ?? '(trace)', sharesTurn: true })];
  }
  const loose = mayLoop ? pushAll(orphans, cutLoops(nodes.filter(isReal), [...roots, ...orphans], notes)) : orphans;
  if (loose.length > 0) {
    const homeless = adopt(roots, loose);
    const main = roots.toSorted((a, b) => lengthOf(b) - lengthOf(a) || byId(a, b))[0];
    for (const orphan of main ? homeless : []) {
      link(main!, orphan);
      // Nothing says who waited for it.
      orphan.awaited = false;
    }
    if (!main) for (const top of groupByMissingParent(homeless)) roots.push(top);
  }
  for (const root of roots) assignClocks(root);
  return roots;
}
