/** LangSmith's OpenTelemetry export. It calls retrievers `embeddings` and prompt templates `chat`, so only its kind counts. */
import type { Step } from '../../model/request';
import { classify } from '../conventions/gen-ai';
import { digestOutput, readOutput } from '../outputs';
import type { Producer } from '../producer';
import { textAt } from '../values';

const KINDS = new Map<string, Step | 'model-call'>([
  ['llm', 'model-call'],
  ['retriever', 'retrieval'],
  ['embedding', 'embedding'],
  ['prompt', 'context'],
  ['tool', 'tool'],
]);

export const langSmith: Producer = {
  id: 'langsmith',
  title: 'LangSmith',
  digests: { 'gen_ai.completion': digestOutput },
  recognises: (shape) => shape.has('langsmith.span.kind'),
  read(span, facts) {
    classify(facts, KINDS.get(textAt(span, 'langsmith.span.kind')?.toLowerCase() ?? ''));
    facts.graphNode = textAt(span, 'langsmith.metadata.langgraph_node');
    readOutput(span, facts);
  },
};
