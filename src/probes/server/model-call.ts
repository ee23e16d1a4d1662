/** The answering call: its span, its first text (t4) and each later chunk. */
import { SpanStatusCode, type Span } from '@opentelemetry/api';
import { answerFilter, defaultTextOf, scanner, valueAt, type TextOf } from '../content.js';
import type { Watcher } from '../relay.js';

export interface CallTimes {
  readonly sentMs: number;
  receivedMs?: number;
}

/** Anthropic's `input_tokens` leaves out cached tokens, so only OpenAI's names are copied. */
const USAGE_PATHS = {
  'gen_ai.usage.input_tokens': 'usage.prompt_tokens',
  'gen_ai.usage.output_tokens': 'usage.completion_tokens',
  'gen_ai.usage.cache_read.input_tokens': 'usage.prompt_tokens_details.cached_tokens',
};

export function endSpan(span: Span, errorType?: string): void {
  if (errorType) span.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}

export function modelWatcher(
  span: Span,
  times: CallTimes,
  contentType: string | null,
  textOf: TextOf = defaultTextOf,
): Watcher<unknown> {
  const offsetsMs: number[] = [];
  let isComplete = false;
  const onText = () => {
    const nowMs = performance.now();
    if (times.receivedMs === undefined) span.addEvent('ttft.first_content.received');
    times.receivedMs ??= nowMs;
    offsetsMs.push(Math.round((nowMs - times.sentMs) * 100) / 100);
  };
  const onEvent = (event: unknown) => {
    isComplete ||=
      event === '[DONE]' || valueAt(event, 'type') === 'message_stop' || !!valueAt(event, 'choices.0.finish_reason');
    for (const [key, path] of Object.entries(USAGE_PATHS)) {
      const count = valueAt(event, path);
      if (typeof count === 'number') span.setAttribute(key, count);
    }
  };
  const isAnswer = answerFilter();
  const scan = scanner({ contentType, textOf, onText, onEvent });
  return {
    onChunk(chunk) {
      if (chunk instanceof Uint8Array) return scan(chunk);
      onEvent(chunk);
      const text = textOf(chunk, '');
      if (text && isAnswer(text)) onText();
    },
    onEnd(errorType) {
      scan();
      if (offsetsMs.length > 0) span.setAttribute('ttft.chunk_offsets_ms', offsetsMs);
      // Leaving the loop after the last event cancels nothing.
      endSpan(span, isComplete ? undefined : errorType);
    },
  };
}
