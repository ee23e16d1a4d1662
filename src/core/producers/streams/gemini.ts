/** Gemini's `generateContent`, streamed or whole. */
import { amountIn, dig, listIn, textIn } from '../../formats/json/values';
import { plus } from '../values';
import type { EventClass, StreamShape } from './shape';

function classOf(event: unknown): EventClass {
  const parts = listIn(event, 'candidates').flatMap((candidate) => listIn(candidate, 'content', 'parts'));
  const texts = parts.filter((part) => textIn(part, 'text'));
  if (texts.length > 0) return texts.every((part) => dig(part, 'thought') === true) ? 'reasoning' : 'text';
  if (parts.some((part) => dig(part, 'functionCall'))) return 'tool';
  return textIn(event, 'candidates', 0, 'finishReason') ? 'end' : 'meta';
}

export const gemini: StreamShape = (event) => {
  const usage = dig(event, 'usageMetadata');
  if (!Array.isArray(dig(event, 'candidates')) && usage === undefined) return undefined;
  const reasoningTokens = amountIn(usage, 'thoughtsTokenCount');
  return {
    class: classOf(event),
    model: textIn(event, 'modelVersion'),
    responseId: textIn(event, 'responseId'),
    inputTokens: amountIn(usage, 'promptTokenCount'),
    cachedInputTokens: amountIn(usage, 'cachedContentTokenCount'),
    // Thoughts are counted apart from the candidates.
    outputTokens: plus(amountIn(usage, 'candidatesTokenCount'), reasoningTokens),
    reasoningTokens,
  };
};
