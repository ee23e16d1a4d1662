/** Turns a critical path into ledger segments. */
import { shownToolNameOf } from '../../producers/conventions/tools';
import { stepNameOf, wrappedBy } from './step-names';
import { message } from '../../text/message';
import type { Part, SliceKey } from '../../model/request';
import { safeName } from '../../privacy';
import { memoized } from '../../text/memoized';
import { firstFact, type Call } from '../tree/calls';
import { isServer, labelOf, lengthOf, SLACK_MS, type Node } from '../tree/node';
import { criticalPath, type Piece } from './critical-path';
import { LABELS, named, PART_LABELS, type StepName } from './segment-names';
import { draft, type SegmentDraft } from './wait';

/** Whose path it is, which decides what time between spans is called. */
export type Owner = 'application' | 'gateway' | 'engine' | 'client';

const T1: readonly SliceKey[] = ['T1'];
const T3: readonly SliceKey[] = ['T3'];

const hopLabel = memoized((caller) => memoized((callee) => `${caller} → ${callee}`));
const gapLabel = memoized((next) => named(message('before {step}', { step: next })));

/** A client span's own time around a remote child is the hop between the two services. */
function calleeOf(node: Node): Node | undefined {
  if (node.children.length === 0) return undefined;
  const awaited = node.children.filter((child) => child.awaited);
  const isCaller = node.span.kind === 'client' || (!isServer(node) && !node.remote && node.parent !== null);
  return isCaller && awaited.every((child) => child.remote) ? awaited[0] : undefined;
}

/** What to call a span's own time. */
export function spanSegment(piece: Piece, node: Node, owner: Owner, calls: ReadonlyMap<Node, Call>): SegmentDraft {
  const [label, ms, call] = [labelOf(node), piece.endMs - piece.startMs, calls.get(node)];
  const ownStep = node.facts.step === 'tool' || node.facts.step === 'approval' ? node.facts.step : undefined;
  const step = ownStep ?? wrappedBy(node, (inner) => calls.has(inner))?.facts.step ?? piece.step;
  if (owner === 'client') return draft('client-preflight', label, node, T1, ms, label, step);
  if (call?.failed) return draft('retries', LABELS.failedAttempt, node, T3, ms, label, step);
  if (call) {
    const graphNode = firstFact(call.spans, 'graphNode');
    const text = graphNode === undefined ? label : `${label} (${safeName(graphNode)})`;
    return draft('prior-model-call', piece.tool ? stepNameOf(node, null, piece.tool) : text, node, T3, ms, label, step);
  }
  const isQueue = node.facts.role === 'gateway-queue' && owner === 'gateway';
  const callee = isQueue ? undefined : calleeOf(node);
  if (!callee)
    return draft(isQueue ? 'gateway-queue' : 'app-step', stepNameOf(node, step, piece.tool), node, T3, ms, label, step);
  const text = hopLabel(node.service ?? 'client')(callee.service ?? labelOf(callee));
  const hop = draft('app-step', text, node, T3, ms, label, step);
  hop.service = callee.service;
  hop.caller = node.service;
  return hop;
}

/** What to call time between spans. `previous` is the segment before it. */
export function gapSegment(
  piece: Piece,
  holder: Node,
  owner: Owner,
  last: StepName,
  previous: SegmentDraft | undefined,
): SegmentDraft {
  const make = (part: Part, label: StepName, slices = T3) =>
    draft(part, label, holder, slices, piece.endMs - piece.startMs, labelOf(holder));
  if (previous?.part === 'retries') return make('retries', LABELS.backOff);
  if (owner === 'client') return make('client-preflight', LABELS.beforeFetch, T1);
  if (owner === 'gateway') return make('gateway-queue', PART_LABELS['gateway-queue']);
  if (owner === 'engine') return make('engine-queue', LABELS.engineIntake);
  return make('uninstrumented-gap', piece.next ? gapLabel(shownToolNameOf(piece.next) ?? labelOf(piece.next)) : last);
}

/** Rounding at both ends of a span makes up to 2.5 ms. In a very short request or span, that much is real time. */
const SLIVER = { ms: 2.5, shareOfPath: 0.05, shareOfSpan: 0.02 };

