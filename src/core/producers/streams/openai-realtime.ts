/** What OpenAI's Realtime API sends besides the events of a response. */
import { amountIn, dig, textIn } from '../../formats/json/values';
import type { StreamShape } from './shape';

export const openAiRealtime: StreamShape = (event) => {
  const type = textIn(event, 'type') ?? '';
  if (!/^(session|(in|out)put_audio_buffer|conversation|rate_limits)\./.test(type)) return undefined;
  const detection =
    dig(event, 'session', 'turn_detection') ?? dig(event, 'session', 'audio', 'input', 'turn_detection');
  return {
    class: textIn(event, 'item', 'type') === 'function_call_output' ? 'tool' : 'meta',
    model: textIn(event, 'session', 'model'),
    silenceMs: amountIn(detection, 'silence_duration_ms'),
  };
};
