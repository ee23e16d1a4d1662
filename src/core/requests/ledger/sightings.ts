/** From the signs that a layer's spans carry to one statement of when it had the first content. */
import type { FirstContentSignal } from '../../model/request';
import type { Signal } from '../../producers/facts';
import { SLACK_MS, type Node } from '../tree/node';
import { LABELS, MISSING } from './segment-names';
import { draft, type SegmentDraft, type Remainder, type Sighting, type Wait } from './wait';

/** The nodes' signals, in ms from `fromMs`. */
export function signalsOf(nodes: readonly Node[], fromMs: number): Signal[] {
  const signals: Signal[] = [];
  for (const { facts, startMs } of nodes) {
    if (!facts.signals) continue;
    for (const { kind, atMs, evidence, fromHeaders } of facts.signals)
      signals.push({ kind, atMs: startMs + atMs - fromMs, evidence, fromHeaders });
  }
  return signals;
}

const LOWER_BOUNDS: Partial<Record<Signal['kind'], [FirstContentSignal, string]>> = {
  byte: ['first-byte', MISSING.onlyFirstByte],
  chunk: ['first-chunk', MISSING.onlyFirstChunk],
  output: ['first-chunk', MISSING.onlyFirstOutput],
};

export interface Evidence {
  readonly signals: readonly Signal[];
  /** When the stream ended, if that is known. */
  readonly endMs: number | null;
  /** Set where the reply came whole: the name of the span whose end is therefore its first content. */
  readonly wholeReply?: string;
  readonly missing: string;
}

const byTime = (a: Signal, b: Signal) => a.atMs - b.atMs;

const exactly = (ms: number, signal: FirstContentSignal, evidence: string): Sighting => ({
  exact: true,
  minMs: Math.max(0, ms),
  maxMs: Math.max(0, ms),
  signal,
  evidence,
  missing: '',
});

export function sightingOf(evidence: Evidence): Sighting {
  const { endMs, wholeReply } = evidence;
  let content: Signal | undefined;
  for (const signal of evidence.signals)
    if (signal.kind === 'content' && signal.atMs >= -SLACK_MS && !(content && content.atMs <= signal.atMs))
      content = signal;
  if (content) return exactly(content.atMs, wholeReply === undefined ? 'content' : 'not-streamed', content.evidence);
  if (wholeReply !== undefined && endMs !== null) return exactly(endMs, 'not-streamed', wholeReply);
  return boundsOf(evidence);
}

function boundsOf({ signals: all, endMs, missing }: Evidence): Sighting {
  const signals = all.filter(({ atMs }) => atMs >= -SLACK_MS).sort(byTime);
  const possible = signals.filter(
    ({ kind, atMs }) => kind in LOWER_BOUNDS && (endMs === null || atMs <= endMs + SLACK_MS),
  );
  const lower = possible.at(-1);
  const best = possible.findLast(({ kind }) => kind !== 'byte') ?? lower;
  const [signal, why] = (best && LOWER_BOUNDS[best.kind]) ?? ['none', missing];
  const minMs = Math.max(0, lower?.atMs ?? 0);
  const maxMs = signals.find(({ kind }) => kind === 'after-content')?.atMs ?? endMs;
  return {
    exact: false,
    minMs,
    maxMs: maxMs === null ? null : Math.max(minMs, maxMs),
    signal,
    evidence: lower?.evidence ?? '',
    missing: why,
  };
}

/** Observes a sighting, and gives reasoning that was seen to precede the text a segment of its own. */
export function observeWithReasoning(wait: Wait, node: Node, evidence: Evidence, remainder: Remainder): void {
  const seen = sightingOf(evidence);
  const output = evidence.signals.find(({ kind, atMs }) => kind === 'output' && atMs >= 0 && atMs < seen.minMs);
  // Where an inner layer has seen the text, it has already accounted for the reasoning.
  if (!seen.exact || !output || output.atMs < wait.minMs - 5 * SLACK_MS) return wait.observe(seen, remainder);
  wait.observe({ ...seen, minMs: output.atMs, maxMs: output.atMs }, remainder);
  const reasoning: SegmentDraft = draft(
    'model-call',
    LABELS.reasoning,
    node,
    ['T4'],
    seen.minMs - output.atMs,
    output.evidence,
    'reasoning',
  );
  wait.append(reasoning);
}
