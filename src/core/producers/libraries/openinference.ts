/** OpenInference, which is also what Phoenix exports. */
import type { Step } from '../../model/request';
import type { Span } from '../../store/types';
import { classify } from '../conventions/gen-ai';
import { addSignal } from '../facts';
import { digestOutput, readFinishReason, readOutput } from '../outputs';
import type { Producer } from '../producer';
import { readSplitOutput } from '../spoken-text';
import { digestParameters, digestRunMetadata } from '../usage';
import { amountAt, flagAt, textAt } from '../values';

export const FIRST_TOKEN_EVENT = 'First Token Stream Event';

const REPLY = 'llm.output_messages.0.message';
const REPLY_TEXT_KEYS = [`${REPLY}.content`, `${REPLY}.contents.0.message_content.text`];

const KINDS = new Map<string, Step | 'model-call'>([
  ['LLM', 'model-call'],
  ['EMBEDDING', 'embedding'],
  ['RETRIEVER', 'retrieval'],
  ['RERANKER', 'rerank'],
  ['TOOL', 'tool'],
  ['GUARDRAIL', 'guardrail'],
  ['PROMPT', 'context'],
]);

function countDocuments(span: Span): number | undefined {
  const has = (index: number, field: string) =>
    span.get(`retrieval.documents.${index}.document.${field}`) !== undefined;
  let count = 0;
  while (has(count, 'content') || has(count, 'id')) count++;
  return count || undefined;
}

/** The OpenAI packages record the request as it was sent. LangChain says `stream: false` even while it streams. */
function isStreamed(span: Span): boolean | undefined {
  const stream = flagAt(span, 'digest.request.stream');
  if (stream) return true;
  const recordsRequest =
    /[.-]openai$/.test(span.scope.name) || /^(ChatCompletion|OpenAI Chat Completions)$/.test(span.name);
  return recordsRequest && span.get('digest.request.recorded') ? false : undefined;
}

export const openInference: Producer = {
  id: 'openinference',
  title: 'OpenInference',
  digests: {
    'output.value': digestOutput,
    'llm.invocation_parameters': digestParameters,
    metadata: digestRunMetadata,
  },
  recognises: (shape) => shape.has('openinference.span.kind'),
  read(span, facts) {
    classify(facts, KINDS.get(textAt(span, 'openinference.span.kind')?.toUpperCase() ?? ''));
    facts.model ??= textAt(span, 'llm.response.model_name', 'llm.model_name', 'llm.request.model_name');
    facts.provider ??= textAt(span, 'llm.provider', 'llm.system');
    facts.inputTokens ??= amountAt(span, 'llm.token_count.prompt');
    facts.outputTokens ??= amountAt(span, 'llm.token_count.completion');
    facts.cachedInputTokens ??= amountAt(span, 'llm.token_count.prompt_details.cache_read');
    facts.reasoningTokens ??= amountAt(span, 'llm.token_count.completion_details.reasoning');
    facts.maxOutputTokens ??= amountAt(span, 'digest.request.maxTokens');
    facts.promptVersion ??= textAt(span, 'llm.prompt_template.version');
    facts.graphNode ??= textAt(span, 'digest.run.node');
    facts.streamed ??= isStreamed(span);
    if (facts.step === 'retrieval') facts.documentCount ??= countDocuments(span);
    readFinishReason(span, facts, 'llm.finish_reason');
    readOutput(span, facts);
    readSplitOutput(span, facts, REPLY_TEXT_KEYS, `${REPLY}.tool_calls.0.tool_call.function.name`);
    const firstChunkMs = span.eventMs(FIRST_TOKEN_EVENT);
    addSignal(facts, 'chunk', firstChunkMs, FIRST_TOKEN_EVENT);
    if (firstChunkMs !== undefined) facts.streamed = true;
  },
};
