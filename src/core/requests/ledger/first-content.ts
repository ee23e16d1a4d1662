/** The ledger of a request that has a first content: every layer from the engine to the screen, in turn. */
import { pushAll } from '../../lists';
import { innermostOf, type Call } from '../tree/calls';
import { beginsUnseen, chainTo, isServer, labelOf, marksForwarding, NO_NODES, type Node } from '../tree/node';
import { addClient, addPerceived, clientOf, type Client } from './client';
import { addEngine, engineFactsOf } from './engine';
import { LABELS, MISSING } from './segment-names';
import { addModelCall } from './model-call';
import { addForwarding, addUpstream } from './server';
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
  const isCaller = above[0] !== undefined && !above[0].some(isServer) && above[0].at(-1)!.span.kind === 'client';
  return inBrowser < 0 && isCaller ? 0 : inBrowser;
}

/** A layer's own steps, from its first span to the moment that it sent the request on. */
function prependSteps(
  wait: Wait,
  tier: Tier,
  next: Tier | undefined,
  owner: Owner,
  calls: ReadonlyMap<Node, Call>,
): void {
  const callAt = tier.findIndex((node) => calls.has(node) || node.facts.role === 'engine');
  const beyond = tier[callAt] ?? next?.[0];
  const call = beyond && calls.get(beyond);
  const forwarded = tier.find(marksForwarding);
  const sentMs = callAt >= 0 ? (call?.sentMs ?? beyond!.startMs) : beyond?.sentMs;
  const steps = walkSteps({
    ancestors: callAt >= 0 ? tier.slice(0, callAt) : tier,
    beyond,
    failedAttempts: call && call.attempts.length > 1 ? call.attempts.slice(0, -1) : NO_NODES,
    startMs: tier[0]!.startMs,
    endMs: sentMs ?? forwarded!.startMs + forwarded!.facts.forwardedMs!,
    owner,
    lastGap: beyond ? LABELS.beforeModelCall : LABELS.beforeForwarding,
    calls,
  });
  wait.prepend(steps);
  wait.pin(tier[0]!);
}

/**
 * `anchor` is the answering call's span. With no call it is the span that marks the first content: a server's, which
 * answered from a cache, or the client's fetch.
 */
export function firstContentLedger(anchor: Node, calls: ReadonlyMap<Node, Call>): Layers {
  const answer = calls.get(anchor);
  const allTiers = tiersOf(chainTo(answer ? innermostOf(answer, calls) : anchor), calls);
  const holdsAnchor = (tier: Tier) => tier.includes(anchor);
  const clientAt = clientTierAt(allTiers, allTiers.findIndex(holdsAnchor), answer !== undefined);
  const tiers = clientAt > 0 ? allTiers.slice(clientAt) : allTiers;
  const chain = tiers.length === 1 ? tiers[0]! : tiers.reduce<Node[]>(pushAll, []);
  const answerAt = tiers.findIndex(holdsAnchor);
  const client = clientAt >= 0 ? clientOf(tiers[0]!) : undefined;
  const firstServer = client ? 1 : 0;
  const wait = new Wait();

  const engine = chain.at(-1)!.facts.role === 'engine' ? chain.at(-1) : undefined;
  const reporter = engine ?? answer?.spans.find(reportsEngine) ?? client?.views.find(reportsEngine);
  if (reporter) addEngine(wait, reporter, engineFactsOf(reporter));

  let application: readonly Node[] = NO_NODES;
  let sends: readonly Node[] = NO_NODES;
  for (let at = tiers.length - 1; at >= firstServer; at--) {
    const tier = tiers[at]!;
    const next = tiers[at + 1];
    const callAt = tier.findIndex((node) => calls.has(node));
    const call = callAt < 0 ? undefined : calls.get(tier[callAt]!);
    wait.scope = at < answerAt ? 'client' : 'modelCall';
    if (call && call.node !== engine)
      addModelCall(wait, call, tier.slice(0, at === answerAt ? callAt : 0), Boolean(next ?? reporter));
    else if (next) addUpstream(wait, tier.at(-1)!, next[0]!);
    if (tier[0] === engine) continue;

    if (at === answerAt && call) {
      wait.mark('t3', 0, true, labelOf(call.node));
      wait.markEnd('t4');
      wait.close();
      // A call that is the whole trace says nothing of an application around it.
      if (tier[0] === call.node && call.sentMs === call.node.startMs) {
        wait.pin(call.node);
        continue;
      }
    }
    if (at === answerAt) wait.scope = 'application';
    prependSteps(
      wait,
      tier,
      next,
      at === answerAt ? 'application' : at > answerAt && tier.includes(engine!) ? 'engine' : 'gateway',
      calls,
    );
    const written = addForwarding(wait, tier, answer);
    if (at !== answerAt) continue;
    application = tier;
    sends = written;
    wait.mark('t0', 0, !beginsUnseen(tier[0]!), labelOf(tier[0]!));
    if (wait.exact || written.length > 0) wait.markEnd('t5');
    wait.close();
  }

  const gateways = answerAt > firstServer ? tiers.slice(firstServer, answerAt).map((tier) => tier[0]!) : NO_NODES;
  if (tiers.length > firstServer) wait.close('servers');
  if (client) {
    addClient(wait, client, tiers[1]?.[0], gateways.length > 0);
    if (client.trigger) addPerceived(wait, client, client.trigger);
  } else if (gateways.length > 0) {
    // The client waited at least as long as the outermost gateway did.
    wait.leaveOpen('T5', MISSING.client);
    wait.close('client');
  }
  return { wait, client, application, gateways, engine: reporter, sends, chain };
}
