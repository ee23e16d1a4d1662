/** Cuts a trace into requests: one for each root, or one for each turn where a root holds several. */
import { HAR } from '../../store/har-keys';
import type { PushedAnswers } from './pushed-answers';
import { conversationTurns } from './conversation';
import type { HandOffs } from './hand-offs';
import type { Config } from '../../config/schema';
import { pushAll } from '../../lists';
import { socketTurns } from '../../producers/har/socket-turns';
import type { SpanStore } from '../../store/types';
import { forestOf } from './forest';
import { callsModel, createNode, detach, isServer, preorder, type DraftNode } from './node';
import type { Notes } from './notes';

export interface Turn {
  /** Unique in a set, and the same when the file has grown. */
  readonly id: string;
  readonly traceId: string | null;
  root: DraftNode;
  /** Names the conversation that it was cut out of: a trace of many turns, or a socket. */
  readonly conversation?: string;
  /** The store rows of its own root and of the HAR entries joined to it. */
  readonly rootRows: number[];
}

/** The outermost server spans that lead to a model call. Those below a model call are its engine, not turns. */
function turnServers(root: DraftNode): DraftNode[] {
  const tops = preorder(root, (node) => !isServer(node) && !callsModel(node) && !node.handOff);
  return tops.filter((node) => isServer(node) && preorder(node).some(callsModel));
}

/** Each turn takes along the spans above it that serve it alone, such as its fetch and its click. */
function split(root: DraftNode): DraftNode[] {
  const servers = isServer(root) ? [] : turnServers(root);
  const isOneTurn = servers.length < 2 || preorder(root, (node) => !isServer(node)).some(callsModelItself);
  if (isOneTurn) return [root];
  const turnCounts = new Map<DraftNode, number>();
  for (const server of servers) {
    for (let node = server.parent; node; node = node.parent) {
      const count = (turnCounts.get(node) ?? 0) + 1;
      turnCounts.set(node, count);
      if (count > 2) break;
    }
  }
  const tops = servers.map((server) => {
    let top = server;
    while (top.parent && turnCounts.get(top.parent) === 1) top = top.parent;
    return top;
  });
  detach(tops);
  // What is left of a page session or a batch is a request of its own only if it holds something.
  return preorder(root).length > 1 ? [...tops, root] : tops;
}

/** An agent that calls a model itself and also other agents is one turn. */
const callsModelItself = (node: DraftNode): boolean =>
  !isServer(node) && !node.remote && node.facts.role === 'model-call';

function turnsOfSocket(entry: DraftNode, id: string, { config, pushed }: Cutting): Turn[] {
  const isClaimed = (timeMs: number) => pushed.isClaimed(entry.span.row, timeMs);
  return socketTurns(entry.span, entry.facts, config, isClaimed).map(({ startMs, endMs, facts }, at) => {
    const epochMs = entry.epochMs === null ? null : entry.epochMs + startMs - entry.startMs;
    const root = Object.assign(createNode(entry.span, facts, epochMs), { startMs, endMs });
    return {
      id: `${id}.${at + 1}`,
      traceId: null,
      root,
      rootRows: [entry.span.row],
      conversation: `${id} ${entry.epochMs}`,
    };
  });
}

/** What a set's traces are cut with. */
export interface Cutting {
  readonly store: SpanStore;
  readonly config: Config;
  readonly handOffs: HandOffs;
  readonly pushed: PushedAnswers;
}

/** `recordId` names a HAR entry or a beacon, which has no id of its own. */
export function turnsOf(cutting: Cutting, trace: number, recordId: string, notes?: Notes): Turn[] {
  const { store, config, handOffs } = cutting;
  const traceId = store.traceId(trace);
  const forest = handOffs.rearrange(trace, forestOf(store, trace, config, notes));
  if (forest[0]?.span.shape.eventNames.includes(HAR.socketReceived)) {
    const turns = turnsOfSocket(forest[0], recordId, cutting);
    if (turns.length > 0) return turns;
  }
  const roots: DraftNode[] = [];
  for (const top of forest) {
    const turns = conversationTurns(top);
    pushAll(roots, turns.length > 0 ? turns : split(top));
  }
  const withModel = roots.length > 1 ? roots.filter((root) => preorder(root).some(callsModel)) : roots;
  return roots.map((root) => {
    const isMain = withModel.length === 1 && withModel[0] === root;
    const id = traceId === null ? recordId : isMain ? traceId : `${traceId}:${root.span.id}`;
    const conversation = root.facts.role === 'turn' && traceId !== null ? traceId : undefined;
    return { id, traceId, root, rootRows: [root.span.row], conversation };
  });
}
