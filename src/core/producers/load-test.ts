/** A request that a load generator sent and timed. Its first token is the tool's, unless that is known to be reasoning. */
import type { FailureKind, LoadRequest, LoadTool } from '../model/load-run';
import { LOAD_KEYS } from '../store/load-runs';
import type { Span } from '../store/types';
import { addSignal, type SpanFacts } from './facts';
import type { Producer } from './producer';
import { amountAt, flagAt, numbersAt, textAt } from './values';

/** The fields that each tool's figures come from. */
const EVIDENCE: Record<LoadTool, { token: string; text?: string; stream: string }> = {
  'vllm-bench': { token: 'ttfts', stream: 'itls' },
  'sglang-bench': { token: 'ttfts', stream: 'itls' },
  aiperf: { token: 'time_to_first_token', text: 'time_to_first_output_token', stream: 'inter_chunk_latency' },
  guidellm: { token: 'time_to_first_token_ms', text: 'first_output_token_iteration', stream: 'inter_token_latency_ms' },
  llmperf: { token: 'ttft_s', stream: 'end_to_end_latency_s' },
};

/** Sums of gaps differ from the times that the tool wrote by rounding alone. */
const ROUNDING_MS = 0.01;

function readStream(span: Span, facts: SpanFacts, tokenMs: number): void {
  const { token, text = token, stream } = EVIDENCE[span.scope.name as LoadTool];
  if (flagAt(span, LOAD_KEYS.isOnlyReasoning)) return addSignal(facts, 'output', tokenMs, token);
  const textMs = amountAt(span, LOAD_KEYS.firstText) ?? tokenMs;
  const reasons = textMs > tokenMs + ROUNDING_MS;
  if (reasons) addSignal(facts, 'output', tokenMs, token);
  addSignal(facts, 'content', textMs, reasons ? text : token);
  facts.streamed = true;

  const lastMs = amountAt(span, LOAD_KEYS.lastToken);
  if (lastMs !== undefined && lastMs > textMs) facts.decoding = { ms: lastMs - textMs, evidence: stream };
  const offsetsMs = [tokenMs];
  for (const gapMs of numbersAt(span, LOAD_KEYS.chunkGaps) ?? []) offsetsMs.push(offsetsMs.at(-1)! + gapMs);
  const ofText = reasons ? offsetsMs.filter((ms) => ms > textMs - ROUNDING_MS) : offsetsMs;
  if (ofText.length > 1) facts.chunks = { offsetsMs: ofText, contentOnly: true, evidence: stream };
}

function readConnection(span: Span, facts: SpanFacts, waitMs: number): void {
  const connectMs = amountAt(span, LOAD_KEYS.connect);
  if (connectMs === undefined || connectMs > waitMs) return;
  const dnsEndMs = Math.min(connectMs, amountAt(span, LOAD_KEYS.dns) ?? 0);
  const evidence = 'http_req_connecting';
  facts.network = { dnsStartMs: 0, dnsEndMs, connectEndMs: connectMs, tlsMs: null, sentMs: connectMs, evidence };
}

function whatItLacks(span: Span, isEmpty: boolean): LoadRequest['lacks'] {
  if (span.failed) return null;
  if (isEmpty) return 'output';
  return flagAt(span, LOAD_KEYS.isOnlyReasoning) ? 'text' : null;
}

export const loadTest: Producer = {
  id: 'load-test',
  title: 'Load generator',
  recognises: (shape) => shape.type === 'load-test',
  read(span, facts) {
    const tokenMs = amountAt(span, LOAD_KEYS.firstToken);
    const isWhole = flagAt(span, LOAD_KEYS.isWhole) === true;
    const failure = textAt(span, LOAD_KEYS.failure);
    facts.isTurn = true;
    facts.inputTokens = amountAt(span, LOAD_KEYS.inputTokens);
    facts.cachedInputTokens = amountAt(span, LOAD_KEYS.cachedTokens);
    facts.outputTokens = amountAt(span, LOAD_KEYS.outputTokens);
    facts.reasoningTokens = amountAt(span, LOAD_KEYS.reasoningTokens);
    const isEmpty = facts.outputTokens === 0 || (tokenMs === undefined && !isWhole);
    facts.loadTest = {
      run: amountAt(span, LOAD_KEYS.run)!,
      firstTokenMs: tokenMs ?? null,
      lacks: whatItLacks(span, isEmpty),
      failure: failure === undefined || failure === 'cancelled' ? null : (failure as FailureKind),
      sentLateMs: amountAt(span, LOAD_KEYS.sentLate) ?? null,
    };
    // The tools leave out the first token of a request that went on to fail. Counting it would make failing look fast.
    if (span.failed) return;
    if (isWhole) facts.streamed = false;
    if (tokenMs !== undefined) readStream(span, facts, tokenMs);
    readConnection(span, facts, tokenMs ?? span.endMs - span.startMs);
  },
};
