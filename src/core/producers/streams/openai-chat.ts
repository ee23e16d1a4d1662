/** OpenAI's Chat Completions and Completions, and the many servers that speak them. */
import { usageIn } from '../usage';
import { dig, isObject, listIn, textIn } from '../../formats/json/values';
import { engineReportIn, REPORT_KEYS } from './engine-reports';
import type { EventClass, ReadEvent, StreamShape } from './shape';

/** Mistral's content may be a list of chunks, some of them reasoning. */
function textOf(choice: unknown): string | undefined {
  const delta = dig(choice, 'delta') ?? dig(choice, 'message');
  const content = dig(delta, 'content');
  if (Array.isArray(content)) return content.map((chunk) => textIn(chunk, 'text') ?? '').join('') || undefined;
  return textIn(delta, 'content') ?? textIn(delta, 'refusal') ?? textIn(choice, 'text');
}

function classOf(choice: unknown): EventClass {
  const delta = dig(choice, 'delta') ?? dig(choice, 'message');
  const reasons =
    listIn(delta, 'content').some((chunk) => dig(chunk, 'thinking')) || listIn(delta, 'reasoning_details').length > 0;
  if (reasons || (textIn(delta, 'reasoning_content') ?? textIn(delta, 'reasoning'))) return 'reasoning';
  if (listIn(delta, 'tool_calls').length > 0 || dig(delta, 'function_call')) return 'tool';
  const reason = textIn(choice, 'finish_reason');
  return reason === 'error' ? 'error' : reason ? 'end' : 'meta';
}

export const openAiChat: StreamShape = (event) => {
  if (!isObject(event) || !Array.isArray(event.choices)) return undefined;
  const text = event.choices.map(textOf).find((found) => found !== undefined);
  const found = text !== undefined ? 'text' : (event.choices.map(classOf).find((one) => one !== 'meta') ?? 'meta');
  // A gateway reports a failure that comes after the headers as one more chunk.
  const read: ReadEvent = {
    class: event.error ? 'error' : found,
    text,
    model: textIn(event, 'model'),
    responseId: textIn(event, 'id'),
  };
  if (!REPORT_KEYS.some((key) => event[key])) return read;
  return { ...read, ...engineReportIn(event), ...usageIn(event.usage ?? dig(event, 'x_groq', 'usage')) };
};
