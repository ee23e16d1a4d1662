/** One server's layer, be it the application or a gateway: its steps before the call, and its forwarding after. */
import { holdingSegments, remainderOf, synthesisOf, type Holding } from './holding';
import { streamEndMs } from './model-call';
import { mayHaveNoContent } from '../tree/calls';
import { pushAll } from '../../lists';
import type { Signal } from '../../producers/facts';
import {
  beginsUnseen,
  byStart,
  labelOf,
  latestEndMs,
  lengthOf,
  marksForwarding,
  SLACK_MS,
  waitStartMsOf,
  type Node,
} from '../tree/node';
import { LABELS, MISSING, PART_LABELS, together } from './segment-names';
import { sightingOf, signalsOf } from './sightings';
import { draft, JITTER_MS, type Wait } from './wait';

export const FORWARDED = 'ttft.first_content.forwarded';

/** The writes of the response body from a moment on, in order. */
function bodySendsOf(chain: readonly Node[], fromMs: number): Node[] {
  const sends: Node[] = [];
  for (const { children } of chain) {
    for (const child of children) if (child.facts.role === 'body-send' && child.startMs >= fromMs) sends.push(child);
  }
  return sends.sort(byStart);
}

/** A gateway's view of its upstream's reply, from the span with which it relayed the request. */
export function addUpstream(wait: Wait, exit: Node, callee: Node): void {
  wait.widen(['T3', 'T5']);
  if (exit.span.kind !== 'client') {
    const ownMs = exit.endMs - callee.sentMs - lengthOf(callee);
    if (ownMs > 0)
      wait.claims.push(draft('gateway-queue', LABELS.aroundRelaying, exit, ['T3', 'T5'], ownMs, labelOf(exit)));
    return;
  }
  const signals = signalsOf([exit], callee.sentMs);
  if (exit.facts.http?.endsAt === 'headers')
    signals.push({ kind: 'byte', atMs: exit.endMs - callee.sentMs, evidence: labelOf(exit) });
  const seen = sightingOf({ signals, endMs: null, missing: MISSING.forwarded });
  wait.observe(seen, (slices, ms) => remainderOf(exit, slices, ms, seen.evidence));
}

/** One server on the way to the answer. */
export interface Server extends Holding {
  /** Its spans that lead to the answer, outermost first. */
  readonly tier: readonly Node[];
  /** Its answer is audio, which cannot leave before it is synthesised. */
  readonly speaks: boolean;
  /** The wait is for a later answer, so the marks of the first content are not its marks. */
  readonly followsContent: boolean;
}

/** What the server saw of the first content leaving. The wait so far starts with its own. Returns the sends that followed. */
export function addForwarding(wait: Wait, server: Server): Node[] {
  const { tier, answer, speaks, followsContent } = server;
  const entry = tier[0]!;
  const originMs = waitStartMsOf(entry);
  const marked = followsContent ? undefined : tier.find(marksForwarding);
  const signals: Signal[] = [];
  if (marked) {
    const { forwardedMs, forwardedEvidence = FORWARDED } = marked.facts;
    signals.push({ kind: 'content', atMs: marked.startMs + forwardedMs! - originMs, evidence: forwardedEvidence });
  }
  if (entry.facts.signals)
    pushAll(
      signals,
      signalsOf([entry], originMs).filter(({ kind }) => kind === 'byte'),
    );

  // Writes before the model can have answered are status frames. The first one after may be content, or not yet.
  const earliestMs = originMs + wait.minMs + (wait.signal === 'none' ? SLACK_MS : 0);
  const sends = answer?.failed ? [] : bodySendsOf(tier, earliestMs);
  if (sends[0]) signals.push({ kind: 'chunk', atMs: sends[0].startMs - originMs, evidence: labelOf(sends[0]) });
  const synthesis = speaks ? synthesisOf(server, originMs + wait.minMs) : undefined;
  if (synthesis) {
    const evidence = synthesis.node.facts.voice?.evidence ?? labelOf(synthesis.node);
    signals.push({ kind: 'chunk', atMs: synthesis.audioMs - originMs, evidence });
  }

  const endMs = latestEndMs(tier) - originMs;
  const mayHaveNone = (answer && mayHaveNoContent(answer)) || (entry.facts.role === 'turn' && entry.facts.cancelled);
  const isOrphan = beginsUnseen(entry) && entry.facts.role !== 'turn';
  const endIsSeen = entry.span.hasEnd && !isOrphan && !mayHaveNone && !wait.outlivesReply && endMs > wait.minMs;
  const missing = followsContent ? MISSING.finalForwarded : speaks ? MISSING.firstAudio : MISSING.forwarded;
  const seen = sightingOf({ signals, endMs: endIsSeen ? endMs : null, missing });
  wait.widen(['T5']);
  wait.observe(synthesis && !seen.exact ? { ...seen, missing } : seen, (slices, ms) => {
    const toMs = originMs + seen.minMs;
    return holdingSegments(server, slices, toMs - ms, toMs, seen.evidence);
  });
  return sends;
}

/**
 * From a consumer's start back to the moment at which `tier` sent its message. On two clocks the wait is only
 * bounded, unless the tier marks the first content: what the consumer does not explain of that is then the queue's.
 */
export function addHandOff(wait: Wait, { tier, answer, followsContent }: Server, consumer: Node): void {
  const { waitMs, exact } = consumer.handOff!;
  const evidence = together(labelOf(consumer.parent!), labelOf(consumer))!;
  const marked = followsContent ? undefined : tier.find(marksForwarding);
  const innerMs = wait.unseen.includes('T4') ? (wait.maxMs ?? Infinity) : wait.minMs;
  const furtherMs =
    marked && !exact ? marked.startMs + marked.facts.forwardedMs! - waitStartMsOf(consumer) - innerMs : 0;
  wait.prepend([
    furtherMs > 0
      ? draft('queue-wait', PART_LABELS['queue-wait'], consumer, ['T3', 'T5'], waitMs + furtherMs, evidence)
      : draft('queue-wait', PART_LABELS['queue-wait'], consumer, ['T3'], waitMs, evidence),
  ]);
  if (!exact && !(furtherMs > 0 && !wait.unseen.includes('T4'))) wait.leaveOpen('T3', MISSING.queueWait);
  // A reply that ends before the answer can have is a receipt. The answer is then polled for, or pushed.
  const answerEndMs = answer ? (streamEndMs(answer) ?? answer.node.endMs) : consumer.endMs;
  if (!marked && latestEndMs(tier) < Math.min(answerEndMs, consumer.endMs) - JITTER_MS) wait.outlivesReply = true;
}
