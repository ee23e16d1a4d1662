/**
 * Two machines' timestamps are never subtracted. A span from another clock is placed inside its caller by its length
 * alone, so moving any one clock changes nothing that is worked out afterwards.
 */
import type { Span } from '../../store/types';
import { perShape } from '../../store/per-shape';
import {
  byId,
  byStart,
  callsModel,
  isServer,
  lengthOf,
  marksContent,
  SLACK_MS,
  waitStartMsOf,
  type DraftNode,
  type Node,
} from './node';
import type { Notes } from './notes';
import { ascending } from 'd3-array';

const HOST_KEYS = ['host.name', 'host.id', 'k8s.pod.name', 'container.id', 'service.instance.id', 'ip', 'hostname'];

const clockOfShape = perShape(({ resource }) => ({
  clock: resource.service === null ? '' : [resource.service, ...HOST_KEYS.map((key) => resource.get(key))].join('|'),
}));

/** Empty where the span does not say where it ran. */
export const clockOf = ({ span }: Pick<Node, 'span'>): string => clockOfShape(span.shape).clock;

/** Two services on one named machine read the same wall clock. */
export function shareMachine(a: Span, b: Span): boolean {
  const key = ['host.id', 'host.name'].find((name) => a.resource.get(name) !== undefined);
  return key !== undefined && a.resource.get(key) === b.resource.get(key) && a.resource.get(key) !== 'localhost';
}

const byClock = (a: DraftNode, b: DraftNode) =>
  Number(a.remote) - Number(b.remote) || (a.clock < b.clock ? -1 : Number(a.clock > b.clock));

export function assignClocks(root: DraftNode): void {
  root.clock = clockOf(root);
  const parents = [root];
  for (let parent = parents.pop(); parent; parent = parents.pop()) {
    let hasRemote = false;
    for (const node of parent.children) {
      const own = node.span.resource === parent.span.resource ? parent.clock : clockOf(node);
      node.clock = own || parent.clock;
      // A service that calls itself may reach another replica.
      const called = isServer(node) && parent.span.kind === 'client' && !parent.missing;
      node.remote = called || (own !== '' && parent.clock !== '' && own !== parent.clock);
      if (node.remote) hasRemote = true;
      else node.service ??= parent.service;
      if (node.children.length > 0) parents.push(node);
    }
    // Children arrive in the order of their starts, which across clocks means nothing.
    if (hasRemote) parent.children.sort(byClock);
  }
}

/** Remote siblings that overlap on a clock that they share, and so keep their places relative to each other. */
interface Cluster {
  readonly nodes: DraftNode[];
  readonly startMs: number;
  endMs: number;
}

interface Gap {
  readonly startMs: number;
  readonly endMs: number;
  freeMs: number;
  readonly clusters: Cluster[];
}

const spanOf = (range: { startMs: number; endMs: number }) => range.endMs - range.startMs;
/** Each cluster is tried against every gap, so only the longest gaps are kept. */
const MOST_GAPS = 16;

function clustersOf(remotes: readonly DraftNode[]): Cluster[] {
  const clusters: Cluster[] = [];
  const open = new Map<string, Cluster>();
  for (const node of remotes.toSorted(byStart)) {
    const cluster = open.get(node.clock);
    if (cluster && node.startMs < cluster.endMs - Math.min(SLACK_MS, lengthOf(node) / 2)) {
      cluster.nodes.push(node);
      cluster.endMs = Math.max(cluster.endMs, node.endMs);
    } else {
      clusters.push({ nodes: [node], startMs: node.startMs, endMs: node.endMs });
      open.set(node.clock, clusters.at(-1)!);
    }
  }
  // To the microsecond, since a length computed far from the origin differs in its last digits.
  return clusters.sort((a, b) => Math.round((spanOf(b) - spanOf(a)) * 1000) || byId(a.nodes[0]!, b.nodes[0]!));
}

/** The stretches in which the parent was doing nothing of its own, shortest first. */
function gapsOf(parent: DraftNode, locals: readonly DraftNode[]): Gap[] {
  const gaps: Gap[] = [];
  let reachedMs = parent.startMs + (parent.facts.relayedMs ?? parent.facts.network?.sentMs ?? 0);
  for (const { startMs, endMs } of [...locals.toSorted(byStart), { startMs: parent.endMs, endMs: parent.endMs }]) {
    if (startMs > reachedMs)
      gaps.push({ startMs: reachedMs, endMs: startMs, freeMs: startMs - reachedMs, clusters: [] });
    reachedMs = Math.max(reachedMs, endMs);
  }
  return gaps.sort((a, b) => a.freeMs - b.freeMs).slice(-MOST_GAPS);
}

function put(cluster: Cluster, startMs: number, sentMs: number): void {
  for (const node of cluster.nodes) {
    const shiftMs = startMs - cluster.startMs;
    node.startMs += shiftMs;
    node.endMs += shiftMs;
    node.sentMs = sentMs;
  }
}

