/** One server's layer, be it the application or a gateway: its steps before the call, and its forwarding after. */
import { mayHaveNoContent, type Call } from '../tree/calls';
import { pushAll } from '../../lists';
import type { SliceKey } from '../../model/request';
import type { Signal } from '../../producers/facts';
import {
  beginsUnseen,
  byStart,
  labelOf,
  latestEndMs,
  lengthOf,
  marksForwarding,
  SLACK_MS,
  type Node,
} from '../tree/node';
import { LABELS, MISSING, PART_LABELS } from './segment-names';
import { sightingOf, signalsOf } from './sightings';
import { draft, type SegmentDraft, type Wait } from './wait';

export const FORWARDED = 'ttft.first_content.forwarded';

/** Names time that an outer layer found beyond what the inner ones explain, by the slices that it may lie in. */
export function remainderOf(node: Node, slices: readonly SliceKey[], ms: number, evidence: string): SegmentDraft {
  if (slices.includes('T4')) {
    const label = slices.includes('T3') ? LABELS.modelAndNetwork : PART_LABELS['model-call'];
    return draft('model-call', label, node, slices, ms, evidence);
  }
  const part = slices.length === 1 ? 'stream-buffering' : 'network';
  return draft(part, PART_LABELS[part], node, slices, ms, evidence);
}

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

/** What the server saw of the first content leaving. The wait so far starts at `chain[0]`. Returns the sends that followed. */
export function addForwarding(wait: Wait, chain: readonly Node[], answer: Call | undefined): Node[] {
  const entry = chain[0]!;
  const marked = chain.find(marksForwarding);
  const signals: Signal[] = marked
    ? [{ kind: 'content', atMs: marked.startMs + marked.facts.forwardedMs! - entry.startMs, evidence: FORWARDED }]
    : [];
  if (entry.facts.signals)
    pushAll(
      signals,
      signalsOf([entry], entry.startMs).filter(({ kind }) => kind === 'byte'),
    );

  // Writes before the model can have answered are status frames. The first one after may be content, or not yet.
  const earliestMs = entry.startMs + wait.minMs + (wait.signal === 'none' ? SLACK_MS : 0);
  const sends = answer?.failed ? [] : bodySendsOf(chain, earliestMs);
  if (sends[0]) signals.push({ kind: 'chunk', atMs: sends[0].startMs - entry.startMs, evidence: labelOf(sends[0]) });

  const endMs = latestEndMs(chain) - entry.startMs;
  const endIsSeen =
    entry.span.hasEnd && !beginsUnseen(entry) && !(answer && mayHaveNoContent(answer)) && endMs > wait.minMs;
  const seen = sightingOf({ signals, endMs: endIsSeen ? endMs : null, missing: MISSING.forwarded });
  wait.widen(['T5']);
  wait.observe(seen, (slices, ms) => remainderOf(marked ?? entry, slices, ms, seen.evidence));
  return sends;
}
