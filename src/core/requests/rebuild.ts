/** The ledger of a placed tree up to an end point. A request's record and its waterfall are two views of the result. */
import type { Node } from './tree/node';
import type { Answer } from './answering-call';
import { firstContentLedger, type Layers } from './ledger/first-content';
import type { SegmentDraft } from './ledger/wait';
import { wholeRequestLedger } from './ledger/whole-request';
import { retrievalOf, type Retrieval } from './retrieval';
import type { PlacedTree } from './tree/placed-tree';

/** Where in a placed tree the wait ends. */
export interface EndPoint {
  readonly answer: Answer | undefined;
  /** The answering call's span, or else one that marks the first content. With neither, the wait is the whole request. */
  readonly anchor: Node | undefined;
  /** Other content reached the user before, so the marks of the first content are not this wait's. */
  readonly followsContent: boolean;
}

export interface Rebuilt extends Layers {
  readonly tree: PlacedTree;
  readonly llm: boolean;
  readonly answer: Answer | undefined;
  readonly ledger: readonly Readonly<SegmentDraft>[];
  readonly retrieval: Retrieval | undefined;
}

export function rebuild(tree: PlacedTree, { answer, anchor, followsContent }: EndPoint): Rebuilt {
  const layers = anchor ? firstContentLedger(tree, anchor, followsContent) : wholeRequestLedger(tree.root);
  // Spelt out, since a spread here would cost more than the rest of the function.
  const { wait, client, application, gateways, engine, sends, chain, caller } = layers;
  const retrieval = anchor && retrievalOf(tree.nodes, chain, answer);
  const llm = anchor !== undefined;
  return {
    wait,
    client,
    application,
    gateways,
    engine,
    sends,
    chain,
    caller,
    tree,
    llm,
    answer,
    ledger: wait.finish(),
    retrieval,
  };
}
