/** A step goes by the name that its team would use: the tool `lookup_order`, not the `POST /orders` inside it. */
import type { Step } from '../../model/request';
import { shownToolNameOf } from '../../producers/conventions/tools';
import { memoized } from '../../text/memoized';
import { labelOf, lengthOf, type Node } from '../tree/node';
import { approvalName, LABELS, type StepName } from './segment-names';

/** A span that spends this much of its time in an embedding, say, is that embedding under another name. */
const SAME_KIND_SHARE = 0.75;
/** More than any library stacks. Each span of a line is asked what it wraps, so an unlimited search would be quadratic. */
const MOST_WRAPPERS = 32;

/** Frameworks give these names to any code that they run, so the request inside says more. */
const GENERIC_NAME =
  /^(Runnable\w+|middleware|request handler|handler|anonymous|<?lambda>?|chain|task|span|step \d+|fetch)\b/i;
const isGeneric = memoized((label) => GENERIC_NAME.test(label));

/** Node's instrumentation records the opening of a request's connection beside that request, not below it. */
const CONNECTION_NAME = /^(tcp|tls|ipc)\.connect$|^dns\.lookup$/;
const isWork = (node: Node) => node.awaited && !CONNECTION_NAME.test(node.span.name);

function onlyChildOf({ children }: Node): Node | undefined {
  const work = children.length === 1 ? children : children.filter(isWork);
  return work.length === 1 && work[0]!.awaited && !work[0]!.remote ? work[0] : undefined;
}

/** Taken as one step, the two would give the outer span's own time to the inner one's kind. */
const isKindApart = (inner: Node, outer: Node) =>
  (inner.facts.step ?? outer.facts.step) !== outer.facts.step && lengthOf(inner) < SAME_KIND_SHARE * lengthOf(outer);

/**
 * The last of a line of only children. Where no kind of step is at stake their lengths do not count, because a step
 * whose name changed with its timing would seem to come and go between requests.
 */
function innermostWrapped(node: Node, isOpaque: (node: Node) => boolean): Node {
  let inner = node;
  for (let depth = 0; depth < MOST_WRAPPERS; depth++) {
    const child = onlyChildOf(inner);
    if (!child || isOpaque(child)) break;
    // `ai.embed.doEmbed` is a stage of `ai.embed`. Any other named span is more specific than its parent.
    const isStage =
      child.facts.http !== undefined || labelOf(child).startsWith(labelOf(node)) || node.facts.step === 'tool';
    if (!isStage || isKindApart(child, node)) break;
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
