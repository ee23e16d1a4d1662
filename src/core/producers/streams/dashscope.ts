/** DashScope's native API (Qwen). A chunk may repeat all the text so far, which changes nothing about the first. */
import { usageIn } from '../usage';
import { dig, listIn, textIn } from '../../formats/json/values';
import type { EventClass, StreamShape } from './shape';

function classOf(output: unknown): EventClass {
  const message = dig(output, 'choices', 0, 'message');
  const hasPart = listIn(message, 'content').some((part) => textIn(part, 'text'));
  if (textIn(output, 'text') || textIn(message, 'content') || hasPart) return 'text';
  if (textIn(message, 'reasoning_content')) return 'reasoning';
  if (listIn(message, 'tool_calls').length > 0) return 'tool';
  // An unfinished chunk has the word "null" here.
  const reason = textIn(output, 'finish_reason') ?? textIn(output, 'choices', 0, 'finish_reason') ?? 'null';
  return reason === 'null' ? 'meta' : 'end';
}

export const dashScope: StreamShape = (event) => {
  const output = dig(event, 'output');
  if (dig(output, 'choices') === undefined && (dig(output, 'text') === undefined || !dig(event, 'request_id'))) {
    return undefined;
  }
  return { class: classOf(output), responseId: textIn(event, 'request_id'), ...usageIn(dig(event, 'usage')) };
};
