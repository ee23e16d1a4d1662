/** An agent's rounds: model calls that ask for tools, up to the one that answers. */
import { outputPrintsOf } from '../producers/outputs';
import { isSideJob, isStreamed, markedMs, servesAnother } from './answering-call';
import { firstFact, type Call } from './tree/calls';
import { labelOf, SLACK_MS, type Node } from './tree/node';
import type { PlacedTree } from './tree/placed-tree';

const isTool = ({ facts }: Node) => facts.step === 'tool' || facts.step === 'approval';

/** The same code made both: one span name, model and node of the graph. */
const isSameAgent = (a: Call, b: Call) =>
  labelOf(a.node) === labelOf(b.node) &&
  (['model', 'graphNode'] as const).every((key) => firstFact(a.spans, key) === firstFact(b.spans, key));

/** The loop that a call is a step of, in order. Its last call is the final answer. */
export function toolLoopOf({ ownCalls, nodes }: PlacedTree, call: Call): Call[] {
  if (ownCalls.length === 1) return [call];
  const calls = ownCalls.filter(
    (other) => other === call || (!other.failed && !servesAnother(other) && !isSideJob(other, call)),
  );
  const toolStartsMs = nodes
    .filter(isTool)
    .map(({ startMs }) => startMs)
    .sort((a, b) => b - a);
  const asksForTool = calls.map((one, at) => {
    while ((toolStartsMs.at(-1) ?? Infinity) <= one.sentMs) toolStartsMs.pop();
    const toolFollows = (toolStartsMs.at(-1) ?? Infinity) <= (calls[at + 1]?.sentMs ?? -Infinity) + SLACK_MS;
    return firstFact(one.spans, 'endsWithToolCall') ?? toolFollows;
  });
  // Some producers write a reply's text and its tool call as two calls.
  const goesOn = (at: number) =>
    at + 1 < calls.length && (asksForTool[at] || (asksForTool[at + 1] && isSameAgent(calls[at]!, calls[at + 1]!)));
  let [first, last] = [calls.indexOf(call), calls.indexOf(call)];
  while (first > 0 && goesOn(first - 1)) first--;
  while (goesOn(last)) last++;
  // A loop that never comes to another answer is work done after the one that was given, such as saving a memory.
  if (asksForTool[last] && !asksForTool[calls.indexOf(call)]) last = calls.indexOf(call);
  return calls.slice(first, last + 1);
}

/** Whether the user was shown text of a step before the loop's end. Undefined where the data does not say. */
export function spoke(step: Call, final: Call): boolean | undefined {
  if (markedMs(step) !== undefined) return true;
  // The probe was watching this call, and saw no text.
  if (step.spans.some(({ facts }) => facts.signals?.some(({ source }) => source === 'ttft-mark'))) return false;
  // A recorded reply that asks for no tool is text.
  const isReply = !firstFact(step.spans, 'endsWithToolCall') && outputPrintsOf(step.node.span).length > 0;
  const hasText = firstFact(step.spans, 'hasText') ?? (isReply || undefined);
  // Another agent's text, or a whole reply beside a streamed one, may be a note that the application keeps to itself.
  const isLikeFinal =
    firstFact(step.spans, 'graphNode') === firstFact(final.spans, 'graphNode') &&
    (isStreamed(step) !== false || !isStreamed(final));
  return hasText && !isLikeFinal ? undefined : hasText;
}
