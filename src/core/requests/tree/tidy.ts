/** Real trees are untidy. These repairs give time to the most specific span that covers it. */
import { encloses, isServer, lengthOf, move, preorder, SLACK_MS, type DraftNode } from './node';

/** Looking for each call's enclosing span is quadratic, so a request with more pairs than this is left as it is. */
const MOST_PAIRS = 1_000_000;
/** A filter wraps a request's few top-level steps. A span with more children than this is a loop. */
const MOST_FILTER_SIBLINGS = 50;
const FILTER_NAME = /filter|middleware|interceptor|handler/i;

const isOutgoingCall = ({ facts, span }: DraftNode) =>
  (facts.http !== undefined && span.kind === 'client' && facts.role === undefined) || facts.isDatabaseCall === true;

function isBelow(node: DraftNode, ancestor: DraftNode | null): boolean {
  for (let current = node; current.parent && !current.remote; current = current.parent) {
    if (current.parent === ancestor) return true;
  }
  return false;
}

function makes(host: DraftNode, call: DraftNode): boolean {
  if (host.facts.role === 'model-call' || call.facts.http?.toModel) {
    return host.facts.role === 'model-call' && call.facts.http?.toModel === true;
  }
  const { step } = call.facts;
  if (step === undefined) return host.children.length === 0 && lengthOf(call) >= lengthOf(host) / 2;
  return step === host.facts.step || (host.facts.step === 'retrieval' && (step === 'embedding' || step === 'rerank'));
}

/** Callback-based libraries do not make their span the current one, so its HTTP call hangs from further up. */
function sdkParents(nodes: readonly DraftNode[], moves: Map<DraftNode, DraftNode>): void {
  const calls = nodes.filter(isOutgoingCall);
  const hosts = nodes.filter((node) => (node.facts.step ?? node.facts.role === 'model-call') && !isOutgoingCall(node));
  if (calls.length * hosts.length > MOST_PAIRS) return;
  const answered = new Set<DraftNode>();
  for (const call of calls) {
    const fitting = hosts.filter((host) => encloses(host, call) && makes(host, call) && isBelow(host, call.parent));
    if (fitting.length === 0) continue;
    // Parallel model calls enclose each other's requests, and each makes only one that succeeds.
    const free = fitting.filter((host) => !answered.has(host) && !isBelow(host, call));
    const host = free.reduce<DraftNode | undefined>(
      (best, next) => (best && next.startMs < best.startMs ? best : next),
      undefined,
    );
    if (!host) continue;
    moves.set(call, host);
    if (host.facts.role === 'model-call' && !call.facts.failed) answered.add(host);
  }
}

/** A filter's span has no children but encloses the work that it lets through. */
const isFilter = (node: DraftNode) =>
  node.parent !== null &&
  node.awaited &&
  !node.remote &&
  node.children.length === 0 &&
  lengthOf(node) >= lengthOf(node.parent) / 2 &&
  FILTER_NAME.test(node.span.name);

function filterParents({ children }: DraftNode, moves: Map<DraftNode, DraftNode>): void {
  const filter = children.length <= MOST_FILTER_SIBLINGS ? children.find(isFilter) : undefined;
  if (!filter) return;
  for (const sibling of children) {
    const inside = sibling !== filter && !sibling.remote && encloses(filter, sibling, lengthOf(filter) / 20 + SLACK_MS);
    if (inside && !moves.has(sibling)) moves.set(sibling, filter);
  }
}

/** A span that only starts some work, as a click does, lasts as long as that work. */
function stretchLauncher(node: DraftNode): void {
  if (isServer(node)) return;
  const ownMs = lengthOf(node);
  for (const child of node.children) {
    const launched = node.facts.role === 'interaction' || !node.span.hasEnd || ownMs * 10 < lengthOf(child);
    if (launched && child.awaited && !child.remote) node.endMs = Math.max(node.endMs, child.endMs);
  }
}

const causesMoves = (node: DraftNode) => isOutgoingCall(node) || isFilter(node);

/** Returns the nodes in preorder again, since some may have moved. */
export function tidy(nodes: readonly DraftNode[]): readonly DraftNode[] {
  const moves = nodes.some(causesMoves) ? new Map<DraftNode, DraftNode>() : undefined;
  if (moves) {
    sdkParents(nodes, moves);
    for (const node of nodes) filterParents(node, moves);
    if (moves.size > 0) move(moves);
  }
  for (let at = nodes.length - 1; at >= 0; at--) stretchLauncher(nodes[at]!);
  return moves?.size ? preorder(nodes[0]!) : nodes;
}
