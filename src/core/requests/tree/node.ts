/** A span in its tree. Nodes live only while one trace is being worked on. */
import { takesMessage } from '../../producers/conventions/messaging';
import type { Config } from '../../config/schema';
import { safeName } from '../../privacy';
import { factsOf } from '../../producers';
import { blankFacts, type SpanFacts } from '../../producers/facts';
import type { ReadContext } from '../../producers/producer';
import { perShape } from '../../store/per-shape';
import type { Span, SpanStore } from '../../store/types';
import { hidePrivateNames } from './private-names';
import { ascending } from 'd3-array';

/** Span starts are often whole milliseconds, so steps in a sequence may overlap by this much. */
export const SLACK_MS = 1;

/** How work passed from a producer to its consumer. */
export interface HandOff {
  /** When the message left, from the producer's start. */
  readonly sentMs: number;
  /** From then until the consumer began. On two clocks, the least that it can have been. */
  readonly waitMs: number;
  readonly exact: boolean;
}

/** A span in a placed tree. */
export interface Node {
  readonly span: Span;
  readonly facts: Readonly<SpanFacts>;
  /** Its start on its own wall clock, or null where the record has no time. */
  readonly epochMs: number | null;
  /** Stands for a span that the file lacks, such as a lost parent. It borrows the span of a neighbour. */
  readonly missing: boolean;
  /** This may be a span that encloses it instead of the one that the file names. */
  readonly parent: Node | null;
  readonly recordedParent: Node | null;
  readonly children: readonly Node[];
  readonly service: string | null;
  /** Equal for spans whose times may be subtracted. */
  readonly clock: string;
  /** Its parent is on another clock. */
  readonly remote: boolean;
  /** False for work that held nothing up. */
  readonly awaited: boolean;
  /** On one axis for the whole request, which is worked out from durations alone. */
  readonly startMs: number;
  readonly endMs: number;
  /** On a remote node: the earliest that its caller can have sent it. */
  readonly sentMs: number;
  /** A HAR entry's view of the same exchange. */
  readonly twin: Node | null;
  /** Set on a consumer, whose parent is then the producer. */
  readonly handOff: HandOff | null;
}

/** A node while its tree is being linked, placed and repaired. Nothing outside `tree/` sees one. */
export interface DraftNode extends Node {
  /** Like spans may share theirs, so replace it instead of changing it. */
  facts: SpanFacts;
  parent: DraftNode | null;
  recordedParent: DraftNode | null;
  children: DraftNode[];
  service: string | null;
  clock: string;
  remote: boolean;
  awaited: boolean;
  startMs: number;
  endMs: number;
  sentMs: number;
  twin: DraftNode | null;
  handOff: HandOff | null;
}

export const NO_NODES: readonly never[] = [];

const NOT_WORK = new Set([
  'ignore',
  'copy',
  'body-send',
  'long-task',
  'cors-preflight',
  'first-content-wait',
  'playout',
]);

const safeNamesOf = perShape(({ name, resource: { service } }) => ({
  name: safeName(name) || '(unnamed)',
  service: service === null ? null : safeName(service),
}));

export function createNode(span: Span, facts: SpanFacts, epochMs: number | null, missing = false): DraftNode {
  return {
    span,
    facts,
    epochMs,
    missing,
    parent: null,
    recordedParent: null,
    children: [],
    service: safeNamesOf(span.shape).service,
    clock: '',
    remote: false,
    awaited: span.awaited && span.kind !== 'consumer' && (facts.role === undefined || !NOT_WORK.has(facts.role)),
    startMs: span.startMs,
    endMs: span.endMs,
    sentMs: span.startMs,
    twin: null,
    handOff: null,
  };
}

export function nodeAt(store: SpanStore, row: number, config: Config): DraftNode {
  const span = store.span(row);
  return nodeOf(span, { config, originEpochMs: store.traceEpochMs(span.trace) });
}

export function nodeOf(span: Span, context: ReadContext): DraftNode {
  const { originEpochMs } = context;
  const node = createNode(span, factsOf(span, context), originEpochMs === null ? null : originEpochMs + span.startMs);
  hidePrivateNames(node, context.config);
  return node;
}

export function link(parent: DraftNode, child: DraftNode): void {
  child.parent = child.recordedParent = parent;
  parent.children.push(child);
}

/** A node for a span that the file lacks, beside `neighbour` and on its clock. */
export function standIn(neighbour: Node, facts: Partial<SpanFacts>, startMs: number, endMs: number): DraftNode {
  const epochMs = neighbour.epochMs === null ? null : neighbour.epochMs + startMs - neighbour.startMs;
  const node = createNode(neighbour.span, { ...blankFacts([]), ...facts }, epochMs, true);
  return Object.assign(node, {
    startMs,
    endMs,
    sentMs: startMs,
    awaited: true,
    clock: neighbour.clock,
    service: neighbour.service,
  });
}

