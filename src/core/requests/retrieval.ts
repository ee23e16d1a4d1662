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

export function retrievalOf(
  nodes: readonly Node[],
  chain: readonly Node[],
  answer: Answer | undefined,
): Retrieval | undefined {
  const isRetrieval = (node: Node) => node.facts.step === 'retrieval' && node.span.hasEnd && !chain.includes(node);
  const all = nodes.filter(isRetrieval);
  const outermost = all.length > 1 ? preorder(nodes[0]!, (node) => !isRetrieval(node)).filter(isRetrieval) : all;
  const untilMs = (answer?.call.sentMs ?? Infinity) + SLACK_MS;
  const spans = outermost.filter((node) => node.awaited && node.endMs <= untilMs);
  if (spans.length === 0) return undefined;
  const endMs = spans.reduce((latestMs, node) => Math.max(latestMs, node.endMs), -Infinity);
  return { spans, startMs: sortInPlace(spans, byStart)[0]!.startMs, endMs };
}
