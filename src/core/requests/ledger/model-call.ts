/** From t3 to t4, on the clock of the service that makes the call. */
import { pushAll } from '../../lists';
import type { SliceKey } from '../../model/request';
import type { Signal } from '../../producers/facts';
import { firstFact, mayHaveNoContent, type Call } from '../tree/calls';
import { labelOf, type Node } from '../tree/node';
import { LABELS, MISSING, PART_LABELS } from './segment-names';
import { observeWithReasoning, signalsOf } from './sightings';
import { draft, type Wait } from './wait';

/** When the call's stream ended, on the request's axis. Null where its span closes before that. */
export function streamEndMs({ node }: Call): number | null {
  const { facts, span } = node;
  const isHttpSpan = facts.role === undefined && facts.http !== undefined;
  if (!span.hasEnd || facts.endsBeforeStream || (isHttpSpan && facts.http!.endsAt !== 'body')) return null;
  // A count of output tokens is known only at the stream's end.
  return facts.mayEndBeforeStream && facts.streamed !== false && !facts.outputTokens ? null : node.endMs;
}

export const reasons = (nodes: readonly Node[]): boolean =>
  Boolean(firstFact(nodes, 'reasoningTokens') || firstFact(nodes, 'reasons'));

/** An answer of this many tokens cannot arrive within a span's last moment. */
const LONG_ANSWER_TOKENS = 10;
/** The last moment of a span: its last 0.2%, or its last 2 ms. */
const LAST_MOMENT = { share: 0.002, ms: 2 };

/** Some instrumentation stamps the first chunk as it closes the span. */
function isStampedAtEnd({ kind, atMs }: Signal, endMs: number | null, own: readonly Node[]): boolean {
  return (
    kind === 'chunk' &&
    endMs !== null &&
    endMs - atMs <= Math.max(LAST_MOMENT.ms, endMs * LAST_MOMENT.share) &&
    (firstFact(own, 'outputTokens') ?? LONG_ANSWER_TOKENS) >= LONG_ANSWER_TOKENS
  );
}

/** No span closes this much too early, and a wrong unit is a thousand times off. */
const WRONG_UNIT = { times: 5, plusMs: 10_000 };

/** So far past the stream's end that it is most likely in another unit, such as milliseconds written as seconds. */
const isImpossible = (atMs: number, endMs: number | null) =>
  endMs !== null && atMs > WRONG_UNIT.times * endMs + WRONG_UNIT.plusMs;

export function hasImpossibleSignal(call: Call): boolean {
  const endMs = streamEndMs(call);
  return call.spans.some(({ facts, startMs }) =>
    facts.signals?.some(({ atMs }) => isImpossible(startMs + atMs - call.sentMs, endMs && endMs - call.sentMs)),
  );
}

function signalsOfCall(call: Call, above: readonly Node[], endMs: number | null): Signal[] {
  const own = call.spans;
  const request = call.attempts.at(-1);
  const earlyCall = call.node.facts.endsBeforeStream ? call.node : undefined;
  const headers = request?.facts.http?.endsAt === 'headers' ? request : earlyCall;
  const headersMs = headers && headers.endMs - call.sentMs;

  const signals: Signal[] = [];
  for (const signal of signalsOf(own, call.sentMs)) {
    if (isStampedAtEnd(signal, endMs, own) || isImpossible(signal.atMs, endMs)) continue;
    const isAnyOutput =
      signal.kind === 'any-output' || (signal.kind === 'chunk' && firstFact(own, 'withholdsEmptyChunks'));
    const isText = isAnyOutput && !reasons(own) && !firstFact(own, 'endsWithToolCall');
    const lateMs = signal.fromHeaders ? call.sentMs - call.node.startMs + (headersMs ?? 0) : 0;
    signals.push({
      kind: isText ? 'content' : isAnyOutput ? 'output' : signal.kind,
      atMs: signal.atMs + lateMs,
      evidence: signal.evidence,
    });
  }
  if (headersMs !== undefined) signals.push({ kind: 'byte', atMs: headersMs, evidence: labelOf(headers!) });
  for (const node of own) {
    for (const child of node.children) {
      if (child.facts.role !== 'first-content-wait' || !child.span.hasEnd || child.facts.failed) continue;
      signals.push({ kind: 'content', atMs: child.endMs - call.sentMs, evidence: labelOf(child) });
    }
  }
  // A mark that was put on the current span instead of the call's.
  return pushAll(
    signals,
    signalsOf(above, call.sentMs).filter(({ kind }) => kind === 'content'),
  );
}

/** `above` are the spans over the call in its own service. `hasInner` says that the wait already holds a callee's. */
export function addModelCall(wait: Wait, call: Call, above: readonly Node[], hasInner: boolean): void {
  const own = call.spans;
  const streamEnd = mayHaveNoContent(call) ? null : streamEndMs(call);
  const endMs = streamEnd === null ? null : streamEnd - call.sentMs;
  const signals = signalsOfCall(
    call,
    above.filter((node) => !own.includes(node)),
    endMs,
  );
  const isWhole =
    firstFact(own, 'streamed') === false && !signals.some(({ kind }) => kind === 'chunk' || kind === 'output');
  const sawReasoning = signals.some(({ kind }) => kind === 'output') && signals.some(({ kind }) => kind === 'content');
  const hidesDecoding = hasInner && !wait.unseen.includes('T4') && (isWhole || (reasons(own) && !sawReasoning));

  const network: SliceKey[] = hidesDecoding ? ['T3', 'T4', 'T5'] : ['T3', 'T5'];
  wait.widen(hasInner ? network : ['T4']);
  const evidence =
    signals.find(({ kind }) => kind === 'content')?.evidence ?? signals.at(-1)?.evidence ?? labelOf(call.node);
  observeWithReasoning(
    wait,
    call.node,
    { signals, endMs, wholeReply: isWhole ? labelOf(call.node) : undefined, missing: MISSING.firstContent },
    (slices, ms) => {
      if (!slices.includes('T4')) return draft('network', PART_LABELS.network, call.node, slices, ms, evidence);
      const label = isWhole
        ? LABELS.wholeAnswer
        : hidesDecoding
          ? LABELS.networkAndReasoning
          : PART_LABELS['model-call'];
      return draft('model-call', label, call.node, slices, ms, evidence);
    },
  );
}
