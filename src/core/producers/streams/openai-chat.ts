/** OpenAI's Chat Completions and Completions, and the many servers that speak them. */
import { usageIn } from '../usage';
import { dig, listIn, textIn } from '../../formats/json/values';
import { engineReportIn } from './engine-reports';
import type { EventClass, StreamShape } from './shape';

function classOf(choice: unknown): EventClass {
  const delta = dig(choice, 'delta') ?? dig(choice, 'message');
  if (textIn(delta, 'content') ?? textIn(delta, 'refusal') ?? textIn(choice, 'text')) return 'text';
  if (textIn(delta, 'reasoning_content') ?? textIn(delta, 'reasoning')) return 'reasoning';
  if (listIn(delta, 'tool_calls').length > 0 || dig(delta, 'function_call')) return 'tool';
  return textIn(choice, 'finish_reason') ? 'end' : 'meta';
}

export const openAiChat: StreamShape = (event) => {
  if (!Array.isArray(dig(event, 'choices'))) return undefined;
  const classes = listIn(event, 'choices').map(classOf);
  return {
    class: classes.find((found) => found !== 'meta') ?? 'meta',
    model: textIn(event, 'model'),
    responseId: textIn(event, 'id'),
    ...engineReportIn(event),
    ...usageIn(dig(event, 'usage') ?? dig(event, 'x_groq', 'usage')),
  };
};
