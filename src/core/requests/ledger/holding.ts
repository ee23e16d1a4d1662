/** From t4 to t5: the spans that held the first content before it could leave. */
import type { SliceKey } from '../../model/request';
import { firstFact, type Call } from '../tree/calls';
import { byStart, labelOf, preorder, SLACK_MS, type Node } from '../tree/node';
import { streamEndMs } from './model-call';
import { collectingFor, heldForCompression, LABELS, PART_LABELS } from './segment-names';
import { walkSteps } from './steps';
import { draft, JITTER_MS, sumMs, type SegmentDraft } from './wait';

const T5: readonly SliceKey[] = ['T5'];

/** Content that leaves this soon after a span's end, or within this share of the hold, was waiting for that span. */
const RELEASE = { ms: 10, share: 0.05 };

/** A framework opens a turn's synthesis and its model call at about the same moment. */
const OPENS_WITH_CALL_MS = 100;

/** One server's spans on the way to the answer. */
export interface Holding {
  /** Those above the call or the next server, outermost first. */
  readonly ancestors: readonly Node[];
  readonly beyond: Node | undefined;
  readonly answer: Call | undefined;
  readonly calls: ReadonlyMap<Node, Call>;
}

/** The children of the ancestors that do not lead to the answer. */
export const sideSpansOf = ({ ancestors, beyond }: Pick<Holding, 'ancestors' | 'beyond'>): Node[] =>
  ancestors.flatMap(({ children }, depth) => children.filter((child) => child !== (ancestors[depth + 1] ?? beyond)));

const synthesises = ({ facts }: Node) => facts.step === 'synthesis';

/** The first synthesis that can have spoken this answer. Its stages repeat its facts, or add some. */
export function synthesisOf(
  holding: Holding,
  textMs: number,
): { node: Node; startMs: number; audioMs: number; isTimed: boolean } | undefined {
  const { ancestors, answer } = holding;
  if (!ancestors[0] || !answer) return undefined;
  const spans = preorder(ancestors[0], (node) => !synthesises(node) && (node === ancestors[0] || !node.remote)).filter(
    synthesises,
  );
  const voiceOf = (node: Node) =>
    preorder(node).find(({ facts }) => (facts.voice?.firstAudioMs ?? facts.voice?.synthesisMs) !== undefined);
  for (const node of spans.sort(byStart)) {
    const timed = voiceOf(node);
    const startMs = Math.max(node.startMs, textMs);
    const { firstAudioMs, synthesisMs = 0 } = timed?.facts.voice ?? {};
    const audioMs = firstAudioMs === undefined ? startMs + synthesisMs : timed!.startMs + firstAudioMs;
    // Speech that began before the call was sent is an earlier sentence's, unless its span simply opened with the turn.
    const isEarlier =
      node.endMs <= textMs || audioMs < textMs || node.startMs < answer.node.startMs - OPENS_WITH_CALL_MS;
    if (!isEarlier) return { node, startMs, audioMs, isTimed: firstAudioMs !== undefined || synthesisMs === 0 };
  }
  return undefined;
}

/** Names a stretch in which no span is known to have held the content. */
function unexplained(
  { ancestors, beyond, answer }: Holding,
  slices: readonly SliceKey[],
  fromMs: number,
  toMs: number,
  evidence: string,
) {
  const node = ancestors.findLast(({ facts }) => facts.forwardedMs !== undefined) ?? ancestors[0] ?? beyond!;
  const compression = firstFact(ancestors, 'compression');
  if (compression && toMs - fromMs > JITTER_MS && !slices.includes('T4'))
    return draft(
      'stream-buffering',
      heldForCompression(compression),
      node,
      slices,
      toMs - fromMs,
      evidence,
      'compression',
    );
  const endMs = answer && streamEndMs(answer);
  const isStreamed =
    answer &&
    (firstFact(answer.spans, 'streamed') ?? firstFact(answer.spans, 'signals')?.some(({ kind }) => kind !== 'byte'));
  if (isStreamed && typeof endMs === 'number' && toMs >= endMs - SLACK_MS && endMs - fromMs > JITTER_MS)
    return draft('stream-buffering', LABELS.heldToTheEnd, node, slices, toMs - fromMs, evidence);
  return remainderOf(node, slices, toMs - fromMs, evidence);
}

/** Names time that an outer layer found beyond what the inner ones explain, by the slices that it may lie in. */
export function remainderOf(node: Node, slices: readonly SliceKey[], ms: number, evidence: string): SegmentDraft {
  if (slices.includes('T4')) {
    const label = slices.includes('T3') ? LABELS.modelAndNetwork : PART_LABELS['model-call'];
    return draft('model-call', label, node, slices, ms, evidence);
  }
  const part = slices.length === 1 ? 'stream-buffering' : 'network';
  return draft(part, PART_LABELS[part], node, slices, ms, evidence);
}

