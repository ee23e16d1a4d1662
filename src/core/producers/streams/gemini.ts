/** Gemini's `generateContent`, streamed or whole, and its Interactions API. */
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

const STEP_CLASSES: readonly [RegExp, EventClass][] = [
  [/^thought/, 'reasoning'],
  [/call|arguments/, 'tool'],
];

export const geminiInteractions: StreamShape = (event) => {
  const type = textIn(event, 'event_type') ?? '';
  if (!/^(interaction|step|content)\./.test(type)) return undefined;
  const step = textIn(event, 'delta', 'type') ?? textIn(event, 'step', 'type') ?? '';
  const isText = step === 'text' && textIn(event, 'delta', 'text') !== undefined;
  const other = /^interaction\.complete/.test(type) ? 'end' : STEP_CLASSES.find(([pattern]) => pattern.test(step))?.[1];
  const usage = dig(event, 'interaction', 'usage');
  const reasoningTokens = amountIn(usage, 'total_thought_tokens');
  return {
    class: isText ? 'text' : (other ?? 'meta'),
    model: textIn(event, 'interaction', 'model'),
    responseId: textIn(event, 'interaction', 'id'),
    inputTokens: amountIn(usage, 'total_input_tokens'),
    outputTokens: plus(amountIn(usage, 'total_output_tokens'), reasoningTokens),
    reasoningTokens,
  };
};
