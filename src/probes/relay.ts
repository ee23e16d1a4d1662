/** Passes a stream on unchanged, and says what goes by. */
import { quietly } from './quietly.js';

export interface Watcher<Chunk> {
  /** Called as a chunk is handed on. What it returns is sent ahead of that chunk. */
  onChunk(chunk: Chunk): Chunk | void;
  /** Called once, with the error's name unless the stream came to its end. A reader that leaves is an `AbortError`. */
  onEnd(errorType?: string): void;
}

export const CANCELLED = 'AbortError';

/** Only the name: a message may quote a prompt. */
export const errorTypeOf = (error: unknown): string => (error as Partial<Error> | undefined)?.name ?? 'Error';

/** `readAhead` chunks are taken before anyone asks for them. With 0, back-pressure is exactly the source's. */
export function relayStream<Chunk>(
  source: ReadableStream<Chunk>,
  watcher: Watcher<Chunk>,
  readAhead = 0,
): ReadableStream<Chunk> {
  const reader = source.getReader();
  let ended = false;
  const end = (errorType?: string) => {
    if (!ended) quietly(() => watcher.onEnd(errorType));
    ended = true;
  };
  return new ReadableStream<Chunk>(
    {
      async pull(controller) {
        const result = await reader.read().catch((error: unknown) => {
          end(errorTypeOf(error));
          throw error;
        });
        if (ended) return;
        if (result.done) {
          end();
          return controller.close();
        }
        const ahead = quietly(() => watcher.onChunk(result.value));
        if (ahead) controller.enqueue(ahead);
        controller.enqueue(result.value);
      },
      cancel(reason) {
        end(CANCELLED);
        return reader.cancel(reason);
      },
    },
    { highWaterMark: readAhead },
  );
}

/** The same response around another body. */
export function withBody(response: Response, body: ReadableStream<Uint8Array>): Response {
  const copy = new Response(body, response);
  for (const key of ['url', 'redirected', 'type'] as const) Object.defineProperty(copy, key, { value: response[key] });
  return copy;
}