/**
 * The path through the span whose end let the content go, such as a guardrail or a check beside the call. It ends with
 * that span, up to `earlyMs` before `toMs`. Empty where no span ended then.
 */
export function heldBySpans(
  holding: Holding,
  slices: readonly SliceKey[],
  fromMs: number,
  toMs: number,
  earlyMs = 0,
): SegmentDraft[] {
  const { ancestors, beyond, answer, calls } = holding;
  const toleranceMs = Math.max(RELEASE.ms, RELEASE.share * (toMs - fromMs));
  if (toMs - fromMs <= RELEASE.ms) return [];
  const hasText = !slices.includes('T4');
  const released = (node: Node) => {
    const isCheck = node.facts.step === 'guardrail';
    // A parser or a wrapper ends with the stream, and so seems to have held whatever is held until then.
    const endsWithStream = !isCheck && answer !== undefined && Math.abs(node.endMs - answer.node.endMs) <= toleranceMs;
    const endsInTime = node.endMs <= toMs + toleranceMs && (isCheck || node.endMs >= toMs - toleranceMs - earlyMs);
    return (
      node.awaited &&
      endsInTime &&
      node.endMs > fromMs + SLACK_MS &&
      node.startMs < toMs - SLACK_MS &&
      !endsWithStream &&
      (hasText || node.startMs > fromMs)
    );
  };
  const last = sideSpansOf(holding)
    .filter(released)
    .sort((a, b) => a.endMs - b.endMs)
    .at(-1);
  if (!last) return [];
  const walk = { ancestors, beyond, startMs: fromMs, endMs: last.endMs, lastGap: LABELS.beforeForwarding, calls };
  const segments = walkSteps({ ...walk, owner: 'application' });
  segments.at(-1)!.ms = Math.max(0, segments.at(-1)!.ms - Math.max(0, last.endMs - toMs));
  return segments.map((segment, at) => {
    const { part, node, ms, evidence } = segment;
    if (part !== 'uninstrumented-gap')
      return { ...segment, walk: null, slices: draft(part, '', node, slices, ms, evidence).slices };
    if (!hasText && at === 0) return remainderOf(node, slices, ms, evidence);
    return draft(
      'stream-buffering',
      collectingFor(segments[at + 1]?.label ?? labelOf(last)),
      node,
      slices,
      ms,
      evidence,
    );
  });
}

/** The segments from the content's arrival at `fromMs`, or the earliest that it can have arrived, to `toMs`. */
export function holdingSegments(
  holding: Holding,
  slices: readonly SliceKey[],
  fromMs: number,
  toMs: number,
  evidence: string,
): SegmentDraft[] {
  const synthesis = toMs - fromMs > RELEASE.ms ? synthesisOf(holding, fromMs) : undefined;
  if (synthesis && synthesis.audioMs <= toMs + JITTER_MS && synthesis.startMs <= toMs) {
    const { node, isTimed } = synthesis;
    // Where only its length is known, the synthesis ended as the audio left.
    const lengthMs = synthesis.audioMs - synthesis.startMs;
    const startMs = isTimed ? synthesis.startMs : Math.max(fromMs, toMs - lengthMs);
    const audioMs = isTimed && lengthMs > 0 ? Math.min(synthesis.audioMs, toMs) : toMs;
    const checks = heldBySpans(holding, slices, fromMs, startMs);
    const collectedMs = startMs - fromMs - sumMs(checks);
    const awaitsText = isTimed && node.startMs < holding.answer!.node.startMs + OPENS_WITH_CALL_MS;
    const isModelToo = slices.includes('T4') && checks.length === 0;
    const collecting = isModelToo
      ? draft('model-call', LABELS.modelAndFirstSentence, holding.answer!.node, slices, collectedMs, evidence)
      : draft('stream-buffering', LABELS.firstSentence, node, slices, collectedMs, evidence, 'first-sentence');
    return [
      ...checks,
      collecting,
      draft('app-step', labelOf(node), node, awaitsText ? slices : T5, audioMs - startMs, evidence, 'synthesis'),
      remainderOf(holding.ancestors[0]!, T5, toMs - audioMs, evidence),
    ];
  }
  const held = heldBySpans(holding, slices, fromMs, toMs);
  if (held.length === 0) return [unexplained(holding, slices, fromMs, toMs, evidence)];
  const restMs = toMs - fromMs - sumMs(held);
  if (restMs > RELEASE.ms) return [...held, unexplained(holding, slices, toMs - restMs, toMs, evidence)];
  held.at(-1)!.ms += restMs;
  return held;
}