function placeRemotes(parent: DraftNode, remotes: readonly DraftNode[], serving: ReadonlySet<DraftNode>): void {
  const locals = parent.children.filter((child) => !child.remote && child.awaited);
  const gaps = gapsOf(parent, locals);
  let longestMs = locals.reduce((longest, local) => Math.max(longest, lengthOf(local)), 0);
  for (const cluster of clustersOf(remotes)) {
    const lengthMs = spanOf(cluster);
    const gap = gaps.find(({ freeMs }) => lengthMs <= freeMs + Math.min(2 * SLACK_MS, lengthMs / 10));
    if (gap && cluster.nodes.some((node) => node.awaited)) {
      gap.clusters.push(cluster);
      gap.freeMs -= lengthMs;
    } else {
      // It ran beside something else, and held the parent up only if it was the longer.
      if (lengthMs <= longestMs) for (const node of cluster.nodes) node.awaited = false;
      const sentMs = locals.length === 0 ? (gaps[0]?.startMs ?? parent.startMs) : parent.startMs;
      put(cluster, sentMs + Math.max(0, (parent.endMs - sentMs - lengthMs) / 2), sentMs);
    }
    if (cluster.nodes.some((node) => node.awaited)) longestMs = Math.max(longestMs, lengthMs);
  }
  for (const gap of gaps) fill(gap, serving);
}

/** `serving` holds the spans that lead to a model call. */
function fill({ startMs, freeMs, clusters }: Gap, serving: ReadonlySet<DraftNode>): void {
  const clockOfCluster = (cluster: Cluster) => cluster.nodes[0]!.clock;
  const last = new Set(clusters.filter(({ nodes }) => nodes.some((node) => serving.has(node))).map(clockOfCluster));
  // Order across clocks would move the marks, so there it comes from roles and names. Elsewhere it is as recorded.
  const rankOf = (cluster: Cluster) =>
    serving.size === 0 ? '' : `${Number(last.has(clockOfCluster(cluster)))}${clockOfCluster(cluster)}`;
  clusters.sort((a, b) => ascending(rankOf(a), rankOf(b)) || a.startMs - b.startMs);
  // Time that may have passed after the first content must not be put before it.
  const spacingMs = last.size > 0 ? 0 : Math.max(0, freeMs) / (clusters.length + 1);
  let reachedMs = startMs;
  for (const cluster of clusters) {
    put(cluster, reachedMs + spacingMs, reachedMs);
    reachedMs += spacingMs + spanOf(cluster);
  }
}

/** How far a remote child's recorded start is from its parent's. It is only for drawing and for reporting. */
export const recordedOffsetMs = (parent: Node, child: Node): number =>
  parent.span.trace === child.span.trace
    ? child.span.startMs - parent.span.startMs
    : (child.epochMs ?? 0) - (parent.epochMs ?? 0);

export function recordedInside(parent: Node, child: Node): boolean {
  const offsetMs = recordedOffsetMs(parent, child);
  const mayOutlast = lengthOf(child) > lengthOf(parent);
  return offsetMs >= -2 * SLACK_MS && offsetMs <= lengthOf(parent) - (mayOutlast ? 0 : lengthOf(child)) + 2 * SLACK_MS;
}

/** Puts every node of a request on its root's axis. */
export function place(nodes: readonly DraftNode[], notes?: Notes): void {
  if (!nodes.some((node) => node.remote)) return;
  const serving = new Set(nodes.filter((node) => callsModel(node) || marksContent(node)));
  for (const node of serving) if (node.parent) serving.add(node.parent);
  const shifts = new Map<DraftNode, number>();
  for (const node of nodes) {
    const shiftMs = shifts.get(node) ?? 0;
    let remotes: DraftNode[] | undefined;
    for (const child of node.children) {
      if (child.handOff) {
        const movedMs = node.startMs + child.handOff.sentMs + child.handOff.waitMs - waitStartMsOf(child);
        put({ nodes: [child], startMs: 0, endMs: 0 }, movedMs, node.startMs + child.handOff.sentMs);
        shifts.set(child, movedMs);
      } else if (child.remote) (remotes ??= []).push(child);
      else if (shiftMs !== 0) {
        child.startMs += shiftMs;
        child.endMs += shiftMs;
        shifts.set(child, shiftMs);
      }
    }
    if (!remotes) continue;
    const recordedMs = remotes.map((child) => child.startMs);
    placeRemotes(node, remotes, serving);
    remotes.forEach((child, at) => {
      shifts.set(child, child.startMs - recordedMs[at]!);
      if (!child.awaited || recordedInside(node, child)) return;
      const offsetMs = child.startMs - node.startMs - recordedOffsetMs(node, child);
      notes?.clockOffset(node.service ?? 'client', child.service ?? '?', offsetMs);
    });
  }
}
