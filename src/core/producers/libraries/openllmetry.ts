/** OpenLLMetry (Traceloop). Its Python OpenAI and Cohere packages write an event for each chunk; the rest write none. */
import { classify, classifyByModel } from '../conventions/gen-ai';
import { readChunkEvents } from '../events';
import { digestOutput, readFinishReason, readOutput } from '../outputs';
import type { Producer } from '../producer';
import { readSplitOutput } from '../spoken-text';
import { amountAt, flagAt, textAt } from '../values';

const CHUNK_EVENTS = ['gen_ai.content.completion.chunk', 'llm.content.completion.chunk'];
const MODEL_SPANS = /^(openai|anthropic|cohere)\.(chat|completion|response|embeddings)$/;
const VECTOR_SPANS = /^(pinecone|chroma|milvus|qdrant|weaviate)\.(\w+\.)?(query|search)/;

export const openLlmetry: Producer = {
  id: 'openllmetry',
  title: 'OpenLLMetry',
  digests: { 'traceloop.entity.output': digestOutput, 'gen_ai.completion.0.content': digestOutput },
  recognises: (shape) =>
    shape.scope.name.includes('traceloop') ||
    shape.has('traceloop.span.kind', 'traceloop.workflow.name', 'gen_ai.is_streaming') ||
    MODEL_SPANS.test(shape.name) ||
    VECTOR_SPANS.test(shape.name) ||
    shape.eventNames.some((name) => CHUNK_EVENTS.includes(name)),
  read(span, facts) {
    if (MODEL_SPANS.test(span.name)) classifyByModel(span, facts);
    else if (VECTOR_SPANS.test(span.name)) classify(facts, 'retrieval');
    else if (textAt(span, 'traceloop.span.kind') === 'tool') classify(facts, 'tool');
    facts.streamed ??= flagAt(span, 'gen_ai.is_streaming', 'llm.is_streaming');
    facts.reasoningTokens ??= amountAt(span, 'llm.usage.reasoning_tokens');
    facts.promptVersion ??= textAt(span, 'traceloop.prompt.version');
    facts.graphNode = textAt(span, 'traceloop.association.properties.langgraph_node');
    readFinishReason(span, facts, 'gen_ai.completion.0.finish_reason');
    readOutput(span, facts);
    readSplitOutput(span, facts, ['gen_ai.completion.0.content'], 'gen_ai.completion.0.tool_calls.0.name');
    const chunks = span.events().filter((event) => CHUNK_EVENTS.includes(event.name));
    if (chunks[0]) readChunkEvents(span, facts, chunks, { evidence: chunks[0].name });
  },
};
