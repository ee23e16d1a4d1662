/** Langfuse's SDKs, and its exports, which are read under the same names. */
import { safeName } from '../../privacy';
import type { Step } from '../../model/request';
import type { Digest, Span } from '../../store/types';
import { classify, classifyByModel } from '../conventions/gen-ai';
import { addSignal } from '../facts';
import { digestOutput, readOutput } from '../outputs';
import type { Producer } from '../producer';
import { digestParameters, digestRunMetadata, digestUsage, readDigestedUsage, usageIn, type Usage } from '../usage';
import { isoToEpochMs } from '../../formats/time';
import { amountIn, dig, parseJson } from '../../formats/json/values';
import { amountAt, defined, flagAt, plus, textAt } from '../values';

const COMPLETION_START = 'langfuse.observation.completion_start_time';
const TYPES = new Map<string, Step>([
  ['embedding', 'embedding'],
  ['retriever', 'retrieval'],
  ['tool', 'tool'],
  ['guardrail', 'guardrail'],
]);

/** Langfuse's own keys are buckets that do not overlap: cached and reasoning tokens are outside `input` and `output`. */
function langfuseUsageIn(usage: unknown): Usage {
  const cachedInputTokens =
    amountIn(usage, 'input_cached_tokens') ??
    amountIn(usage, 'input_cache_read') ??
    amountIn(usage, 'cache_read_input_tokens');
  const writtenTokens = amountIn(usage, 'input_cache_creation') ?? amountIn(usage, 'cache_creation_input_tokens');
  const reasoningTokens = amountIn(usage, 'output_reasoning_tokens') ?? amountIn(usage, 'output_reasoning');
  const [input, output, total] = ['input', 'output', 'total'].map((key) => amountIn(usage, key));
  const areTotals = total !== undefined && total === plus(input, output);
  const inputTokens = areTotals ? input : plus(input, cachedInputTokens, writtenTokens);
  const outputTokens = areTotals ? output : plus(output, reasoningTokens);
  return { ...usageIn(usage), ...defined({ inputTokens, outputTokens, cachedInputTokens, reasoningTokens }) };
}

/** LangChain says `stream: false` even while it streams, and a first chunk's time outranks any no. */
function isStreamed(span: Span): boolean | undefined {
  const stream = flagAt(span, 'digest.request.stream', 'digest.input.stream');
  const isDoubtful = span.shape.has(
    COMPLETION_START,
    'digest.run.langchain',
    'langfuse.observation.metadata.ls_provider',
  );
  return stream || (isDoubtful ? undefined : stream);
}

/** Some frameworks record the whole request as the input. */
const digestInput: Digest = (text) => {
  const stream = text.includes('"stream":') ? dig(parseJson(text), 'stream') : undefined;
  return typeof stream === 'boolean' ? { 'digest.input.stream': stream } : undefined;
};

function scoreOf(span: Span): number | undefined {
  if (span.parentId !== null) return undefined;
  for (const [key] of span.entries()) if (key.startsWith('langfuse.score.')) return amountAt(span, key);
  return undefined;
}

export const langfuse: Producer = {
  id: 'langfuse',
  title: 'Langfuse',
  digests: {
    'langfuse.observation.output': digestOutput,
    'langfuse.observation.input': digestInput,
    'langfuse.trace.output': digestOutput,
    'langfuse.observation.usage_details': digestUsage(langfuseUsageIn),
    'langfuse.observation.model.parameters': digestParameters,
    'langfuse.observation.metadata': digestRunMetadata,
  },
  recognises: (shape) => shape.has('langfuse.observation.type', COMPLETION_START),
  read(span, facts, { originEpochMs }) {
    facts.model ??= textAt(span, 'langfuse.observation.model.name');
    const type = textAt(span, 'langfuse.observation.type')?.toLowerCase() ?? 'generation';
    // Embeddings and wrappers are typed as generations too.
    if (type === 'generation' && facts.step !== 'embedding') classifyByModel(span, facts);
    else if (TYPES.has(type)) classify(facts, TYPES.get(type));
    facts.promptVersion ??= textAt(span, 'langfuse.observation.prompt.version');
    facts.graphNode ??= textAt(span, 'langfuse.observation.metadata.langgraph_node', 'digest.run.node');
    facts.maxOutputTokens ??= amountAt(span, 'digest.request.maxTokens');
    facts.streamed ??= isStreamed(span);
    facts.sharesTurn = true;
    if (span.parentId === null) facts.traceName = safeName(textAt(span, 'langfuse.trace.name') ?? '') || undefined;
    facts.qualityScore = scoreOf(span);
    readDigestedUsage(span, facts);
    readOutput(span, facts);

    const firstChunkEpochMs = isoToEpochMs(textAt(span, COMPLETION_START));
    const startEpochMs = (originEpochMs ?? NaN) + span.startMs;
    if (firstChunkEpochMs !== undefined) addSignal(facts, 'chunk', firstChunkEpochMs - startEpochMs, COMPLETION_START);
  },
};
