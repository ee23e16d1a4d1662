/**
 * LangSmith's OpenTelemetry export, and its runs, which are read under the same names. The export calls retrievers
 * `embeddings` and prompt templates `chat`, so only its kind counts.
 */
import type { Step } from '../../model/request';
import type { Digest, Span, SpanEvent } from '../../store/types';
import { classify } from '../conventions/gen-ai';
import { readChunkEvents } from '../events';
import type { SpanFacts } from '../facts';
import { digestOutput, readOutput } from '../outputs';
import type { Producer } from '../producer';
import { classifyEvent } from '../streams';
import { flagAt, textAt } from '../values';

const KINDS = new Map<string, Step | 'model-call'>([
  ['llm', 'model-call'],
  ['retriever', 'retrieval'],
  ['embedding', 'embedding'],
  ['prompt', 'context'],
  ['tool', 'tool'],
]);

const HOLDS_TEXT = 'digest.token.text';

/** LangChain records a token's text, and the SDK's wrappers the provider's whole chunk. */
const digestToken: Digest = (token) => ({
  [HOLDS_TEXT]: token.startsWith('{"') ? classifyEvent('', token).class === 'text' : token.trim() !== '',
});

function readTokens(span: Span, facts: SpanFacts): void {
  const tokens = span.events().filter(({ name }) => name === 'new_token');
  const holdsText = (event: SpanEvent) => event.get(HOLDS_TEXT) === true;
  if (tokens.length === 0) return;
  readChunkEvents(span, facts, tokens, {
    evidence: 'new_token',
    hasContent: tokens.some(holdsText) ? holdsText : undefined,
  });
  facts.streamed = true;
}

/** The export writes a count's details as Python prints them: `{'reasoning': 30}`. */
function detailOf(span: Span, key: string, name: string): number | undefined {
  const count = new RegExp(`['"]${name}['"]: ?(\\d+)`).exec(textAt(span, key) ?? '')?.[1];
  return count === undefined ? undefined : Number(count);
}

export const langSmith: Producer = {
  id: 'langsmith',
  title: 'LangSmith',
  digests: { 'gen_ai.completion': digestOutput, 'langsmith.token': digestToken },
  recognises: (shape) => shape.has('langsmith.span.kind'),
  read(span, facts) {
    classify(facts, KINDS.get(textAt(span, 'langsmith.span.kind')?.toLowerCase() ?? ''));
    facts.graphNode = textAt(span, 'langsmith.metadata.langgraph_node');
    facts.streamed ??= flagAt(span, 'langsmith.request.streaming');
    facts.cachedInputTokens ??= detailOf(span, 'gen_ai.usage.input_token_details', 'cache_read');
    facts.reasoningTokens ??= detailOf(span, 'gen_ai.usage.output_token_details', 'reasoning');
    readOutput(span, facts);
    if (facts.role === 'model-call') readTokens(span, facts);
  },
};
