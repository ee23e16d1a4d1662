/** The answer after its first content: its chunks, its pace and its stalls. */
import { bounded, derived, lowerMs, measured, unknown, upperMs, type Measure } from '../model/measure';
import type { Chunks, MetricKey } from '../model/request';
import { firstFact } from './tree/calls';
import { MISSING, together } from './ledger/segment-names';
import { streamEndMs } from './ledger/model-call';
import type { Rebuilt } from './rebuild';
import { labelOf, type Node } from './tree/node';

const NO_CHUNKS = unknown(MISSING.chunks);
const NO_TOKENS = unknown(MISSING.outputTokens);
const NO_RANGE = unknown(MISSING.lastContent);

export interface Series extends Chunks {
  readonly contentOnly: boolean;
  readonly isPartial: boolean;
}

function series(
  seenAt: Chunks['seenAt'],
  timesMs: readonly number[],
  evidence: string,
  contentOnly: boolean,
  isPartial = false,
): Series[] {
  if (timesMs.length < 2) return [];
  const offsetsMs = new Float32Array(timesMs.length);
  for (let at = 1; at < timesMs.length; at++) offsetsMs[at] = timesMs[at]! - timesMs[0]!;
  return [{ seenAt, offsetsMs, evidence, contentOnly, isPartial }];
}

function recorded(seenAt: Chunks['seenAt'], nodes: readonly Node[]): Series[] {
  const chunks = firstFact(nodes, 'chunks');
  return chunks ? series(seenAt, chunks.offsetsMs, chunks.evidence, chunks.contentOnly, chunks.isPartial) : [];
}

/** Writes this close together left in one go. */
const AT_ONCE_MS = 5;

/** A stream ends with a closing frame or two, written at once, which are not chunks of the answer. */
function written(sends: readonly Node[]): Series[] {
  const timesMs = sends.map((send) => send.startMs);
  const closing = timesMs.slice(-3, -1).filter((ms) => timesMs.at(-1)! - ms < AT_ONCE_MS).length;
  return sends[0] ? series('server', timesMs.slice(0, timesMs.length - closing), labelOf(sends[0]), false) : [];
}

const NO_SERIES: readonly Series[] = [];

export function chunksOf({ client, answer, sends, application, caller, tree: { nodes } }: Rebuilt): readonly Series[] {
  if (sends.length === 0 && !nodes.some(({ facts }) => facts.chunks ?? facts.engineChunkOffsetsMs)) return NO_SERIES;
  const clientNodes = client ? [...client.chain, ...client.views] : [];
  const own = answer ? answer.call.spans : [];
  const inCall = recorded('model-call', own);
  const atServer = recorded(
    'server',
    application.slice(0, 1).filter((node) => !own.includes(node)),
  );
  // What the client and the server saw of a later answer is mixed with what came before it.
  if (caller?.followsContent) return [...written(sends), ...inCall];
  return [
    ...recorded('client', clientNodes),
    ...(atServer.length > 0 ? atServer : written(sends)),
    ...(inCall.length > 0
      ? inCall
      : series('model-call', firstFact(clientNodes, 'engineChunkOffsetsMs') ?? [], 'created_at', true)),
  ];
}

const lengthOfSeries = ({ offsetsMs }: Chunks) => offsetsMs[offsetsMs.length - 1]!;

/** From the first content to the last, as near the model as it was seen. */
function decodingOf(
  rebuilt: Rebuilt,
  chunks: readonly Series[],
  first: Measure,
): Measure & { includesReasoning?: true } {
  const timed = chunks.findLast((candidate) => candidate.contentOnly);
  if (timed?.seenAt === 'model-call') return measured(lengthOfSeries(timed), timed.evidence);
  const engine = rebuilt.engine?.facts.engine;
  if (engine?.decodeMs !== undefined)
    return Object.assign(measured(engine.decodeMs, engine.evidence), { includesReasoning: true as const });
  if (timed) return measured(lengthOfSeries(timed), timed.evidence);
  const stated = rebuilt.client?.fetch.facts.decoding;
  if (stated) return measured(stated.ms, stated.evidence);

  const call = rebuilt.answer?.call;
  const endMs = call && streamEndMs(call);
  if (!call || typeof endMs !== 'number' || first.basis === 'unknown' || rebuilt.wait.signal === 'not-streamed')
    return NO_RANGE;
  const longestMs = Math.max(0, endMs - call.sentMs - lowerMs(first)!);
  const shortestMs = Math.max(0, endMs - call.sentMs - (upperMs(first) ?? Infinity));
  const evidence = together(first.evidence, labelOf(call.node));
  return first.ms === null ? bounded(shortestMs, longestMs, evidence, first.missing) : derived(longestMs, evidence);
}

function perToken(decoding: Measure, tokens: number | null): Measure {
  if (decoding.basis === 'unknown') return decoding;
  if (tokens === null || tokens < 2) return NO_TOKENS;
  if (decoding.basis !== 'bounded') return derived(decoding.ms / (tokens - 1), decoding.evidence);
  return bounded(decoding.minMs / (tokens - 1), decoding.maxMs! / (tokens - 1), decoding.evidence, decoding.missing);
}

export interface Tokens {
  readonly output: number | null;
  readonly reasoning: number | null;
}

type StreamingMetrics = Record<Extract<MetricKey, 'timePerOutputToken' | 'interChunk' | 'longestStall'>, Measure>;

export function streamingMetrics(
  rebuilt: Rebuilt,
  chunks: readonly Series[],
  modelCall: Measure,
  tokens: Tokens,
): StreamingMetrics {
  const decoding = decodingOf(rebuilt, chunks, modelCall);
  // An engine's decoding covers the reasoning too. The time after the first text does not.
  const fromEngine = decoding.includesReasoning === true;
  const reasoningUncounted = tokens.reasoning === null && rebuilt.ledger.some(({ step }) => step === 'reasoning');
  const visible = tokens.output === null || reasoningUncounted ? null : tokens.output - (tokens.reasoning ?? 0);
  const timePerOutputToken = perToken(decoding, fromEngine ? tokens.output : visible);

  const nearest = chunks.find((candidate) => candidate.contentOnly || candidate.seenAt === 'server');
  // Where chunks may be empty, the gap after the first may be the wait for the first content itself.
  const first = nearest ? 0 : 1;
  const timed = nearest ?? chunks[0];
  const gapCount = (timed?.offsetsMs.length ?? 0) - 1 - first;
  if (!timed || gapCount < 1) return { timePerOutputToken, interChunk: NO_CHUNKS, longestStall: NO_CHUNKS };
  const { offsetsMs, evidence } = timed;
  let longestMs = 0;
  for (let at = first + 1; at < offsetsMs.length; at++)
    longestMs = Math.max(longestMs, offsetsMs[at]! - offsetsMs[at - 1]!);
  return {
    timePerOutputToken,
    interChunk: derived((lengthOfSeries(timed) - offsetsMs[first]!) / gapCount, evidence),
    longestStall: timed.isPartial ? bounded(longestMs, null, evidence) : measured(longestMs, evidence),
  };
}
