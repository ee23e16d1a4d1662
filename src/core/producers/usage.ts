/** Token counts from a usage object, under any provider's names, brought to one meaning. */
import type { Attributes, Digest, Scalar } from '../store/types';
import type { SpanFacts } from './facts';
import { amountIn, dig, parseJson, textIn } from '../formats/json/values';
import { amountAt, defined, plus } from './values';

export type Usage = Pick<SpanFacts, 'inputTokens' | 'outputTokens' | 'cachedInputTokens' | 'reasoningTokens'>;
const USAGE_KEYS = ['inputTokens', 'outputTokens', 'cachedInputTokens', 'reasoningTokens'] as const;

/** OpenAI's two APIs, and everything that copies them. Cached and reasoning tokens are parts of the two totals. */
export function usageIn(usage: unknown): Usage {
  const first = (...paths: string[][]) => paths.map((path) => amountIn(usage, ...path)).find((n) => n !== undefined);
  return defined({
    inputTokens: first(['prompt_tokens'], ['input_tokens'], ['promptTokens'], ['inputTokens']),
    outputTokens: first(['completion_tokens'], ['output_tokens'], ['completionTokens'], ['outputTokens']),
    cachedInputTokens: first(
      ['prompt_tokens_details', 'cached_tokens'],
      ['input_tokens_details', 'cached_tokens'],
      ['prompt_cache_hit_tokens'],
      ['cache_read_input_tokens'],
    ),
    reasoningTokens: first(
      ['completion_tokens_details', 'reasoning_tokens'],
      ['output_tokens_details', 'reasoning_tokens'],
    ),
  });
}

/** Anthropic leaves cached tokens out of `input_tokens`. */
export function anthropicUsageIn(usage: unknown): Usage {
  const cachedInputTokens = amountIn(usage, 'cache_read_input_tokens');
  return defined({
    inputTokens: plus(
      amountIn(usage, 'input_tokens'),
      cachedInputTokens,
      amountIn(usage, 'cache_creation_input_tokens'),
    ),
    outputTokens: amountIn(usage, 'output_tokens'),
    cachedInputTokens,
    reasoningTokens: amountIn(usage, 'output_tokens_details', 'thinking_tokens'),
  });
}

/** Names facts so that a digest can hand them to the store. */
export function asDigest(prefix: string, values: object): Record<string, Scalar> {
  const entries = Object.entries(values).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries.map(([key, value]) => [`digest.${prefix}.${key}`, value]));
}

export const digestUsage =
  (read: (usage: unknown) => Usage = usageIn): Digest =>
  (text) =>
    asDigest('usage', read(parseJson(text)));

export function readDigestedUsage(attributes: Attributes, facts: SpanFacts): void {
  for (const key of USAGE_KEYS) facts[key] = amountAt(attributes, `digest.usage.${key}`) ?? facts[key];
}

/** A model request's parameters: its body, or a library's copy of it. */
export const digestParameters: Digest = (text) => {
  const parameters = parseJson(text);
  if (typeof parameters !== 'object' || parameters === null) return undefined;
  const stream = dig(parameters, 'stream');
  return asDigest('request', {
    recorded: true,
    model: textIn(parameters, 'model'),
    stream: typeof stream === 'boolean' ? stream : undefined,
    maxTokens: ['max_tokens', 'max_completion_tokens', 'max_output_tokens']
      .map((key) => amountIn(parameters, key))
      .find((count) => count !== undefined),
  });
};

/** LangChain's run metadata, which names the LangGraph node. */
export const digestRunMetadata: Digest = (text) => {
  if (!text.includes('langgraph_node') && !text.includes('ls_provider')) return undefined;
  return asDigest('run', { langchain: true, node: textIn(parseJson(text), 'langgraph_node') });
};
