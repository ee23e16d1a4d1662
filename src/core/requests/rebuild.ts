/** One turn from tree to ledger. The record and the waterfall are two views of the result. */
import type { Config } from '../config/schema';
import type { Segment } from '../model/request';
import { addSignal } from '../producers/facts';
import { eventsNamedFor } from '../producers/har/entry';
import { chooseAnswer, type Answer } from './answering-call';
import { callsIn, outermostCalls, type Call } from './calls';
import { firstContentLedger, type FirstContentLedger } from './ledger/first-content';
import { hasImpossibleSignal } from './ledger/model-call';
import { wholeRequestLedger } from './ledger/whole-request';
import { retrievalOf, type Retrieval } from './retrieval';
import { place } from './tree/clocks';
import { isServer, labelOf, lengthOf, marksContent, marksForwarding, preorder, type Node } from './tree/node';
import type { Notes } from './tree/notes';
import { tidy } from './tree/tidy';
import type { Turn } from './tree/turns';

export interface Rebuilt extends FirstContentLedger {
  readonly turn: Turn;
  readonly nodes: readonly Node[];
  readonly name: string;
  readonly route: string;
  readonly llm: boolean;
  readonly answer: Answer | undefined;
  readonly calls: ReadonlyMap<Node, Call>;
  /** The application's own calls, in order. */
  readonly ownCalls: readonly Call[];
  readonly ledger: readonly Segment[];
  readonly retrieval: Retrieval | undefined;
}

/** A callee that claims this much more than its caller waited is worth a warning. Less is the clocks' jitter. */
const OVERRUN_WARNING_MS = 25;

const routeOf = (node: Node) => node.facts.http?.route ?? /^[A-Z]+ (\/\S*)$/.exec(labelOf(node))?.[1];

/** A gateway's catch-all route would put all traffic into one group. */
const isCatchAll = (node: Node) => labelOf(node).includes('*') && /^(\w+ )?\/\*+\w*$/.test(labelOf(node));

/** A request is named for what the user asked of a server, not for the click or the proxy that led there. */
function namesake(nodes: readonly Node[]): Node {
  const root = nodes[0]!;
  if (isCatchAll(root)) return nodes.find((node) => node.remote && node.awaited && !isCatchAll(node)) ?? root;
  if (routeOf(root) !== undefined) return root;
  if (root.missing) return nodes[1]!;
  if (root.span.kind === 'internal' && !root.facts.inBrowser) return root;
  // What a server calls on the way, such as its vector store, is not what was asked of it.
  const entered = preorder(
    root,
    (node) => !isServer(node) || node.children.length <= 1 || node.facts.relayedMs !== undefined,
  );
  const routed = entered.filter((node) => routeOf(node) !== undefined && !isCatchAll(node));
  return routed.find(isServer) ?? (root.facts.inBrowser ? (routed[0] ?? entered.find(isServer)) : undefined) ?? root;
}

/** "This event is first content" marks its forwarding on a server's span, and its arrival on any other. */
function markNamedEvents(nodes: readonly Node[], names: readonly string[]): void {
  for (const name of names) {
    for (const node of nodes) {
      const atMs = node.missing ? undefined : node.span.eventMs(name);
      if (isServer(node)) node.facts.forwardedMs = atMs ?? node.facts.forwardedMs;
      else addSignal(node.facts, 'content', atMs, name);
    }
  }
}

/** With no model call in sight, a request still has a first content if a server or the client marks one. */
function markedAnchor(nodes: readonly Node[]): Node | undefined {
  const server = nodes.findLast(marksForwarding);
  if (server) return server;
  const turn = nodes.find(
    (node) =>
      node.facts.isTurn ||
      node.twin?.facts.isTurn ||
      (node.facts.inBrowser && node.facts.http?.toModel) ||
      marksContent(node),
  );
  if (!turn || turn.facts.http) return turn;
  const fetches = preorder(turn, (node) => !node.facts.http).filter((node) => node.facts.http && !node.remote);
  return fetches.sort((a, b) => lengthOf(b) - lengthOf(a))[0] ?? turn;
}

export function rebuild(turn: Turn, config: Config, notes?: Notes): Rebuilt {
  const { root } = turn;
  const nodes = preorder(root);
  const named = namesake(nodes);
  const name = labelOf(named);
  const route = routeOf(named) ?? name;
  place(nodes, notes);
  const tidied = tidy(nodes);
  if (config.firstContentEvents.length > 0) markNamedEvents(nodes, eventsNamedFor(config, route));

  const calls = callsIn(tidied);
  const ownCalls = outermostCalls(root, calls);
  const answer = chooseAnswer(ownCalls, config, route);
  const anchor = answer?.call.node ?? markedAnchor(nodes);
  const { wait, client, application, gateways, engine, sends, chain } = anchor
    ? firstContentLedger(anchor, calls)
    : wholeRequestLedger(root);
  if (wait.overrunMs > OVERRUN_WARNING_MS) notes?.problem('overrun', root.span);
  if (notes && answer && hasImpossibleSignal(answer.call)) notes.problem('lateMark', answer.call.node.span);
  return {
    wait,
    client,
    application,
    gateways,
    engine,
    sends,
    chain,
    turn,
    nodes,
    name,
    route,
    llm: anchor !== undefined,
    answer,
    calls,
    ownCalls,
    ledger: wait.finish(),
    retrieval: anchor && retrievalOf(nodes, chain, answer),
  };
}
