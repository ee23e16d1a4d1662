/** The three forms in which a server holds a stream. */
import { quietly } from '../quietly.js';
import { CANCELLED, errorTypeOf, relayStream, withBody, type Watcher } from '../relay.js';

export type Streamed = Response | ReadableStream<unknown> | AsyncIterable<unknown>;

/** A stream of the same form and chunks. An SDK's stream object keeps only its iteration. */
export type Watched<Source> = Source extends Response
  ? Response
  : Source extends ReadableStream<infer Chunk>
    ? ReadableStream<Chunk>
    : Source extends AsyncIterable<infer Chunk>
      ? AsyncIterable<Chunk>
      : never;

async function* relayIterable<Chunk>(source: AsyncIterable<Chunk>, watcher: Watcher<Chunk>): AsyncIterable<Chunk> {
  let errorType: string | undefined = CANCELLED;
  try {
    for await (const chunk of source) {
      const ahead = quietly(() => watcher.onChunk(chunk));
      if (ahead) yield ahead;
      yield chunk;
    }
    errorType = undefined;
  } catch (error) {
    errorType = errorTypeOf(error);
    throw error;
  } finally {
    quietly(() => watcher.onEnd(errorType));
  }
}

/** By shape, because frameworks bring their own `Response` classes. */
export const isResponse = (source: unknown): source is Response =>
  typeof (source as Response | undefined)?.headers?.get === 'function' && 'body' in (source as Response);

function relayAny(source: Streamed, watcher: Watcher<unknown>): Streamed | undefined {
  if (isResponse(source)) {
    return source.body ? withBody(source, relayStream(source.body, watcher as Watcher<Uint8Array>)) : undefined;
  }
  if ('getReader' in source) return relayStream(source, watcher);
  return Symbol.asyncIterator in source ? relayIterable(source, watcher) : undefined;
}

/** What cannot be watched is handed back as it is. */
export function relay<Source extends Streamed>(source: Source, watcher: Watcher<unknown>): Watched<Source> {
  const watched = quietly(() => relayAny(source, watcher));
  if (!watched) quietly(() => watcher.onEnd());
  return (watched ?? source) as Watched<Source>;
}
