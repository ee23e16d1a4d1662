/** Which of a request's model calls wrote the answer, and which others the data does not rule out. */
import { wordsOfName } from '../producers/conventions/plain-names';
import { memoized } from '../text/memoized';
import type { PlacedTree } from './tree/placed-tree';
import type { Config } from '../config/schema';
import type { AnsweringRule, Step } from '../model/request';
import { outputPrintsOf } from '../producers/outputs';
import { textAt } from '../producers/values';
import { matchesRoute, wildcard } from '../text/wildcard';
import { firstFact, type Call } from './tree/calls';
import { chainTo, isServer, labelOf, lengthOf, marksForwarding, SLACK_MS, type Node } from './tree/node';

export interface Answer {
  readonly call: Call;
  readonly rule: AnsweringRule;
}

export interface Choice extends Answer {
  /** Calls that may as well have written the answer, since nothing recorded speaks against them. */
  readonly rivals: readonly Call[];
  /** The calls that may have reached the user at all. */
  readonly eligible: readonly Call[];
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
    const { position, span, attribute } = setting;
    const isAny = position !== undefined && span === undefined && attribute === undefined;
    const named = calls.filter(
      (call) => isAny || [...chainTo(call.node), ...call.attempts].some((node) => matches(node, setting)),
    );
    const found = position ? [named.at(position > 0 ? position - 1 : position) ?? []].flat() : named;
    if (found.length > 0) return found;
  }
  return undefined;
}

/** When an application's own mark says that the call's first content arrived. */
export function markedMs(call: Call): number | undefined {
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

/** Whether its answer came in chunks, where that is recorded. */
export const isStreamed = ({ spans }: Call): boolean | undefined =>
  firstFact(spans, 'streamed') ??
  (spans.some(({ facts }) => facts.signals?.some(({ kind }) => kind !== 'byte')) || undefined);

/** A call inside a tool or a guardrail works for another call. */
export const servesAnother = (call: Call): boolean =>
  chainTo(call.node).some(({ facts }) => facts.step === 'tool' || facts.step === 'guardrail');

/** One that starts after the reply has ended is not the reply, unless the reply was a receipt for a queued job. */
function isInTime(call: Call, calls: readonly Call[]): boolean {
  const chain = chainTo(call.node);
  const server = chain.findLast(isServer);
  if (!server || call.sentMs <= server.endMs) return true;
  const isQueued = chain.slice(chain.indexOf(server)).some((node) => node.handOff);
  return isQueued && !calls.some((other) => other.sentMs <= server.endMs && isStreamed(other));
}

const prefer = (calls: readonly Call[], test: (call: Call) => boolean) =>
  calls.some(test) ? calls.filter(test) : calls;

const isKnownByPathAlone = ({ node, attempts }: Call) => attempts[0] === node && node.children.length === 0;

/** Its output as a share of the other's: by tokens where both are counted, and else by time. */
function sizeBeside(call: Call, other: Call): number {
  const [tokens, otherTokens] = [call, other].map(({ spans }) => firstFact(spans, 'outputTokens'));
  return tokens && otherTokens ? tokens / otherTokens : lengthOf(call.node) / lengthOf(other.node);
}

/** Such as a title for the chat, or the saving of a message: a smaller call after one that looks more like an answer. */
function isAfterthought(call: Call, earlier: Call): boolean {
  if (isSideJob(call, earlier)) return true;
  const looksLess = isStreamed(earlier) || (isKnownByPathAlone(call) && !isKnownByPathAlone(earlier));
  return Boolean(looksLess) && !isStreamed(call) && !call.failed && sizeBeside(call, earlier) < 1;
}

const SIDE_JOB =
  /\b(rout(er|ing)|route (question|query)|^route$|classif\w*|intent|grade\w*|grading|judge|evaluat\w*|guard\w*|moderat\w*|rewrit\w*|rephras\w*|condens\w*|title)\b/;
const namesSideJob = memoized((name) => SIDE_JOB.test(wordsOfName(name)));

/** Whether it goes by the name of a router, a grader or a guardrail, where the other call does not. */
export function isSideJob(call: Call, other: Call): boolean {
  const isNamed = ({ node, spans }: Call, beside: Call) => {
    const shared = new Set(chainTo(beside.node));
    // A tree that holds only the call is named for it, but a route or a model's name says nothing of its job.
    const own = chainTo(node).filter((above) => !shared.has(above) && !above.facts.http && !above.facts.model);
    return [firstFact(spans, 'graphNode') ?? '', ...own.map(labelOf)].some(namesSideJob);
  };
  return isNamed(call, other) && !isNamed(other, call);
}

/** A router, a rewritten query or a grade is a small part of an answer's length. */
const LEAST_RIVAL_SHARE = 0.5;
const GATHERING_STEPS: readonly (Step | undefined)[] = ['embedding', 'retrieval', 'rerank', 'tool'];

/** Whether nothing recorded speaks against an earlier call's being the answer instead. */
function isRival(call: Call, chosen: Call, nodes: readonly Node[]): boolean {
  if (call.failed || firstFact(call.spans, 'endsWithToolCall') || firstFact(call.spans, 'hasText') === false)
    return false;
  if ((isStreamed(chosen) && !isStreamed(call)) || sizeBeside(call, chosen) < LEAST_RIVAL_SHARE) return false;
  // What is looked up after a call and before the next one is material for that next one.
  const isBetween = ({ facts, startMs, endMs }: Node) =>
    GATHERING_STEPS.includes(facts.step) && startMs >= call.node.endMs - SLACK_MS && endMs <= chosen.sentMs + SLACK_MS;
  return !isSideJob(call, chosen) && !nodes.some(isBetween);
}

const lastBeforeAfterthoughts = (calls: readonly Call[]) =>
  calls.find((call, at) => calls.slice(at + 1).every((later) => isAfterthought(later, call)))!;

/** Walking up from each call is quadratic in a deep tree, so only an agent's last calls are considered. */
const MOST_CANDIDATES = 200;

export function chooseAnswer({ ownCalls: calls, route, nodes }: PlacedTree, config: Config): Choice | undefined {
  if (calls.length <= 1) return calls[0] && { call: calls[0], rule: 'only-call', rivals: [], eligible: calls };
  const set = bySetting(calls, config, route);
  const eligible = prefer((set ?? calls).slice(-MOST_CANDIDATES), (call) => set !== undefined || !servesAnother(call));
  let rule: AnsweringRule | undefined = set && 'setting';
  // A failure is the outcome only if nothing was tried after it.
  let candidates = prefer(eligible, (call) => !call.failed || call === calls.at(-1));
  const narrow = (name: AnsweringRule, found: readonly Call[] | undefined) => {
    if (found) [candidates, rule] = [found, rule ?? name];
  };
  narrow('marks', byMarks(candidates));
  narrow('output-match', byOutput(candidates));
  candidates = prefer(candidates, (call) => isInTime(call, eligible));
  candidates = prefer(candidates, (call) => !firstFact(call.spans, 'endsWithToolCall'));
  const call = lastBeforeAfterthoughts(candidates);
  const rivals = candidates.slice(0, candidates.indexOf(call)).filter((earlier) => isRival(earlier, call, nodes));
  return { call, rule: rule ?? 'last-call', rivals, eligible };
}
