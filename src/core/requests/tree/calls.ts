/** A request's model calls. A framework span, an SDK span, HTTP spans and an engine span for one call count once. */
import { pushAll } from '../../lists';
import type { SpanFacts } from '../../producers/facts';
import {
  ancestorsOf,
  byStart,
  encloses,
  isServer,
  latestEndMs,
  lengthOf,
  move,
  NO_NODES,
  preorder,
  SLACK_MS,
  type DraftNode,
  type Node,
} from './node';
import { prefillsFor } from './workers';

export interface Call<N extends Node = Node> {
  /** The innermost span that covers all its attempts. */
  readonly node: N;
  /** The spans and HAR entries that describe this call and no other, the most specific first. */
  readonly spans: readonly N[];
  /** Its HTTP requests, in order. */
  readonly attempts: readonly N[];
  /** What ran inside its span before the request left, such as fetching a credential, and any failed attempts. */
  readonly preparation: readonly N[];
  /** t3: the start of its last attempt. */
  readonly sentMs: number;
  readonly failed: boolean;
}

type DraftCall = Call<DraftNode>;

/** A span that closes this soon after a tool's end was kept open for that tool. */
const CLOSES_AFTER_TOOL_MS = 20;
/** An SDK takes up to some tens of milliseconds to build its request. A longer delay is the application's time. */
const SDK_OVERHEAD_MS = 100;
/** Searching a call's siblings for its tools is quadratic in a flat trace. */
const MOST_SIBLINGS = 200;

/** A span of no known kind that reports a first chunk can only be a model call. */
const reportsFirstChunk = ({ facts, children, parent }: DraftNode) =>
  facts.signals !== undefined &&
  facts.role === undefined &&
  facts.step !== 'synthesis' &&
  facts.step !== 'transcription' &&
  !facts.inBrowser &&
  !facts.loadTest &&
  (parent !== null || children.length === 0) &&
  !children.some((child) => child.remote) &&
  facts.signals.some((signal) => signal.kind !== 'byte');

const waitsForContent = ({ facts }: DraftNode) => facts.role === 'first-content-wait';
const isEngine = ({ facts }: DraftNode) => facts.role === 'engine';
const isTool = ({ facts }: DraftNode) => facts.step === 'tool' || facts.step === 'approval';

/** Written after the fact, to record a call's text or usage. No call returns within the resolution of its clock. */
const isMarker = (node: DraftNode) =>
  lengthOf(node) <= SLACK_MS && node.span.hasEnd && !node.missing && !node.facts.failed && node.children.length === 0;

const isSdkSpan = (node: DraftNode) =>
  (node.facts.role === 'model-call' && !isMarker(node)) ||
  (reportsFirstChunk(node) && !isServer(node)) ||
  node.children.some(waitsForContent);

const isModelRequest = (node: DraftNode) =>
  node.facts.http?.toModel === true && !node.facts.role && !node.facts.inBrowser && !isServer(node) && !node.remote;

/** What runs under a tool, an embedding or a reranker is not part of the call above it. */
const staysInCall = (node: DraftNode) => !node.remote && node.facts.step === undefined;
const servesNoText = ({ facts }: DraftNode) =>
  facts.step === 'embedding' || facts.step === 'rerank' || facts.step === 'transcription' || facts.step === 'synthesis';

function toCall(node: DraftNode, attempts: readonly DraftNode[], wrappers: readonly DraftNode[]): DraftCall {
  const last = attempts.at(-1);
  const failed = Boolean(node.facts.failed || last?.facts.failed);
  const spans = pushAll([node], wrappers);
  if (last && last !== node) spans.push(last);
  for (const { twin } of spans) if (twin) spans.push(twin);
  const preparation = node.children.length === 0 ? NO_NODES : preparationOf(node, attempts);
  const leftLate = last && (preparation.length > 0 || last.startMs - node.startMs > SDK_OVERHEAD_MS);
  const sentMs = leftLate ? last.startMs : Math.max(node.startMs, latestEndMs(preparation));
  return { node, spans, attempts, preparation, sentMs, failed };
}

