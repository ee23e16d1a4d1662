/** The ledger of a request that has a first content: every layer from the engine to the screen, in turn. */
import type { PlacedTree } from '../tree/placed-tree';
import { pushAll } from '../../lists';
import { innermostOf, type Call } from '../tree/calls';
import {
  beginsUnseen,
  chainTo,
  isServer,
  labelOf,
  marksForwarding,
  NO_NODES,
  waitStartMsOf,
  type Node,
} from '../tree/node';
import { addClient, addPerceived, clientOf, type Client } from './client';
import { addEngine, engineFactsOf } from './engine';
import { LABELS, MISSING, type StepName } from './segment-names';
import { addModelCall } from './model-call';
import { addForwarding, addHandOff, addUpstream, type Server } from './server';
import { walkSteps, type Owner } from './steps';
import { Wait } from './wait';

/** The spans above the answer that ran on one clock, outermost first. */
type Tier = readonly Node[];

/** The wait, and the spans that stood in each of its layers. */
export interface Layers {
  readonly wait: Wait;
  readonly client: Client | undefined;
  /** The application's spans above the call. Empty where it has none. */
  readonly application: readonly Node[];
  readonly gateways: readonly Node[];
  readonly engine: Node | undefined;
  /** The application's writes of the answer. */
  readonly sends: readonly Node[];
  /** Every span from the root to the innermost that served the answer. */
  readonly chain: readonly Node[];
  /** The server that makes the call. */
  readonly caller: Server | undefined;
}

const reportsEngine = ({ facts }: Node) => facts.engine !== undefined;

function tiersOf(chain: readonly Node[], calls: ReadonlyMap<Node, Call>): Tier[] {
  const tiers: Tier[] = [];
  let start = 0;
  let hasCall = false;
  for (let at = 1; at < chain.length; at++) {
    hasCall ||= calls.has(chain[at - 1]!);
    // An engine in the caller's own process is still a layer of its own.
    if (!chain[at]!.remote && !(hasCall && chain[at]!.facts.role === 'engine')) continue;
    tiers.push(chain.slice(start, at));
    start = at;
    hasCall = false;
  }
  return start === 0 ? [chain] : [...tiers, chain.slice(start)];
}

/** A page that a server rendered continues that server's trace, so the client need not be the first tier. */
function clientTierAt(tiers: readonly Tier[], answerAt: number, hasCall: boolean): number {
  const forwards = tiers[answerAt]!.some(marksForwarding);
  if (!hasCall && !forwards) return answerAt;
  if (answerAt === 0) return -1;
  const above = tiers.slice(0, answerAt);
  const inBrowser = above.findLastIndex((tier) =>
    tier.some(({ facts }) => facts.inBrowser || facts.paintedMs !== undefined),
  );
  const isCaller =
    above[0] !== undefined &&
    !above[0].some(isServer) &&
    above[0].at(-1)!.span.kind === 'client' &&
    !tiers[1]![0]!.handOff;
  return inBrowser < 0 && isCaller ? 0 : inBrowser;
}

function gapBefore(beyond: Node | undefined): StepName {
  if (!beyond) return LABELS.beforeForwarding;
  return beyond.handOff ? LABELS.beforeQueue : LABELS.beforeModelCall;
}

/** A tier's own steps, from the start of its wait to the moment that it sent the request on. */
function prependSteps(wait: Wait, { tier, ancestors, beyond, calls }: Server, owner: Owner): void {
  const call = beyond && calls.get(beyond);
  const forwarded = tier.find(marksForwarding);
  const isOwn = beyond !== undefined && tier.includes(beyond);
  const sentMs = isOwn ? (call?.sentMs ?? beyond.startMs) : beyond?.sentMs;
  const startMs = waitStartMsOf(tier[0]!);
  const endMs = sentMs ?? forwarded!.startMs + forwarded!.facts.forwardedMs!;
  const lastGap = gapBefore(beyond);
  // A voice agent may call the model before the user has finished.
  if (endMs < startMs && tier[0]!.facts.waitStart) wait.skip(startMs - endMs);
  wait.prepend(walkSteps({ ancestors, beyond, call, startMs, endMs, waitMs: wait.minMs, owner, lastGap, calls }));
  wait.pin(tier[0]!, tier[0]!.startMs - startMs);
}

/**
 * `anchor` is the answering call's span. With no call it is the span that marks the first content: a server's, which
 * answered from a cache, or the client's fetch.
 */
