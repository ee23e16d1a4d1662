/** llama.cpp's server: its `timings`, which have no queue figure, and its own `/completion` stream. */
import { amountIn, dig, textIn } from '../../formats/json/values';
import { plus } from '../values';
import type { ReplyFacts, StreamShape } from './shape';

export function llamaCppReportIn(event: unknown): ReplyFacts | undefined {
  const timings = dig(event, 'timings');
  const prefillMs = amountIn(timings, 'prompt_ms');
  if (prefillMs === undefined) return undefined;
  const cachedInputTokens = amountIn(timings, 'cache_n');
  return {
    prefillMs,
    decodeMs: amountIn(timings, 'predicted_ms'),
    // `prompt_n` counts only what was not in the cache.
    inputTokens: plus(amountIn(timings, 'prompt_n'), cachedInputTokens),
    cachedInputTokens,
    outputTokens: amountIn(timings, 'predicted_n'),
    evidence: 'timings.prompt_ms',
  };
}

export const llamaCpp: StreamShape = (event) => {
  const stop = dig(event, 'stop');
  if (typeof stop !== 'boolean' || typeof dig(event, 'content') !== 'string') return undefined;
  return {
    class: textIn(event, 'content') ? 'text' : stop ? 'end' : 'meta',
    text: textIn(event, 'content'),
    ...llamaCppReportIn(event),
  };
};
