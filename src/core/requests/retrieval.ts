/** t1 and t2: the first start and the last end of the retrieval that came before the answering call. */
import { sortInPlace } from '../lists';
import type { Answer } from './answering-call';
import { byStart, preorder, SLACK_MS, type Node } from './tree/node';

export interface Retrieval {
  /** The outermost retrieval spans, in order. */
  readonly spans: readonly Node[];
  readonly startMs: number;
  readonly endMs: number;
}

export function retrievalOf(root: Node, chain: readonly Node[], answer: Answer | undefined): Retrieval | undefined {
  const untilMs = (answer?.call.sentMs ?? Infinity) + SLACK_MS;
  const spans: Node[] = [];
  let endMs = -Infinity;
  preorder(root, (node) => {
    if (node.facts.step !== 'retrieval' || !node.span.hasEnd || chain.includes(node)) return true;
    if (node.awaited && node.endMs <= untilMs) {
      spans.push(node);
      endMs = Math.max(endMs, node.endMs);
    }
    return false;
  });
  return spans.length === 0 ? undefined : { spans, startMs: sortInPlace(spans, byStart)[0]!.startMs, endMs };
}
