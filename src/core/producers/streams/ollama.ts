/** Ollama: a JSON object on each line, stamped by the server, with durations in nanoseconds on the last. */
import { isoToEpochMs } from '../../formats/time';
import { amountIn, dig, listIn, textIn } from '../../formats/json/values';
import type { EventClass, StreamShape } from './shape';

function classOf(event: unknown): EventClass {
  if (textIn(event, 'message', 'content') ?? textIn(event, 'response')) return 'text';
  if (textIn(event, 'message', 'thinking') ?? textIn(event, 'thinking')) return 'reasoning';
  if (listIn(event, 'message', 'tool_calls').length > 0) return 'tool';
  return dig(event, 'done') ? 'end' : 'meta';
}

export const ollama: StreamShape = (event) => {
  if (typeof dig(event, 'done') !== 'boolean' || !textIn(event, 'model')) return undefined;
  const msOf = (key: string) => {
    const nanoseconds = amountIn(event, key);
    return nanoseconds === undefined ? undefined : nanoseconds / 1e6;
  };
  const reportsTimes = msOf('total_duration') !== undefined;
  return {
    class: classOf(event),
    model: textIn(event, 'model'),
    sentEpochMs: isoToEpochMs(textIn(event, 'created_at')),
    inputTokens: amountIn(event, 'prompt_eval_count'),
    outputTokens: amountIn(event, 'eval_count'),
    queueMs: msOf('load_duration'),
    prefillMs: msOf('prompt_eval_duration'),
    decodeMs: msOf('eval_duration'),
    ...(reportsTimes && { queueIncludesLoad: true, evidence: 'load_duration, prompt_eval_duration' }),
  };
};
