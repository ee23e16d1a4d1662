/** t1 and t2: the first start and the last end of the retrieval that came before the answering call. */
import type { Answer } from './answering-call';
import { byStart, latestEndMs, preorder, SLACK_MS, type Node } from './tree/node';

export interface Retrieval {
  /** The outermost retrieval spans, in order. */
  readonly spans: readonly Node[];
  readonly startMs: number;
  readonly endMs: number;
}

const isRetrieval = (node: Node) => node.facts.step === 'retrieval' && node.span.hasEnd;

/** In order. The answer's own spans are looked into, whatever they are called. */
function outermostOf(root: Node, chain: readonly Node[]): Node[] {
  const counts = (node: Node) => isRetrieval(node) && !chain.includes(node);
  return preorder(root, (node) => !counts(node))
    .filter(counts)
    .sort(byStart);
}

export function retrievalOf(
  nodes: readonly Node[],
  chain: readonly Node[],
  answer: Answer | undefined,
): Retrieval | undefined {
  const first = nodes.find(isRetrieval);
  if (!first) return undefined;
  const candidates = first === nodes.findLast(isRetrieval) ? [first] : outermostOf(nodes[0]!, chain);
  const untilMs = (answer?.call.sentMs ?? Infinity) + SLACK_MS;
  const spans = candidates.filter((node) => node.awaited && node.endMs <= untilMs && !chain.includes(node));
  if (spans.length === 0) return undefined;
  return { spans, startMs: spans[0]!.startMs, endMs: latestEndMs(spans) };
}
