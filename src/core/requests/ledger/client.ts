/** The outermost layer: from the key press to the fetch, onto the wire, and back to the screen. */
import { heldBySpans } from './holding';
import type { Server } from './server';
import type { Connection, SliceKey } from '../../model/request';
import type { NetworkFacts, Signal } from '../../producers/facts';
import { firstFact } from '../tree/calls';
import { labelOf, lengthOf, marksContent, SLACK_MS, type Node } from '../tree/node';
import { heldForCompression, LABELS, MISSING, PART_LABELS } from './segment-names';
import { addReportedServer, prependReported } from './reported';
import { observeWithReasoning, signalsOf } from './sightings';
import { walkSteps } from './steps';
import { draft, sumMs, type SegmentDraft, type Wait } from './wait';

const PAINTED = 'ttft.first_content.painted';
/** Shorter than any handshake, even on loopback: the connection was there already. */
const REUSED_MS = 0.05;

export interface Client {
  /** The client's spans above the server, outermost first. The last is the fetch. */
  readonly chain: readonly Node[];
  readonly fetch: Node;
  /** The fetch and its HAR entry. */
  readonly views: readonly Node[];
  /** The span that starts at the key press. */
  readonly trigger: Node | undefined;
  readonly fetchMs: number;
  /** What passed between the fetch and the request's leaving. */
  readonly setup: SegmentDraft[];
  readonly connection: Connection | null;
}

function setupOf(views: readonly Node[], fetchMs: number): Pick<Client, 'setup' | 'connection'> {
  const setup: SegmentDraft[] = [];
  let reachedMs = fetchMs;
  const until = (ms: number, make: (lengthMs: number) => SegmentDraft) => {
    if (ms > reachedMs) setup.push(make(ms - reachedMs));
    reachedMs = Math.max(reachedMs, ms);
  };
  const queueUntil = (node: Node, ms: number, evidence: string) =>
    until(ms, (length) =>
      draft('client-preflight', LABELS.browserQueue, node, ['T1'], length, evidence, 'browser-queue'),
    );
  const connect = (node: Node, { dnsStartMs, dnsEndMs, connectEndMs, evidence }: NetworkFacts) => {
    queueUntil(node, node.startMs + dnsStartMs, node.span.type === 'har-entry' ? 'timings.blocked' : evidence);
    until(node.startMs + dnsEndMs, (ms) => draft('connection-setup', LABELS.dns, node, ['T2'], ms, evidence, 'dns'));
    until(node.startMs + connectEndMs, (ms) =>
      draft('connection-setup', LABELS.tls, node, ['T2'], ms, evidence, 'tls'),
    );
  };

  const timed = views.find((view) => view.facts.network);
  const preflight = views.flatMap((view) => view.children).find((child) => child.facts.role === 'cors-preflight');
  if (preflight) {
    // On a cold connection it is the preflight that pays for DNS and TLS.
    if (preflight.facts.network) connect(preflight, preflight.facts.network);
    else queueUntil(preflight, preflight.startMs, labelOf(preflight));
    const slices: SliceKey[] = (preflight.facts.network ?? timed) ? ['T1'] : ['T1', 'T2'];
    until(preflight.endMs, (ms) =>
      draft('client-preflight', LABELS.corsPreflight, preflight, slices, ms, labelOf(preflight), 'cors-preflight'),
    );
  }
  if (!timed) return { setup, connection: null };
  const network = timed.facts.network!;
  connect(timed, network);
  queueUntil(timed, timed.startMs + network.sentMs, 'requestStart');

  const [dnsMs = 0, connectMs = 0] = ['dns', 'tls'].map((step) =>
    sumMs(setup.filter((segment) => segment.step === step)),
  );
  const reused = dnsMs + connectMs < REUSED_MS;
  const tlsMs = reused ? null : preflight?.facts.network?.tlsMs || network.tlsMs;
  const httpVersion = firstFact([...views, ...views[0]!.children], 'httpVersion')?.replace(/^(http\/|h)/i, '') ?? null;
  return { setup, connection: { reused, dnsMs, connectMs, tlsMs, httpVersion } };
}

/** Spans that last as long as a page or a visit, and so say nothing of when the user asked. */
const PAGE_SPAN = /document|page|session|navigat|route|visit/i;

function triggerOf(chain: readonly Node[]): Node | undefined {
  const marked =
    chain.find(({ facts }) => facts.paintedMs !== undefined) ??
    chain.findLast(({ facts }) => facts.role === 'interaction');
  // A span that the page opens around one fetch is its turn, even if nothing marks the paint.
  const isTurn = (node: Node) =>
    !node.facts.http &&
    !node.missing &&
    (marksContent(node) || (node.facts.inBrowser && !PAGE_SPAN.test(node.span.name)));
  return marked ?? chain.slice(0, -1).find(isTurn);
}

