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
  const [totalMs, loadMs = 0, prefillMs, decodeMs] = ['total', 'load', 'prompt_eval', 'eval'].map((stage) =>
    msOf(`${stage}_duration`),
  );
  // The wait for a slot has no figure of its own: it is what the others leave of the total.
  const queueMs = totalMs === undefined ? undefined : Math.max(loadMs, totalMs - (prefillMs ?? 0) - (decodeMs ?? 0));
  return {
    class: classOf(event),
    model: textIn(event, 'model'),
    sentEpochMs: isoToEpochMs(textIn(event, 'created_at')),
    inputTokens: amountIn(event, 'prompt_eval_count'),
    outputTokens: amountIn(event, 'eval_count'),
    text: textIn(event, 'message', 'content') ?? textIn(event, 'response'),
    queueMs,
    prefillMs,
    decodeMs,
    ...(queueMs !== undefined && {
      queueIncludesLoad: 2 * loadMs > queueMs,
      evidence: 'total_duration, prompt_eval_duration',
    }),
  };
};
