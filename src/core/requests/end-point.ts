/** Where in a placed tree the wait ends. */
import type { Config } from '../config/schema';
import { chooseAnswer, type Answer } from './answering-call';
import { lengthOf, marksContent, marksForwarding, preorder, type Node } from './tree/node';
import type { PlacedTree } from './tree/placed-tree';

export interface EndPoint {
  readonly answer: Answer | undefined;
  /** The answering call's span, or else one that marks the first content. With neither, the wait is the whole request. */
  readonly anchor: Node | undefined;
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

export function firstContentOf({ ownCalls, nodes, route }: PlacedTree, config: Config): EndPoint {
  const answer = chooseAnswer(ownCalls, config, route);
  return { answer, anchor: answer?.call.node ?? markedAnchor(nodes) };
}