/** Makes each node the top of a tree of its own. */
export function detach(nodes: readonly DraftNode[]): void {
  const taken = new Set(nodes);
  for (const parent of new Set(nodes.map((node) => node.parent)))
    if (parent) parent.children = parent.children.filter((child) => !taken.has(child));
  for (const node of nodes) Object.assign(node, { parent: null, recordedParent: null, remote: false, handOff: null });
}

/** Gives nodes new parents for the analysis. The waterfall still draws them where the file put them. */
export function move(newParents: ReadonlyMap<DraftNode, DraftNode>): void {
  const losers = new Set([...newParents.keys()].map((node) => node.parent));
  for (const loser of losers) if (loser) loser.children = loser.children.filter((child) => !newParents.has(child));
  for (const [node, parent] of newParents) {
    node.parent = parent;
    parent.children.push(node);
  }
}

/** Parents before their children. `descend` is asked of those that have any. */
export function preorder<N extends Node>(root: N, descend?: (node: N) => boolean): N[] {
  const nodes: N[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    const { children } = node;
    if (children.length === 0 || descend?.(node) === false) continue;
    for (let at = children.length - 1; at >= 0; at--) pending.push(children[at] as N);
  }
  return nodes;
}

/** From the root down to the node itself. */
export function chainTo<N extends Node>(node: N): N[] {
  const chain = [node];
  for (let above = node.parent; above; above = above.parent) chain.push(above as N);
  return chain.reverse();
}

export function ancestorsOf(nodes: Iterable<Node>): Set<Node> {
  const ancestors = new Set<Node>();
  for (const node of nodes) {
    for (let above = node.parent; above && !ancestors.has(above); above = above.parent) ancestors.add(above);
  }
  return ancestors;
}

export const lengthOf = (node: Node): number => node.endMs - node.startMs;

export function latestEndMs(nodes: readonly Node[]): number {
  let latestMs = -Infinity;
  for (const { endMs } of nodes) latestMs = Math.max(latestMs, endMs);
  return latestMs;
}

export const encloses = (outer: Node, inner: Node, slackMs = 2 * SLACK_MS): boolean =>
  inner.startMs >= outer.startMs - slackMs && inner.endMs <= outer.endMs + slackMs;

export const isServer = (node: Node): boolean => node.span.kind === 'server' && !node.missing;

/** Where the wait that a span serves begins: with the span, unless it says otherwise. */
export const waitStartMsOf = (node: Node): number => node.startMs + (node.facts.waitStart?.atMs ?? 0);

/**
 * The request began before this top span did: it takes a message, or its parent or link is not in the files. A server
 * span's start is t0 whatever its parent.
 */
export function beginsUnseen({ missing, parent, span, facts }: Node): boolean {
  if (facts.role === 'turn') return facts.waitStart?.exact === false;
  if (facts.sharesTurn && missing) return false;
  if (missing || parent !== null) return missing;
  return span.kind !== 'server' && (span.parentId !== null || span.links.length > 0 || takesMessage(span));
}

export const callsModel = ({ facts, span }: Node): boolean =>
  facts.role === 'model-call' ||
  facts.role === 'engine' ||
  (facts.http?.toModel === true && span.kind !== 'server' && !facts.inBrowser);

export const marksForwarding = ({ facts }: Node): boolean => facts.forwardedMs !== undefined;

export const marksContent = ({ facts }: Node): boolean =>
  (facts.forwardedMs ?? facts.paintedMs) !== undefined ||
  facts.signals?.some(({ kind }) => kind === 'content') === true;

export const labelOf = (node: Node): string => node.facts.label ?? safeNamesOf(node.span.shape).name;

/** Breaks ties the same way whatever the order of the file and whatever the clocks say. */
export const byId = (a: Node, b: Node): number => ascending(a.span.id, b.span.id);
export const byStart = (a: Node, b: Node): number => a.startMs - b.startMs || b.endMs - a.endMs || byId(a, b);

/** How much of the time from `startMs` to `endMs` the nodes cover, counting overlaps once. */
export function coveredMs(nodes: readonly Node[], startMs = -Infinity, endMs = Infinity): number {
  let covered = 0;
  let reachedMs = startMs;
  for (const node of nodes.toSorted(byStart)) {
    const untilMs = Math.min(node.endMs, endMs);
    covered += Math.max(0, untilMs - Math.max(node.startMs, reachedMs));
    reachedMs = Math.max(reachedMs, untilMs);
  }
  return covered;
}