export function firstContentLedger({ calls, isVoice }: PlacedTree, anchor: Node, followsContent: boolean): Layers {
  const answer = calls.get(anchor);
  const allTiers = tiersOf(chainTo(answer ? innermostOf(answer, calls) : anchor), calls);
  const holdsAnchor = (tier: Tier) => tier.includes(anchor);
  const clientAt = clientTierAt(allTiers, allTiers.findIndex(holdsAnchor), answer !== undefined);
  const tiers = clientAt > 0 ? allTiers.slice(clientAt) : allTiers;
  const chain = tiers.length === 1 ? tiers[0]! : tiers.reduce<Node[]>(pushAll, []);
  const answerAt = tiers.findIndex(holdsAnchor);
  const client = clientAt >= 0 ? clientOf(tiers[0]!) : undefined;
  const firstServer = client ? 1 : 0;
  // The application is the service that makes the call, and all that passed the work to it through a queue.
  const handedOnAt = tiers.findIndex((tier, at) => at > firstServer && at <= answerAt && tier[0]!.handOff);
  const entryAt = handedOnAt > 0 ? handedOnAt - 1 : answerAt;
  const wait = new Wait();

  const engine = chain.at(-1)!.facts.role === 'engine' ? chain.at(-1) : undefined;
  const reporter = engine ?? answer?.spans.find(reportsEngine) ?? client?.views.find(reportsEngine);
  if (reporter) addEngine(wait, reporter, engineFactsOf(reporter));

  let application: readonly Node[] = NO_NODES;
  let sends: readonly Node[] = NO_NODES;
  let caller: Server | undefined;
  for (let at = tiers.length - 1; at >= firstServer; at--) {
    const [tier, next] = [tiers[at]!, tiers[at + 1]];
    const callAt = tier.findIndex((node) => calls.has(node) || node.facts.role === 'engine');
    const call = callAt < 0 ? undefined : calls.get(tier[callAt]!);
    const ancestors = callAt < 0 ? tier : tier.slice(0, callAt);
    const isApplication = at >= entryAt && at <= answerAt;
    const speaks = isVoice && at === answerAt;
    const server = { tier, ancestors, beyond: tier[callAt] ?? next?.[0], answer, calls, speaks, followsContent };
    wait.scope = at < entryAt ? 'client' : at < answerAt ? 'application' : 'modelCall';
    if (call && call.node !== engine)
      addModelCall(wait, call, at === answerAt && !followsContent ? ancestors : NO_NODES, Boolean(next ?? reporter));
    else if (next?.[0]!.handOff) addHandOff(wait, server, next[0]!);
    else if (next) addUpstream(wait, tier.at(-1)!, next[0]!);
    if (tier[0] === engine) continue;

    if (at === answerAt && call) {
      wait.mark('t3', 0, true, labelOf(call.node));
      wait.markEnd('t4');
      wait.close();
      // A call that is the whole trace says nothing of an application around it.
      if (tier[0] === call.node && call.sentMs === call.node.startMs && !call.node.handOff) {
        wait.pin(call.node);
        continue;
      }
    }
    if (isApplication) wait.scope = 'application';
    const otherOwner = at > answerAt && engine && tier.includes(engine) ? 'engine' : 'gateway';
    prependSteps(wait, server, isApplication ? 'application' : otherOwner);
    // Where the reply was only a receipt, the consumer's view of the answer is the last that there is.
    const written = wait.outlivesReply && isApplication ? [] : addForwarding(wait, server);
    if (!isApplication) continue;
    caller ??= server;
    if (written.length > 0) sends = written;
    if (at > entryAt) {
      wait.close('tier');
      continue;
    }
    application = at === answerAt ? tier : tiers.slice(at, answerAt + 1).flat();
    const beginsEarlier = beginsUnseen(tier[0]!);
    wait.mark('t0', 0, !beginsEarlier, labelOf(tier[0]!));
    if (wait.exact || sends.length > 0) wait.markEnd('t5');
    if (beginsEarlier) {
      wait.close('tier');
      wait.leaveOpen('T3', tier[0]!.facts.voice ? MISSING.speechEnd : MISSING.start);
    }
    wait.close();
  }

  const gateways = entryAt > firstServer ? tiers.slice(firstServer, entryAt).map((tier) => tier[0]!) : NO_NODES;
  if (tiers.length > firstServer) wait.close('servers');
  if (client) {
    addClient(wait, client, { server: tiers[1]?.[0], hasGateway: gateways.length > 0, caller, followsContent });
    if (client.trigger) addPerceived(wait, client, client.trigger, followsContent);
  } else if (gateways.length > 0) {
    // The client waited at least as long as the outermost gateway did.
    wait.leaveOpen('T5', MISSING.client);
    wait.close('client');
  }
  return { wait, client, application, gateways, engine: reporter, sends, chain, caller };
}
