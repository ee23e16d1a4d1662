/** Which of a request's model calls wrote the text that reached the user first. */
import type { Config } from '../config/schema';
import type { AnsweringRule } from '../model/request';
import { outputPrintsOf } from '../producers/outputs';
import { textAt } from '../producers/values';
import { matchesRoute, wildcard } from '../text/wildcard';
import { firstFact, type Call } from './tree/calls';
import { chainTo, isServer, labelOf, lengthOf, marksForwarding, SLACK_MS, type Node } from './tree/node';

export interface Answer {
  readonly call: Call;
  readonly rule: AnsweringRule;
}

function matches(node: Node, { span, attribute, value }: Config['answeringCalls'][number]): boolean {
  if (span === undefined && attribute === undefined) return false;
  if (span !== undefined && ![node.span.name, labelOf(node)].some((name) => wildcard(span).test(name))) return false;
  if (attribute === undefined) return true;
  const found =
    textAt(node.span, attribute) ?? (attribute.endsWith('langgraph_node') ? node.facts.graphNode : undefined);
  return found !== undefined && (value === undefined || found === value);
}

function bySetting(calls: readonly Call[], config: Config, route: string): Call[] | undefined {
  for (const setting of config.answeringCalls) {
    if (!matchesRoute(setting.route, route)) continue;
    const found = calls.filter((call) =>
      [...chainTo(call.node), ...call.attempts].some((node) => matches(node, setting)),
    );
    if (found.length > 0) return found;
  }
  return undefined;
}

/** When an application's own mark says that the call's first content arrived. */
function markedMs(call: Call): number | undefined {
  for (const node of call.spans) {
    const mark = node.facts.signals?.find((signal) => signal.kind === 'content' && signal.source === 'ttft-mark');
    if (mark) return node.startMs + mark.atMs;
  }
  return undefined;
}

function byMarks(calls: readonly Call[]): Call[] | undefined {
  const inTime = calls.filter((call) => {
    const server = chainTo(call.node).findLast(marksForwarding);
    return !server || (markedMs(call) ?? call.sentMs) <= server.startMs + server.facts.forwardedMs! + SLACK_MS;
  });
  const marked = inTime.filter((call) => markedMs(call) !== undefined);
  const found = marked.length > 0 ? marked : inTime;
  return found.length > 0 && found.length < calls.length ? found : undefined;
}

function byOutput(calls: readonly Call[]): Call[] | undefined {
  const found = calls.filter((call) => {
    const own = call.spans;
    const print = own.map(({ span }) => outputPrintsOf(span)[0]).find((found) => found !== undefined);
    const above = chainTo(call.node).filter((node) => !own.includes(node) && !node.missing);
    const top = above.map(({ span }) => outputPrintsOf(span)).find((prints) => prints.length > 0);
    return print !== undefined && top?.includes(print);
  });
  return found.length > 0 && found.length < calls.length ? found : undefined;
}

/** A call inside a tool works for another call, and one that starts after the reply has ended is not the reply. */
function canAnswer(call: Call): boolean {
  const chain = chainTo(call.node);
  const server = chain.findLast(isServer);
  return !chain.some((node) => node.facts.step === 'tool') && (!server || call.sentMs <= server.endMs);
}

const prefer = (calls: readonly Call[], test: (call: Call) => boolean) =>
  calls.some(test) ? calls.filter(test) : calls;

const isStreamed = ({ spans }: Call) =>
  firstFact(spans, 'streamed') ?? spans.some(({ facts }) => facts.signals?.some(({ kind }) => kind !== 'byte'));

const isKnownByPathAlone = ({ node, attempts }: Call) => attempts[0] === node && node.children.length === 0;

/** Such as a title for the chat, or the saving of a message: a smaller call after one that looks more like an answer. */
function isAfterthought(call: Call, earlier: Call): boolean {
  const looksLess = isStreamed(earlier) || (isKnownByPathAlone(call) && !isKnownByPathAlone(earlier));
  if (!looksLess || isStreamed(call) || call.failed) return false;
  const [tokens, earlierTokens] = [call, earlier].map(({ spans }) => firstFact(spans, 'outputTokens'));
  return tokens && earlierTokens ? tokens < earlierTokens : lengthOf(call.node) < lengthOf(earlier.node);
}

const lastBeforeAfterthoughts = (calls: readonly Call[]) =>
  calls.find((call, at) => calls.slice(at + 1).every((later) => isAfterthought(later, call)))!;

/** Walking up from each call is quadratic in a deep tree, so only an agent's last calls are considered. */
const MOST_CANDIDATES = 200;

export function chooseAnswer(calls: readonly Call[], config: Config, route: string): Answer | undefined {
  if (calls.length <= 1) return calls[0] && { call: calls[0], rule: 'only-call' };
  let candidates: readonly Call[] = calls.slice(-MOST_CANDIDATES);
  let rule: AnsweringRule | undefined;
  const narrow = (name: AnsweringRule, found: readonly Call[] | undefined) => {
    if (found) [candidates, rule] = [found, rule ?? name];
  };
  narrow('setting', bySetting(candidates, config, route));
  // A failure is the outcome only if nothing was tried after it.
  candidates = prefer(candidates, (call) => !call.failed || call === calls.at(-1));
  narrow('marks', byMarks(candidates));
  narrow('output-match', byOutput(candidates));
  candidates = prefer(candidates, canAnswer);
  candidates = prefer(candidates, (call) => !firstFact(call.spans, 'endsWithToolCall'));
  return { call: lastBeforeAfterthoughts(candidates), rule: rule ?? 'last-call' };
}
