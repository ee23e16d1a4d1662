/** One request's spans, linked, put on one axis and repaired. Nothing changes the tree afterwards. */
import type { Step } from '../../model/request';
import { wasAskedByModel } from '../../producers/conventions/tools';
import type { Config } from '../../config/schema';
import { readFirstEvent } from '../../producers/events';
import { eventsNamedFor } from '../../producers/har/entry';
import { callsIn, outermostCalls, type Call } from './calls';
import { place } from './clocks';
import {
  byStart,
  callsModel,
  chainTo,
  isServer,
  labelOf,
  link,
  preorder,
  SLACK_MS,
  standIn,
  type DraftNode,
  type Node,
} from './node';
import type { Notes } from './notes';
import { tidy } from './tidy';
import type { Turn } from './turns';

export interface PlacedTree extends Pick<Turn, 'id' | 'traceId' | 'conversation'> {
  readonly root: Node;
  readonly rootRows: readonly number[];
  /** Depth first, as the files linked them. */
  readonly nodes: readonly Node[];
  readonly name: string;
  readonly route: string;
  /** The user speaks and listens, so the first content is the first audio. */
  readonly isVoice: boolean;
  /** Every model call, also those that a proxy makes on behalf of another. */
  readonly calls: ReadonlyMap<Node, Call>;
  /** The application's own calls, in order. */
  readonly ownCalls: readonly Call[];
}

const routeOf = (node: Node) => node.facts.http?.route ?? /^[A-Z]+ (\/\S*)$/.exec(labelOf(node))?.[1];

/** A gateway's catch-all route would put all traffic into one group. */
const isCatchAll = (node: Node) => labelOf(node).includes('*') && /^(\w+ )?\/\*+\w*$/.test(labelOf(node));

/** A request is named for what the user asked of a server, not for the click or the proxy that led there. */
function namingSpan(nodes: readonly Node[]): Node {
  const root = nodes[0]!;
  if (isCatchAll(root)) return nodes.find((node) => node.remote && node.awaited && !isCatchAll(node)) ?? root;
  if (routeOf(root) !== undefined) return root;
  if (root.facts.role === 'turn' || (root.facts.sharesTurn && root.missing)) return root;
  if (root.missing) return nodes[1]!;
  if (root.span.kind === 'internal' && !root.facts.inBrowser) return root;
  // What a server calls on the way, such as its vector store, is not what was asked of it.
  const entered = preorder(
    root,
    (node) => !isServer(node) || node.children.length <= 1 || node.facts.relayedMs !== undefined,
  );
  const routed = entered.filter((node) => routeOf(node) !== undefined && !isCatchAll(node));
  return routed.find(isServer) ?? (root.facts.inBrowser ? (routed[0] ?? entered.find(isServer)) : undefined) ?? root;
}

/** An event that a setting names as first content marks its forwarding on a server's span, and its arrival on any other. */
function markNamedEvents(nodes: readonly DraftNode[], names: readonly string[]): void {
  for (const name of names) {
    for (const node of nodes) {
      if (node.missing) continue;
      const { span, facts } = node;
      const atMs = span.eventMs(name);
      if (!isServer(node)) readFirstEvent(span, facts, name, 'content');
      else if (atMs !== undefined) [facts.forwardedMs, facts.forwardedEvidence] = [atMs, name];
    }
  }
}

/** A tool that a model asked for, with no call before it, shows that the call's span was lost. It may have spoken. */
function addLostCall(nodes: readonly DraftNode[]): boolean {
  const tool = nodes.find(({ facts }) => facts.step === 'tool');
  const call = tool && wasAskedByModel(tool.span) ? nodes.filter(callsModel).sort(byStart)[0] : undefined;
  if (!tool || !call || call.clock !== tool.clock || call.startMs < tool.endMs - SLACK_MS) return false;
  const aboveCall = new Set(chainTo(call));
  const loop = chainTo(tool).findLast((node) => aboveCall.has(node));
  if (loop?.clock !== tool.clock || loop === tool) return false;
  const facts = { label: '(missing model call)', role: 'model-call', endsWithToolCall: true } as const;
  link(loop, standIn(tool, facts, Math.min(loop.startMs, tool.startMs), tool.startMs));
  return true;
}

function isVoice(nodes: readonly Node[], config: Config): boolean {
  const has = (step: Step) => nodes.some(({ facts }) => facts.step === step);
  const [root] = nodes as [Node];
  if (root.facts.voice && !root.facts.step) return true;
  return has('synthesis') && (has('transcription') || config.preset === 'voice');
}

export function placeTree(
  { id, traceId, conversation, root, rootRows }: Turn,
  config: Config,
  notes?: Notes,
): PlacedTree {
  let nodes = preorder(root);
  if (addLostCall(nodes)) nodes = preorder(root);
  const named = namingSpan(nodes);
  const name = labelOf(named);
  const route = routeOf(named) ?? name;
  place(nodes, notes);
  const tidied = tidy(nodes);
  if (config.firstContentEvents.length > 0) markNamedEvents(nodes, eventsNamedFor(config, route));
  const calls = callsIn(tidied);
  const ownCalls = outermostCalls(root, calls);
  return {
    id,
    traceId,
    conversation,
    root,
    rootRows,
    nodes,
    name,
    route,
    isVoice: isVoice(nodes, config),
    calls,
    ownCalls,
  };
}
