/** The response: its first and last text (t5, t6), and the comment that tells the client the server's timings. */
import type { Span } from '@opentelemetry/api';
import { defaultTextOf, scanner, type TextOf } from '../content.js';
import type { Watcher } from '../relay.js';

export interface Forwarding {
  readonly span: Span | undefined;
  readonly textOf: TextOf | undefined;
  /** Asked at the first chunk, by when the headers are settled. */
  contentType(): string | null;
  /** Calls back when what is being written now leaves the process: at once, unless a compressor holds it. */
  whenSent(mark: () => void): void;
  /** Called at t5. Returns the timings to send as a comment, if any are to be sent. */
  onFirstContent(): string | undefined;
}

const SSE_FIELD = /^(data|event|id):/m;

/** Only line ends and field names are looked for, so a character that a chunk cuts in two does no harm. */
const asText = (chunk: string | Uint8Array) => (typeof chunk === 'string' ? chunk : new TextDecoder().decode(chunk));

export function forwardingWatcher({
  span,
  textOf,
  contentType,
  whenSent,
  onFirstContent,
}: Forwarding): Watcher<unknown> {
  let scan: ReturnType<typeof scanner> | undefined;
  let lastMs: number | undefined;
  let timings: string | undefined;
  /** The last characters written before the first content. */
  let tail = '\n\n';

  let sentMs: number | undefined;
  let hasEnded = false;

  const markLast = () => {
    if (hasEnded && sentMs !== undefined) span?.addEvent('ttft.last_content.forwarded', Math.max(lastMs!, sentMs));
  };
  const markFirst = () => {
    span?.addEvent('ttft.first_content.forwarded');
    sentMs = performance.now();
    timings = onFirstContent();
    markLast();
  };
  const onText = () => {
    const isFirst = lastMs === undefined;
    lastMs = performance.now();
    if (isFirst) whenSent(markFirst);
  };

  /** A comment may stand only between two lines of an event stream. Inside an event, a blank line would end it. */
  const commentBefore = (text: string) => {
    const type = contentType();
    const isEventStream = type === null ? SSE_FIELD.test(text) : type.includes('event-stream');
    if (!timings || !isEventStream || !tail.endsWith('\n')) return undefined;
    return `: server-timing ${timings}\n${/\n\r?\n$/.test(tail) ? '\n' : ''}`;
  };

  return {
    onChunk(chunk) {
      if (typeof chunk !== 'string' && !(chunk instanceof Uint8Array)) {
        return void ((textOf ?? defaultTextOf)(chunk, '') && onText());
      }
      const hadContent = lastMs !== undefined;
      (scan ??= scanner({ contentType: contentType(), textOf, onText }))(chunk);
      if (hadContent) return undefined;
      const text = asText(chunk);
      const comment = commentBefore(text);
      tail = (tail + text).slice(-3);
      return comment && typeof chunk !== 'string' ? new TextEncoder().encode(comment) : comment;
    },
    onEnd() {
      scan?.();
      hasEnded = true;
      markLast();
    },
  };
}
