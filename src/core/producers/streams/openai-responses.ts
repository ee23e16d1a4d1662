/** OpenAI's Responses API, and its Realtime API, which names its events the same way. */
import { usageIn } from '../usage';
import { dig, textIn } from '../../formats/json/values';
import type { EventClass, StreamShape } from './shape';

const CLASSES: readonly [RegExp, EventClass][] = [
  [/^response\.reasoning\w*\.delta$/, 'reasoning'],
  [/^response\.\w*(call_arguments|call_input)\.delta$/, 'tool'],
  [/^response\.((output_)?(text|audio|audio_transcript)|refusal)\.delta$/, 'text'],
  [/^response\.(completed|incomplete|done)$/, 'end'],
  [/^response\.failed$/, 'error'],
];

export const openAiResponses: StreamShape = (event) => {
  const whole = dig(event, 'object') === 'response';
  const type = textIn(event, 'type');
  if (!whole && !type?.startsWith('response.')) return undefined;
  const response = whole ? event : dig(event, 'response');
  // A reasoning item may have no summary, and so no delta.
  const startsReasoning = type === 'response.output_item.added' && textIn(event, 'item', 'type') === 'reasoning';
  const found = startsReasoning ? 'reasoning' : (CLASSES.find(([pattern]) => pattern.test(type ?? ''))?.[1] ?? 'meta');
  return {
    class: whole ? 'text' : dig(event, 'delta') === '' ? 'meta' : found,
    model: textIn(response, 'model'),
    responseId: textIn(response, 'id'),
    ...usageIn(dig(response, 'usage')),
  };
};