/** Span starts are rounded, so a wrapper seems to have a millisecond or two of its own around its child. */
function isSliver({ node, startMs, endMs }: Piece, pathMs: number): boolean {
  if (endMs - startMs < Math.min(SLACK_MS, pathMs * SLIVER.shareOfPath)) return true;
  if (!node) return false;
  return (
    endMs - startMs < Math.min(SLIVER.ms, lengthOf(node) * SLIVER.shareOfSpan) &&
    node.children.some((child) => !child.remote)
  );
}

/** Slivers join a neighbour, and the two halves of a hop become one, since no clock can tell them apart. In place. */
function compact(segments: SegmentDraft[], pieces: readonly Piece[], pathMs: number): SegmentDraft[] {
  let keptCount = 0;
  let hops: Map<number, SegmentDraft> | undefined;
  let carriedMs = 0;
  for (let at = 0; at < segments.length; at++) {
    const segment = segments[at]!;
    const previous = keptCount > 0 ? segments[keptCount - 1] : undefined;
    const ms = segment.ms + carriedMs;
    const sliver = isSliver(pieces[at]!, pathMs);
    const same = previous?.row === segment.row && previous.label === segment.label;
    const into =
      (segment.caller === null ? undefined : hops?.get(segment.row)) ??
      (same || (sliver && previous?.service === segment.service) ? previous : undefined);
    carriedMs = sliver && (pieces[at]!.next || !into) && at + 1 < segments.length ? ms : 0;
    if (carriedMs > 0) continue;
    if (into) into.ms += ms;
    else {
      segment.ms = ms;
      segments[keptCount++] = segment;
      if (segment.caller !== null) (hops ??= new Map()).set(segment.row, segment);
    }
  }
  return keptCount < segments.length ? segments.slice(0, keptCount) : segments;
}

export interface Walk {
  /** Spans that run for the whole walk, outermost first. Their other children are the candidates. */
  readonly ancestors: readonly Node[];
  /** Children that are what the walk leads up to, and so no part of it. */
  readonly beyond?: Node;
  /** The call that the walk leads up to. What it did before its request left is a candidate too. */
  readonly call?: Call;
  readonly startMs: number;
  readonly endMs: number;
  /** The length of the whole wait, if the walk is only a part of it. Beside that, a step may be too short to list. */
  readonly waitMs?: number;
  readonly owner: Owner;
  /** What to call time that no span covers at the very end. */
  readonly lastGap: StepName;
  readonly calls: ReadonlyMap<Node, Call>;
}

/** The spans that a walk may pass through, and which of them are one step whatever is below them. */
export function spansOfWalk({ ancestors, beyond, call, owner, calls }: Walk) {
  const candidates: Node[] = call?.preparation.slice() ?? [];
  for (let depth = 0; depth < ancestors.length; depth++) {
    const below = depth + 1 < ancestors.length ? ancestors[depth + 1] : beyond;
    for (const child of ancestors[depth]!.children) if (child !== below) candidates.push(child);
  }
  const attempts = call && call.attempts.length > 1 ? new Set(call.attempts) : undefined;
  const isAttempt = (node: Node) => attempts?.has(node) === true;
  const isCall = (node: Node) => calls.has(node);
  const isWhole = (node: Node) =>
    owner === 'client' ||
    isCall(node) ||
    isAttempt(node) ||
    node.facts.step === 'approval' ||
    wrappedBy(node, isCall) !== undefined;
  return { candidates, isAttempt, isWhole };
}

export function walkSteps(walk: Walk): SegmentDraft[] {
  const { ancestors, beyond, startMs, endMs, waitMs = 0, owner, lastGap, calls } = walk;
  if (endMs <= startMs) return [];
  const { candidates, isAttempt, isWhole } = spansOfWalk(walk);
  const pieces = criticalPath(candidates, startMs, endMs, isWhole);

  const segments: SegmentDraft[] = [];
  let depth = 0;
  for (const piece of pieces) {
    const { node } = piece;
    while (depth + 1 < ancestors.length && ancestors[depth + 1]!.startMs <= (piece.startMs + piece.endMs) / 2) depth++;
    const ms = piece.endMs - piece.startMs;
    if (!node) segments.push(gapSegment(piece, ancestors[depth] ?? beyond!, owner, lastGap, segments.at(-1)));
    else if (isAttempt(node)) segments.push(draft('retries', LABELS.failedAttempt, node, T3, ms, labelOf(node)));
    else segments.push(spanSegment(piece, node, owner, calls));
  }
  for (const segment of segments) segment.walk = walk;
  return compact(segments, pieces, endMs - startMs + waitMs);
}
