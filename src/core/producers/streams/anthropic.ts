/** Anthropic's Messages API, also as Bedrock relays it. */
import { anthropicUsageIn } from '../usage';
import { amountIn, dig, textIn } from '../../formats/json/values';
import { defined } from '../values';
import type { EventClass, StreamShape } from './shape';

const TYPES = /^(message_(start|delta|stop)|content_block_(start|delta|stop))$/;

function classOf(type: string, event: unknown): EventClass {
  if (type === 'message_delta' || type === 'message_stop') return 'end';
  if (type === 'message' || textIn(event, 'delta', 'text')) return 'text';
  // A thinking block may show no text at all.
  if (textIn(event, 'delta', 'thinking') || /thinking$/.test(textIn(event, 'content_block', 'type') ?? ''))
    return 'reasoning';
  return textIn(event, 'delta', 'partial_json') ? 'tool' : 'meta';
}

export const anthropic: StreamShape = (event) => {
  const type = textIn(event, 'type') ?? '';
  const whole = type === 'message' && dig(event, 'usage') !== undefined && Array.isArray(dig(event, 'content'));
  if (!whole && !TYPES.test(type)) return undefined;
  const message = dig(event, 'message') ?? event;
  const bedrock = dig(event, 'amazon-bedrock-invocationMetrics');
  return {
    class: classOf(type, event),
    model: textIn(message, 'model'),
    responseId: textIn(message, 'id'),
    ...defined({ outputTokens: amountIn(bedrock, 'outputTokenCount') }),
    ...anthropicUsageIn(dig(message, 'usage')),
  };
};
