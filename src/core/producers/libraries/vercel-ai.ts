/** The Vercel AI SDK, versions 4 to 7. */
import type { Step } from '../../model/request';
import type { Span } from '../../store/types';
import { classify } from '../conventions/gen-ai';
import { addSignal, type SpanFacts } from '../facts';
import { digestOutput, readFinishReason, readOutput } from '../outputs';
import type { Producer } from '../producer';
import { readSplitOutput } from '../spoken-text';
import { amountAt, textAt } from '../values';

const MEANINGS: readonly [RegExp, Step | 'model-call'][] = [
  [/\.do(Stream|Generate)$/, 'model-call'],
  [/^ai\.embed/, 'embedding'],
  [/^ai\.rerank/, 'rerank'],
  [/^ai\.toolCall/, 'tool'],
];

const userAgentOf = (span: Span) => (span.kind === 'client' ? textAt(span, 'user_agent.original') : undefined);

/** From 3.0.82 the OpenAI provider holds the stream back until the first output. The SDK itself does so from 7. */
function withholdsEmptyChunks(userAgent: string): boolean {
  const [major = 0, minor = 0, patch = 0] = /ai-sdk[/-]openai\/(\d+)\.(\d+)\.(\d+)/.exec(userAgent)?.slice(1) ?? [];
  const providerDoes = Number(major) > 3 || (Number(major) === 3 && (Number(minor) > 0 || Number(patch) >= 82));
  return providerDoes || Number(/\bai\/(\d+)\./.exec(userAgent)?.[1]) >= 7;
}

/** Before version 7 the attribute and the event are written together, so only a pause of the process parts them. */
const SAME_MOMENT_MS = 100;

function readFirstChunk(span: Span, facts: SpanFacts): void {
  for (const key of ['ai.response.msToFirstChunk', 'ai.stream.msToFirstChunk']) {
    const event = span.events().find(({ name }) => name === 'ai.stream.firstChunk');
    const atMs = amountAt(span, key) ?? (event && amountAt(event, key));
    if (atMs === undefined) continue;
    // Version 7 stops this clock at the first output, and gives itself away by adding the event at the step's end.
    const isVersion7 = (span.eventMs('ai.stream.firstChunk') ?? 0) - atMs > SAME_MOMENT_MS;
    return addSignal(facts, isVersion7 ? 'any-output' : 'chunk', atMs, key);
  }
}

function readOwnNames(span: Span, facts: SpanFacts): void {
  const operation = textAt(span, 'ai.operationId') ?? span.name;
  classify(facts, MEANINGS.find(([pattern]) => pattern.test(operation))?.[1]);
  if (facts.step === 'tool') facts.label = `${operation} ${textAt(span, 'ai.toolCall.name') ?? ''}`.trim();
  if (facts.role === 'model-call') facts.streamed = operation.endsWith('doStream');
  facts.model = textAt(span, 'ai.response.model', 'ai.model.id') ?? facts.model;
  facts.provider ??= textAt(span, 'ai.model.provider');
  facts.responseIdKeys = [...(facts.responseIdKeys ?? []), 'ai.response.id'];
  facts.inputTokens ??= amountAt(span, 'ai.usage.inputTokens', 'ai.usage.promptTokens');
  facts.outputTokens ??= amountAt(span, 'ai.usage.outputTokens', 'ai.usage.completionTokens');
  facts.cachedInputTokens ??= amountAt(
    span,
    'ai.usage.inputTokenDetails.cacheReadTokens',
    'ai.usage.cachedInputTokens',
  );
  facts.reasoningTokens ??= amountAt(span, 'ai.usage.outputTokenDetails.reasoningTokens', 'ai.usage.reasoningTokens');
  facts.maxOutputTokens ??= amountAt(span, 'ai.settings.maxOutputTokens', 'ai.settings.maxTokens');
  readFinishReason(span, facts, 'ai.response.finishReason');
  readOutput(span, facts);
  if (span.shape.has('ai.response.toolCalls'))
    readSplitOutput(span, facts, ['ai.response.text'], 'ai.response.toolCalls');
  if (span.get('ai.response.reasoning')) facts.reasons = true;
  readFirstChunk(span, facts);
}

export const vercelAi: Producer = {
  id: 'vercel-ai',
  title: 'Vercel AI SDK',
  digests: { 'ai.response.text': digestOutput },
  recognises: (shape) =>
    shape.scope.name === 'gen_ai' ||
    shape.has('ai.operationId') ||
    /^ai\.(stream|generate|embed|toolCall|rerank)/.test(shape.name) ||
    (shape.kind === 'client' && shape.has('user_agent.original')),
  confirms: (span) => userAgentOf(span)?.includes('ai-sdk') !== false,
  read(span, facts) {
    const userAgent = userAgentOf(span);
    if (userAgent !== undefined) facts.withholdsEmptyChunks = withholdsEmptyChunks(userAgent);
    else if (span.scope.name !== 'gen_ai') readOwnNames(span, facts);
    else {
      // Version 7's GenAI spans use a standard name for a clock that stops at the first output.
      facts.signals = facts.signals?.map((signal) => ({ ...signal, kind: 'any-output' }));
    }
  },
};
