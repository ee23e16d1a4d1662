/** The OpenTelemetry GenAI conventions, which Spring AI and Microsoft.Extensions.AI also follow as they stand. */
import type { Step } from '../../model/request';
import type { Span } from '../../store/types';
import { addSignal, type SpanFacts } from '../facts';
import { digestOutput, readFinishReason, readOutput } from '../outputs';
import type { Producer } from '../producer';
import { amountAt, flagAt, plus, secondsToMs, textAt } from '../values';

const GENERATING =
  /^(chat|chat[._]completions?|text_completion|a?completion|generate_content|llm_request|a?responses)$/;
const STEPS: readonly [RegExp, Step][] = [
  [/embed/, 'embedding'],
  [/retriev|search_memory/, 'retrieval'],
  [/rerank/, 'rerank'],
  [/execute_tool/, 'tool'],
];

/** For a span that calls some model and does not say what for. */
export function classifyByModel(span: Span, facts: SpanFacts, otherwise: Step | 'model-call' = 'model-call'): void {
  const names = `${span.name} ${facts.model ?? ''}`;
  const step = /embed/i.test(names) ? 'embedding' : /rerank/i.test(names) ? 'rerank' : undefined;
  classify(facts, step ?? otherwise);
}

/** Says what a span is, whatever an earlier producer took it for. */
export function classify(facts: SpanFacts, meaning: Step | 'model-call' | undefined): void {
  facts.role = meaning === 'model-call' ? meaning : facts.role === 'model-call' ? undefined : facts.role;
  facts.step = meaning === 'model-call' ? undefined : meaning;
}

function readUsage(span: Span, facts: SpanFacts): void {
  facts.inputTokens = amountAt(span, 'gen_ai.usage.input_tokens', 'gen_ai.usage.prompt_tokens') ?? facts.inputTokens;
  facts.outputTokens =
    amountAt(span, 'gen_ai.usage.output_tokens', 'gen_ai.usage.completion_tokens', 'output_tokens') ??
    facts.outputTokens;
  facts.cachedInputTokens = amountAt(
    span,
    'gen_ai.usage.cache_read.input_tokens',
    'gen_ai.usage.cache_read_input_tokens',
    'gen_ai.usage.cached_tokens',
    'gen_ai.usage.prompt_tokens_details.cached_tokens',
    'cache_read_tokens',
  );
  facts.reasoningTokens = amountAt(
    span,
    'gen_ai.usage.reasoning.output_tokens',
    'gen_ai.usage.reasoning_tokens',
    'gen_ai.usage.completion_tokens_details.reasoning_tokens',
  );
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
    facts.model = textAt(span, 'gen_ai.response.model', 'gen_ai.request.model') ?? facts.model;
    facts.provider = textAt(span, 'gen_ai.provider.name', 'gen_ai.system');
    facts.responseId = textAt(span, 'gen_ai.response.id', 'gen_ai.request.id');
    facts.maxOutputTokens = amountAt(span, 'gen_ai.request.max_tokens');
    facts.streamed = flagAt(span, 'gen_ai.request.stream', 'spring.ai.chat.client.stream');
    facts.promptVersion = textAt(span, 'gen_ai.prompt.version');
    readUsage(span, facts);
    readFinishReason(span, facts, 'gen_ai.response.finish_reasons');
    readOutput(span, facts);

    const operation = textAt(span, 'gen_ai.operation.name');
    // A step may name the model that it uses, such as a retriever's encoder.
    if (operation === undefined) classifyByModel(span, facts, facts.step);
    else if (GENERATING.test(operation)) classify(facts, 'model-call');
    else classify(facts, STEPS.find(([pattern]) => pattern.test(operation))?.[1]);
    if (facts.step === 'retrieval')
      facts.documentCount ??= amountAt(span, 'gen_ai.retrieval.top_k', 'gen_ai.request.top_k');

    for (const key of ['gen_ai.response.time_to_first_chunk', 'gen_ai.client.operation.time_to_first_chunk']) {
      addSignal(facts, 'chunk', secondsToMs(amountAt(span, key)), key);
    }
    // Several unrelated programs write this key, and none says which chunk stops the clock.
    addSignal(facts, 'chunk', amountAt(span, 'ttft_ms'), 'ttft_ms');
  },
};
