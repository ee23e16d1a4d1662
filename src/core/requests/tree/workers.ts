/** One call may be served by two engine spans: a worker that prefills, and another that decodes. */
import { preorder, type Node } from './node';

/** A router's server span and its client span may stand between the call and a worker, and a gateway's two above those. */
const MOST_LEVELS_UP = 5;

const isEngine = ({ facts }: Node) => facts.role === 'engine' && !facts.failed;

/** SGLang names its workers. vLLM's prefill worker is asked for one token of the same prompt. */
export function prefillsFor({ facts }: Node, { facts: other }: Node): boolean {
  if (facts.role !== 'engine' || other.role !== 'engine') return false;
  if (facts.engine!.worker) return facts.engine!.worker === 'prefill' && other.engine!.worker === 'decode';
  const isSamePrompt = facts.inputTokens !== undefined && facts.inputTokens === other.inputTokens;
  return isSamePrompt && facts.outputTokens === 1 && other.outputTokens !== 1;
}

/** The worker that prefilled for this engine span, if another one did. */
export function prefillWorkerOf(decoder: Node): Node | undefined {
  // Workers that run one after the other share a caller. Behind a router, the first is already an earlier step.
  if (decoder.facts.engine?.worker !== 'decode')
    return decoder.parent?.children.find((node) => isEngine(node) && prefillsFor(node, decoder));
  for (let [above, levels] = [decoder.parent, 0]; above && levels++ < MOST_LEVELS_UP; above = above.parent) {
    const worker = preorder(above, (node) => !isEngine(node)).find(
      (node) => isEngine(node) && prefillsFor(node, decoder),
    );
    if (worker || above.facts.role === 'model-call') return worker;
  }
  return undefined;
}
