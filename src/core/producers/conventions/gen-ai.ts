/** The OpenTelemetry GenAI conventions, which Spring AI and Microsoft.Extensions.AI also follow as they stand. */
import { memoized } from '../../text/memoized';
import type { Step } from '../../model/request';
import { perShape } from '../../store/per-shape';
import type { Span } from '../../store/types';
import { addSignal, type SpanFacts } from '../facts';
import { digestOutput, readFinishReason, readOutput } from '../outputs';
import type { Producer } from '../producer';
import { amountAt, firstAmount, firstFlag, firstText, plus, presentKeys, secondsToMs } from '../values';

const GENERATING =
  /^(chat|chat[._]completions?|text_completion|a?completion|generate_content|llm([._](request|call))?|call_llm|a?responses|converse)$/;
const STEPS: readonly [RegExp, Step][] = [
  [/embed/, 'embedding'],
  [/retriev|search_memory/, 'retrieval'],
  [/rerank/, 'rerank'],
  [/execute_tool/, 'tool'],
  [/^stt$|transcri|speech.to.text/, 'transcription'],
  [/^tts$|speech/, 'synthesis'],
];

/** Only text generation is a model call. These words, in a span's name or its model's, give the other kinds away. */
const MODEL_KINDS: readonly [RegExp, Step][] = [
  [/embed/i, 'embedding'],
  [/rerank/i, 'rerank'],
  [/whisper|transcri|\bstt\b|speech.?to.?text/i, 'transcription'],
  [/\btts\b|text.?to.?speech|audio.speech/i, 'synthesis'],
];

const kindOfModel = memoized((names) => MODEL_KINDS.find(([pattern]) => pattern.test(names.replaceAll('_', ' ')))?.[1]);

/** For a span that calls some model and does not say what for. */
export function classifyByModel(span: Span, facts: SpanFacts, otherwise: Step | 'model-call' = 'model-call'): void {
  classify(facts, kindOfModel(span.name) ?? kindOfModel(facts.model ?? '') ?? otherwise);
}

/** Says what a span is, whatever an earlier producer took it for. */
export function classify(facts: SpanFacts, meaning: Step | 'model-call' | undefined): void {
  if (meaning === 'model-call') facts.role = meaning;
  else if (facts.role === 'model-call') facts.role = undefined;
  facts.step = meaning === 'model-call' ? undefined : meaning;
}

const keysIn = perShape((shape) =>
  presentKeys(shape, {
    operation: ['gen_ai.operation.name'],
    model: ['gen_ai.response.model', 'gen_ai.request.model'],
    provider: ['gen_ai.provider.name', 'gen_ai.system'],
    responseId: ['gen_ai.response.id', 'gen_ai.request.id'],
    maxOutput: ['gen_ai.request.max_tokens'],
    streamed: ['gen_ai.request.stream', 'spring.ai.chat.client.stream'],
    promptVersion: ['gen_ai.prompt.version'],
    input: ['gen_ai.usage.input_tokens', 'gen_ai.usage.prompt_tokens'],
    output: ['gen_ai.usage.output_tokens', 'gen_ai.usage.completion_tokens', 'output_tokens'],
    cached: [
      'gen_ai.usage.cache_read.input_tokens',
      'gen_ai.usage.cache_read_input_tokens',
      'gen_ai.usage.cached_tokens',
      'gen_ai.usage.prompt_tokens_details.cached_tokens',
      'cache_read_tokens',
    ],
    reasoning: [
      'gen_ai.usage.reasoning.output_tokens',
      'gen_ai.usage.reasoning_tokens',
      'gen_ai.usage.details.reasoning_tokens',
      'gen_ai.usage.details.thoughts_tokens',
      'gen_ai.usage.completion_tokens_details.reasoning_tokens',
    ],
    chunkSeconds: ['gen_ai.response.time_to_first_chunk', 'gen_ai.client.operation.time_to_first_chunk'],
  }),
);

function readUsage(span: Span, facts: SpanFacts): void {
  const keys = keysIn(span.shape);
  facts.inputTokens = firstAmount(span, keys.input) ?? facts.inputTokens;
  facts.outputTokens = firstAmount(span, keys.output) ?? facts.outputTokens;
  facts.cachedInputTokens = firstAmount(span, keys.cached);
  facts.reasoningTokens = firstAmount(span, keys.reasoning);
  // Bare names follow Anthropic's API, whose input count leaves the cache out.
  facts.inputTokens ??= plus(
    amountAt(span, 'input_tokens'),
    amountAt(span, 'cache_read_tokens'),
    amountAt(span, 'cache_creation_tokens'),
  );
}

export const genAi: Producer = {
  id: 'otel-genai',
  title: 'OpenTelemetry GenAI',
  digests: { 'gen_ai.output.messages': digestOutput },
  recognises: (shape) =>
    shape.has(
      'gen_ai.operation.name',
      'gen_ai.request.model',
      'gen_ai.response.model',
      'gen_ai.usage.input_tokens',
      'gen_ai.usage.prompt_tokens',
      'gen_ai.response.time_to_first_chunk',
    ),
  read(span, facts) {
    const keys = keysIn(span.shape);
    facts.model = firstText(span, keys.model) ?? facts.model;
    facts.provider = firstText(span, keys.provider);
    facts.responseIdKeys = keys.responseId;
    facts.maxOutputTokens = firstAmount(span, keys.maxOutput);
    facts.streamed = firstFlag(span, keys.streamed);
    facts.promptVersion = firstText(span, keys.promptVersion);
    readUsage(span, facts);
    readFinishReason(span, facts, 'gen_ai.response.finish_reasons');
    readOutput(span, facts);

    const operation = firstText(span, keys.operation);
    // A step may name the model that it uses, such as a retriever's encoder.
    if (operation === undefined) classifyByModel(span, facts, facts.step);
    else if (GENERATING.test(operation)) classify(facts, 'model-call');
    else classify(facts, STEPS.find(([pattern]) => pattern.test(operation))?.[1]);
    if (facts.step === 'retrieval')
      facts.documentCount ??= amountAt(span, 'gen_ai.retrieval.top_k', 'gen_ai.request.top_k');

    for (const key of keys.chunkSeconds) addSignal(facts, 'chunk', secondsToMs(amountAt(span, key)), key);
    // Several unrelated programs write this key, and none says which chunk stops the clock.
    addSignal(facts, 'chunk', amountAt(span, 'ttft_ms'), 'ttft_ms');
  },
};
