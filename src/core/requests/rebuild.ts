/** The ledger of a placed tree up to an end point. A request's record and its waterfall are two views of the result. */
import type { Answer } from './answering-call';
import type { EndPoint } from './end-point';
import { firstContentLedger, type Layers } from './ledger/first-content';
import type { SegmentDraft } from './ledger/wait';
import { wholeRequestLedger } from './ledger/whole-request';
import { retrievalOf, type Retrieval } from './retrieval';
import type { PlacedTree } from './tree/placed-tree';

export interface Rebuilt extends Layers {
  readonly tree: PlacedTree;
  readonly llm: boolean;
  readonly answer: Answer | undefined;
  readonly ledger: readonly Readonly<SegmentDraft>[];
  readonly retrieval: Retrieval | undefined;
}

export function rebuild(tree: PlacedTree, { answer, anchor }: EndPoint): Rebuilt {
  const layers = anchor ? firstContentLedger(anchor, tree.calls) : wholeRequestLedger(tree.root);
  // Spelt out, since a spread here would cost more than the rest of the function.
  const { wait, client, application, gateways, engine, sends, chain } = layers;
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
    tree,
    llm,
    answer,
    ledger: wait.finish(),
    retrieval,
  };
}
