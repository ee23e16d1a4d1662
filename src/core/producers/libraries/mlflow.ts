/** MLflow Tracing. Every attribute value is JSON, and its chunk events hold the chunk, so content can be told. */
import type { Step } from '../../model/request';
import type { Span, SpanEvent } from '../../store/types';
import { classify } from '../conventions/gen-ai';
import { readChunkEvents } from '../events';
import { addSignal, type SpanFacts } from '../facts';
import { digestOutput, readOutput } from '../outputs';
import type { Producer } from '../producer';
import { classifyEvent } from '../streams';
import { digestRunMetadata, digestUsage, readDigestedUsage } from '../usage';
import { textAt } from '../values';

const CHUNK_ITEM = 'mlflow.chunk.item.';
const CHUNK_CLASS = 'digest.chunk.class';

const TYPES = new Map<string, Step | 'model-call'>([
  ['CHAT_MODEL', 'model-call'],
  ['LLM', 'model-call'],
  ['EMBEDDING', 'embedding'],
  ['RETRIEVER', 'retrieval'],
  ['RERANKER', 'rerank'],
  ['TOOL', 'tool'],
  ['GUARDRAIL', 'guardrail'],
]);

const hasToken = (event: SpanEvent) => !['', '""', undefined].includes(event.get('token') as string | undefined);

function readChunks(span: Span, facts: SpanFacts): void {
  const tokens = span.events().filter((event) => event.name === 'new_token');
  if (tokens.length > 0) return readChunkEvents(span, facts, tokens, { evidence: 'new_token', hasContent: hasToken });

  const items = span.events().filter((event) => event.name.startsWith(CHUNK_ITEM));
  if (!items[0]) return;
  const evidence = `${CHUNK_ITEM}*`;
  const lost = Number(items[0].name.slice(CHUNK_ITEM.length)) || 0;
  const isText = (event: SpanEvent) => event.get(CHUNK_CLASS) === 'text';
  readChunkEvents(span, facts, items, { evidence, lost, hasContent: items.some(isText) ? isText : undefined });
  const reasoning = items.find((event) => event.get(CHUNK_CLASS) === 'reasoning');
  if (reasoning && lost === 0) addSignal(facts, 'output', reasoning.timeMs - span.startMs, evidence);
}

export const mlflow: Producer = {
  id: 'mlflow',
  title: 'MLflow',
  digests: {
    'mlflow.spanOutputs': digestOutput,
    'mlflow.chat.tokenUsage': digestUsage(),
    'mlflow.chunk.value': (text) => ({ [CHUNK_CLASS]: classifyEvent('', text).class }),
    metadata: digestRunMetadata,
  },
  recognises: (shape) => shape.has('mlflow.spanType'),
  read(span, facts) {
    classify(facts, TYPES.get(textAt(span, 'mlflow.spanType') ?? ''));
    facts.model ??= textAt(span, 'mlflow.llm.model');
    facts.provider ??= textAt(span, 'mlflow.llm.provider');
    facts.graphNode = textAt(span, 'digest.run.node');
    readDigestedUsage(span, facts);
    readOutput(span, facts);
    readChunks(span, facts);
  },
};