/** With no span of the request itself, only a step that must come before it is known to. */
function preparationOf(call: DraftNode, attempts: readonly DraftNode[]): DraftNode[] {
  const last = attempts.at(-1);
  const cameFirst = (child: DraftNode) =>
    last ? child.endMs <= last.startMs + SLACK_MS : child.facts.step === 'auth' && child.endMs < call.endMs;
  const steps = call.children.filter(
    (child) => child.awaited && !child.remote && !attempts.includes(child) && cameFirst(child),
  );
  return [...steps.filter((step) => lengthOf(step) >= SLACK_MS), ...attempts.slice(0, -1)];
}

/** An SDK span that also covers retrieval, or the whole of a server's request, starts long before the call does. */
function coversMore(sdk: DraftNode, attempts: readonly DraftNode[]): boolean {
  if (!attempts[0]) return false;
  const sentMs = attempts[0].startMs;
  const answered = attempts.filter((attempt) => !attempt.facts.failed).length;
  return (
    isServer(sdk) || answered > 1 || sdk.children.some((child) => child.facts.step && child.endMs <= sentMs + SLACK_MS)
  );
}

/** How far above a call a span may stand and still describe it. */
const MOST_WRAPPERS = 12;

/** Among several spans that look like a call, those that are one, with their attempts and their wrappers. */
function addCalls(nodes: readonly DraftNode[], calls: Map<DraftNode, DraftCall>): void {
  const below = new Map<DraftNode, { sdkCalls: number; answered: number; requests: DraftNode[] }>();
  const found: { node: DraftNode; attempts: DraftNode[] }[] = [];

  for (let at = nodes.length - 1; at >= 0; at--) {
    const node = nodes[at]!;
    if (!(node.children.length > 0 && below.has(node)) && !looksLikeCall(node)) continue;
    const own = below.get(node) ?? { sdkCalls: 0, answered: 0, requests: [] };
    if (isSdkSpan(node) && own.sdkCalls === 0 && !coversMore(node, own.requests.sort(byStart))) {
      found.push({ node, attempts: own.requests });
      own.sdkCalls = 1;
      own.answered = node.facts.failed ? 0 : 1;
      own.requests = [];
    } else if (isModelRequest(node) && own.sdkCalls === 0 && own.requests.length === 0) {
      own.requests.push(node);
      own.answered = node.facts.failed ? 0 : 1;
    }
    if (own.sdkCalls === 0 && own.requests.length === 0) continue;
    below.set(node, own);
    if (node.parent && staysInCall(node)) {
      const above = below.get(node.parent) ?? { sdkCalls: 0, answered: 0, requests: [] };
      below.set(node.parent, above);
      above.sdkCalls += own.sdkCalls;
      above.answered += own.answered;
      // The shorter list joins the longer, or a deep tree would copy its requests at every level.
      above.requests =
        own.requests.length > above.requests.length
          ? pushAll(own.requests, above.requests)
          : pushAll(above.requests, own.requests);
    } else {
      for (const request of own.requests) found.push({ node: request, attempts: [request] });
    }
  }

  for (const { node, attempts } of found.reverse()) {
    const wrappers: DraftNode[] = [];
    for (
      let inner = node, levels = 0;
      inner.parent && staysInCall(inner) && levels++ < MOST_WRAPPERS;
      inner = inner.parent
    ) {
      if (below.get(inner.parent)!.answered > 1) break;
      if (isSdkSpan(inner.parent)) wrappers.push(inner.parent);
    }
    calls.set(node, toCall(node, attempts, wrappers));
  }
}

const looksLikeCall = (node: DraftNode) => isSdkSpan(node) || isModelRequest(node);
const hidesChildren = (node: DraftNode) => node.children.length > 0 && servesNoText(node);

const isHandMade = ({ facts }: DraftNode) => facts.producers.every((id) => id === 'plain-names' || id === 'ttft-marks');