export function clientOf(chain: readonly Node[]): Client {
  const fetch = chain.at(-1)!;
  const views = fetch.twin ? [fetch, fetch.twin] : [fetch];
  const trigger = triggerOf(chain);
  const fetchMs = fetch.startMs + (fetch.facts.fetchMs ?? 0);
  return { chain, fetch, views, trigger, fetchMs, ...setupOf(views, fetchMs) };
}

function nameRemainder(server: Node | undefined, wait: Wait, slices: readonly SliceKey[], exact: boolean) {
  if (!server || (slices.includes('T4') && !exact)) return ['server-wait', PART_LABELS['server-wait']] as const;
  if (slices.includes('T4')) return ['model-call', LABELS.modelAndNetwork] as const;
  const forwardingSeen = wait.at('application')?.exact !== false;
  return ['network', forwardingSeen ? PART_LABELS.network : LABELS.networkOrBuffering] as const;
}

/** What stands behind the client. */
interface Behind {
  /** The outermost server span, where there are spans. */
  readonly server: Node | undefined;
  readonly hasGateway: boolean;
  readonly caller: Server | undefined;
  readonly followsContent: boolean;
}

/** A stream came at once if it took less than this, or than this share of the time that it took to write. */
const AT_ONCE = { ms: 20, share: 0.1 };

/** How long the stream took to arrive once it had begun, at the most. `arrivedMs` counts from the request's leaving. */
function deliveryMsOf({ fetch, views, fetchMs, setup }: Client, arrivedMs: number): number {
  const offsetsMs = firstFact(views, 'chunks')?.offsetsMs;
  if (offsetsMs) return offsetsMs.at(-1)! - offsetsMs[0]!;
  return fetch.facts.http?.endsAt === 'body' ? fetch.endMs - fetchMs - sumMs(setup) - arrivedMs : Infinity;
}

/** Names what the client waited beyond the servers' own account, where something is known to have held the content. */
function heldOnTheWay(
  client: Client,
  { server, caller }: Behind,
  wait: Wait,
  slices: readonly SliceKey[],
  ms: number,
  evidence: string,
): SegmentDraft[] {
  const { fetch, views, setup } = client;
  const compression = firstFact(server ? [...views, server] : views, 'compression');
  const name = compression ? heldForCompression(compression) : LABELS.heldOnTheWay;
  const held = (heldMs: number, within: readonly SliceKey[]) =>
    draft('stream-buffering', name, fetch, within, heldMs, evidence, compression ? 'compression' : null);
  const deliveryMs = deliveryMsOf(client, wait.minMs + ms);
  if (!server) return compression && firstFact(views, 'streamed') && deliveryMs < AT_ONCE.ms ? [held(ms, slices)] : [];

  // The trips there and back took no more than the fetch outlasted the server.
  const endsWithStream = fetch.facts.http?.endsAt === 'body';
  const tripsMs = endsWithStream ? Math.min(ms, Math.max(0, lengthOf(fetch) - sumMs(setup) - lengthOf(server))) : ms;
  const trips = (tripMs: number) =>
    draft(
      'network',
      PART_LABELS.network,
      fetch,
      slices.filter((slice) => slice !== 'T4'),
      tripMs,
      evidence,
    );
  const beyondTrips = slices.filter((slice) => slice === 'T4' || slice === 'T5');
  const reachedMs = server.startMs + wait.minMs;
  if (caller && wait.at('application')?.exact === false) {
    const spans = heldBySpans(caller, beyondTrips, reachedMs, reachedMs + ms, tripsMs);
    if (spans.length > 0) return [...spans, trips(Math.max(0, ms - sumMs(spans)))];
  }
  const writtenMs = server.endMs - reachedMs;
  // With no sign of the first content in the server, a stream that came at once may also have been written at once.
  const isStreamed =
    wait.signal === 'content' ||
    wait.signal === 'first-chunk' ||
    (compression !== undefined && wait.signal !== 'not-streamed');
  if (!isStreamed || writtenMs < AT_ONCE.ms || ms - tripsMs < writtenMs / 2 || deliveryMs > AT_ONCE.share * writtenMs)
    return [];
  return [held(ms - tripsMs, beyondTrips), trips(tripsMs)];
}

/** For an answer that follows other content: the first chunk that can be its own, which is a lower bound. */
function laterChunk(nodes: readonly Node[], sentMs: number, fromMs: number): Signal[] {
  const timed = nodes.find(({ facts }) => facts.chunks?.contentOnly);
  const { offsetsMs = [], evidence = '' } = timed?.facts.chunks ?? {};
  const atMs = offsetsMs.map((ms) => timed!.startMs + ms - sentMs).find((ms) => ms >= fromMs - SLACK_MS);
  return atMs === undefined ? [] : [{ kind: 'chunk', atMs, evidence }];
}

