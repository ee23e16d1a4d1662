/** A step goes by the name that its team would use: the tool `lookup_order`, not the `POST /orders` inside it. */
import type { Step } from '../../model/request';
import { shownToolNameOf } from '../../producers/conventions/tools';
import { memoized } from '../../text/memoized';
import { labelOf, lengthOf, type Node } from '../tree/node';
import { approvalName, LABELS, type StepName } from './segment-names';

/** A span that spends this much of its time in its one child is that child under another name. */
const WRAPPED_SHARE = 0.75;
/** More than any library stacks. Each span of a line is asked what it wraps, so an unlimited search would be quadratic. */
const MOST_WRAPPERS = 32;

/** Frameworks give these names to any code that they run, so the request inside says more. */
const GENERIC_NAME =
  /^(Runnable\w+|middleware|request handler|handler|anonymous|<?lambda>?|chain|task|span|step \d+|fetch)\b/i;
const isGeneric = memoized((label) => GENERIC_NAME.test(label));

function onlyChildOf({ children }: Node): Node | undefined {
  const awaited = children.length === 1 ? children : children.filter((child) => child.awaited);
  return awaited.length === 1 && awaited[0]!.awaited && !awaited[0]!.remote ? awaited[0] : undefined;
}

/** The last of a line of only children, each of which is most of its parent. */
function innermostWrapped(node: Node, isOpaque: (node: Node) => boolean): Node {
  let inner = node;
  for (let depth = 0; depth < MOST_WRAPPERS; depth++) {
    const child = onlyChildOf(inner);
    if (!child || isOpaque(child)) break;
    // `ai.embed.doEmbed` is a stage of `ai.embed`. Any other named span is more specific than its parent.
    const isStage =
      child.facts.http !== undefined || labelOf(child).startsWith(labelOf(node)) || node.facts.step === 'tool';
    if (!isStage || lengthOf(child) < WRAPPED_SHARE * lengthOf(inner)) break;
    inner = child;
  }
  return inner;
}

/** The request or the work that a span only wraps, where the span's own name is the better one. */
export function wrappedBy(node: Node, isCall: (node: Node) => boolean): Node | undefined {
  if (node.children.length === 0 || node.facts.http || node.remote || isGeneric(labelOf(node))) return undefined;
  const inner = innermostWrapped(node, isCall);
  const isLeaf = inner !== node && !inner.children.some((child) => child.awaited);
  return isLeaf && (inner.facts.http !== undefined || node.facts.step === 'tool') ? inner : undefined;
}

const ownName = (node: Node) => (node.facts.step === 'tool' && shownToolNameOf(node)) || labelOf(node);

const inTool = memoized((tool) => memoized((step) => `${tool} › ${step}`));

/** `tool` is the tool that the span ran in, if any. */
export function stepNameOf(node: Node, step: Step | null, tool: Node | null): string | StepName {
  if (step === 'approval') return approvalName(shownToolNameOf(node) ?? labelOf(node));
  if (step === 'end-of-turn') return LABELS.endOfTurn;
  const [name, toolName] = [ownName(node), tool && ownName(tool)];
  return toolName === null || toolName === name ? name : inTool(toolName)(name);
}