/** A span that is started by hand is not made current in Python, so the SDK's span for the same call lies beside it. */
function adoptSdkSpans(tree: readonly DraftNode[]): boolean {
  const adopted = new Map<DraftNode, DraftNode>();
  for (const node of tree) {
    const siblings = node.parent?.children ?? NO_NODES;
    if (siblings.length < 2 || siblings.length > MOST_SIBLINGS || node.children.length > 0) continue;
    if (node.missing || !isSdkSpan(node) || !isHandMade(node)) continue;
    const inside = siblings.filter(
      (other) =>
        looksLikeCall(other) &&
        !isHandMade(other) &&
        other.clock === node.clock &&
        encloses(node, other) &&
        other.startMs - node.startMs <= SDK_OVERHEAD_MS,
    );
    if (inside.length === 1) adopted.set(inside[0]!, node);
  }
  if (adopted.size > 0) move(adopted);
  return adopted.size > 0;
}

/** No other kind of service has these routes, as it may have `/v1/messages`. */
const MODEL_ONLY_ROUTE = /chat\/completions|generateContent|converse/i;

/**
 * A trace of a model's route with no span of a call, as a gateway writes. The call is the request that was passed on,
 * which ends with the server's span, or else that span itself.
 */
function callBehindRoute(nodes: readonly DraftNode[]): DraftNode | undefined {
  const server = nodes.findLast((node) => node.facts.http?.toModel === true && isServer(node));
  if (!server || nodes.some(({ facts }) => facts.cacheHit || facts.forwardedMs !== undefined)) return undefined;
  const passedOn = preorder(server).findLast(
    ({ span, facts, endMs }) =>
      span.kind === 'client' && !facts.step && !facts.isDatabaseCall && server.endMs - endMs <= SDK_OVERHEAD_MS,
  );
  const isSure = MODEL_ONLY_ROUTE.test(server.facts.http!.route ?? '');
  if (isSure) return passedOn ?? server;
  return passedOn && 2 * lengthOf(passedOn) > lengthOf(server) ? passedOn : undefined;
}

/** Every call in a tree, which is given in preorder, also those that a proxy makes on behalf of another. */
export function callsIn(tree: readonly DraftNode[]): Map<DraftNode, DraftCall> {
  const isRearranged = tree.find(looksLikeCall) !== tree.findLast(looksLikeCall) && adoptSdkSpans(tree);
  const nodes = isRearranged || tree.some(hidesChildren) ? preorder(tree[0]!, (node) => !servesNoText(node)) : tree;
  const calls = new Map<DraftNode, DraftCall>();
  const first = nodes.find(looksLikeCall);
  if (first !== nodes.findLast(looksLikeCall)) addCalls(nodes, calls);
  else if (first) calls.set(first, toCall(first, isSdkSpan(first) ? NO_NODES : [first], NO_NODES));
  if (nodes.some(isTool)) calls.forEach(endBeforeTools);
  if (nodes.some(isEngine)) addEngines(nodes, calls);
  const relayed = calls.size === 0 ? callBehindRoute(nodes) : undefined;
  if (relayed) calls.set(relayed, toCall(relayed, NO_NODES, NO_NODES));
  return calls;
}

/** Some SDKs keep a call's span open while the tools that it asked for run, or start them before its stream ends. */
function endBeforeTools({ node, spans }: DraftCall): void {
  const inside = node.children.filter(isTool);
  if (inside.length > 0 && node.parent && !node.remote) move(new Map(inside.map((tool) => [tool, node.parent!])));
  const layers = [node];
  while (layers.at(-1)!.parent?.children.length === 1 && spans.includes(layers.at(-1)!.parent!))
    layers.push(layers.at(-1)!.parent!);
  const { parent } = layers.at(-1)!;
  const siblings = parent && parent.children.length <= MOST_SIBLINGS ? parent.children : inside;
  const asks = firstFact(layers, 'endsWithToolCall');
  const tools = siblings.filter(
    (tool) => isTool(tool) && tool.startMs > node.startMs && (asks || tool.endMs <= node.endMs + SLACK_MS),
  );
  if (!asks && inside.length === 0 && !tools.some((tool) => node.endMs - tool.endMs < CLOSES_AFTER_TOOL_MS)) return;
  for (const layer of layers) for (const tool of tools) layer.endMs = Math.min(layer.endMs, tool.startMs);
}