/** From the fetch to the first content's arrival. */
export function addClient(wait: Wait, client: Client, behind: Behind): void {
  const { server, hasGateway, followsContent } = behind;
  const { chain, fetch, views, fetchMs, setup, connection } = client;
  const sentMs = fetchMs + sumMs(setup);
  const nodes = [...chain, ...views.slice(1)];
  const signals = followsContent ? laterChunk(nodes, sentMs, wait.minMs) : signalsOf(nodes, sentMs);
  const failed = views.some(({ facts }) => facts.failed || facts.cancelled);
  const holdsAnswer = !failed && !wait.outlivesReply && !fetch.facts.loadTest?.lacks;
  const endsWithStream = fetch.span.hasEnd && fetch.facts.http?.endsAt !== 'headers' && holdsAnswer;
  const endMs = endsWithStream ? Math.max(0, fetch.endMs - sentMs) : null;

  const reporter = views.find((view) => view.facts.reported) ?? fetch;
  const phases = reporter.facts.reported ?? [];
  const waitedMs = signals.find(({ kind }) => kind === 'content')?.atMs ?? endMs ?? Infinity;
  if (!server) addReportedServer(wait, reporter, phases, waitedMs);
  wait.scope = 'client';
  // A queue counts once: a header's is taken only where no span shows one, and only if there is room outside the spans.
  const roomMs = Math.min(waitedMs - wait.minMs, server ? (endMs ?? 0) - lengthOf(server) : Infinity);
  if (!hasGateway)
    prependReported(
      wait,
      reporter,
      phases.filter(({ meaning }) => meaning === 'gateway-queue'),
      roomMs,
    );

  const isWhole = holdsAnswer && firstFact(views, 'streamed') === false;
  wait.widen([...(connection ? [] : ['T2' as const]), 'T3', ...(isWhole ? ['T4' as const] : []), 'T5']);
  const exact = isWhole || signals.some(({ kind }) => kind === 'content');
  const evidence = (signals.find(({ kind }) => kind === 'content') ?? signals.at(-1))?.evidence ?? labelOf(fetch);
  observeWithReasoning(
    wait,
    fetch,
    {
      signals,
      endMs: endMs !== null && endMs < wait.minMs ? null : endMs,
      wholeReply: isWhole ? labelOf(fetch) : undefined,
      missing: followsContent ? MISSING.finalForwarded : MISSING.received,
    },
    (slices, ms) => {
      const held = isWhole ? [] : heldOnTheWay(client, behind, wait, slices, ms, evidence);
      if (held.length > 0) return held;
      const [part, label] = nameRemainder(server, wait, slices, exact);
      return draft(part, label, fetch, slices, ms, evidence);
    },
  );
  wait.prepend(setup);
  wait.pin(fetch, fetch.startMs - fetchMs);
  wait.close();
}

/** From the key press to the paint. */
export function addPerceived(
  wait: Wait,
  { chain, fetch, fetchMs }: Client,
  trigger: Node,
  followsContent: boolean,
): void {
  wait.scope = 'perceived';
  const ancestors = chain.slice(chain.indexOf(trigger), -1);
  const startMs = Math.min(trigger.startMs, fetchMs);
  const silence = draft(
    'client-preflight',
    LABELS.endOfTurn,
    trigger,
    ['T1'],
    fetchMs - startMs,
    'silence_duration_ms',
    'end-of-turn',
  );
  wait.prepend(
    trigger.facts.voice
      ? [silence]
      : walkSteps({
          ancestors,
          beyond: fetch,
          startMs,
          endMs: fetchMs,
          owner: 'client',
          lastGap: LABELS.beforeFetch,
          calls: new Map(),
        }),
  );

  const paintedMs = trigger.facts.paintedMs && Math.max(0, trigger.facts.paintedMs);
  const evidence = trigger.facts.paintedEvidence ?? PAINTED;
  wait.leaveOpen('T6', trigger.facts.voice ? MISSING.played : MISSING.painted);
  if (paintedMs === undefined || followsContent) return wait.close();
  wait.observe(
    { exact: true, minMs: paintedMs, maxMs: paintedMs, signal: 'content', evidence, missing: '' },
    (slices, ms) => {
      if (slices.length === 1)
        return draft('client-render', PART_LABELS['client-render'], trigger, slices, ms, evidence);
      const part = slices.includes('T4') ? 'server-wait' : 'network';
      return draft(
        part,
        part === 'network' ? LABELS.wayBackAndRender : PART_LABELS[part],
        trigger,
        slices,
        ms,
        evidence,
      );
    },
  );
  wait.markEnd('t7');
  wait.close();
}