/** An engine span with no call above it is the call, unless the only call lost it to a context that was not passed on. */
function addEngines(nodes: readonly DraftNode[], calls: Map<DraftNode, DraftCall>): void {
  const outer = preorder(nodes[0]!, (node) => !calls.has(node) && !isEngine(node) && !servesNoText(node));
  const strays = outer.filter((node) => isEngine(node) && !node.facts.servesAnyModel && !calls.has(node));
  const answered = outer.filter((node) => calls.get(node)?.failed === false);
  if (strays.length === 1 && answered.length === 1 && strays[0]!.remote && !preorder(answered[0]!).some(isEngine)) {
    const call = calls.get(answered[0]!)!;
    return move(new Map([[strays[0]!, call.attempts.at(-1) ?? call.node]]));
  }
  // The two workers of one call are one call.
  const isWorkerOfAnother = (stray: DraftNode) =>
    strays.length === 2 && strays.some((other) => prefillsFor(stray, other));
  for (const stray of strays) if (!isWorkerOfAnother(stray)) calls.set(stray, toCall(stray, [], []));
}

/** A gateway passes the request on under the route that it came in on, and the server behind it makes the real call. */
function isRelay({ node, attempts }: DraftCall, aboveCalls: ReadonlySet<Node>): boolean {
  if (attempts[0] !== node || !aboveCalls.has(node)) return false;
  let entry = node;
  while (entry.parent && !entry.remote) entry = entry.parent;
  return isServer(entry) ? entry.facts.http?.toModel !== false : entry === node;
}

/** The calls that the application makes, in order. */
export function outermostCalls(root: DraftNode, calls: Map<DraftNode, DraftCall>): DraftCall[] {
  if (calls.size === 1) return [calls.values().next().value!];
  const aboveCalls = ancestorsOf(calls.keys());
  const isOwnCall = (node: DraftNode) => {
    const call = calls.get(node);
    if (call && isRelay(call, aboveCalls)) calls.delete(node);
    return calls.has(node);
  };
  const outermost = preorder(root, (node) => !isOwnCall(node)).filter(isOwnCall);
  return outermost.sort(byStart).map((node) => calls.get(node)!);
}

/** The engine or the proxy's call that served this one, at the greatest depth that the trace shows. */
export function innermostOf(call: Call, calls: ReadonlyMap<Node, Call>): Node {
  let innermost = call.node;
  while (innermost.facts.role !== 'engine' && innermost.children.length > 0) {
    const attempts = calls.get(innermost)?.attempts ?? [];
    const from = attempts.length > 1 ? attempts.at(-1)! : innermost;
    const isServing = (node: Node) => node !== innermost && (node.facts.role === 'engine' || calls.has(node));
    const serving = preorder(from, (node) => !isServing(node) && node.facts.step === undefined && !node.handOff).filter(
      isServing,
    );
    const answered = serving.sort(byStart).filter((node) => !node.facts.failed);
    const [earlier, last] = [answered.at(-2), answered.at(-1)];
    // Workers have clocks of their own, so the one that prefills may seem the later.
    const next = (earlier && prefillsFor(last!, earlier) ? earlier : last) ?? serving.at(-1);
    if (!next) break;
    innermost = next;
  }
  return innermost;
}

/** Its end is no upper bound for a first content that may never have come. */
export const mayHaveNoContent = ({ failed, spans }: Call): boolean =>
  failed || (spans.some(({ facts }) => facts.cancelled) && !firstFact(spans, 'outputTokens'));

export function firstFact<K extends keyof SpanFacts>(nodes: readonly Node[], key: K): SpanFacts[K] | undefined {
  for (const { facts } of nodes) if (facts[key] !== undefined) return facts[key];
  return undefined;
}
