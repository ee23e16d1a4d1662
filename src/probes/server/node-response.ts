/** Node's `ServerResponse`, as Express, Fastify's `reply.raw` and Koa's `ctx.res` also expose it. */
import { quietly } from '../quietly.js';
import type { Watcher } from '../relay.js';

/** Declared by shape, so that the probe's types need none of Node's. */
export interface NodeResponse {
  readonly statusCode: number;
  write(...args: never[]): unknown;
  end(...args: never[]): unknown;
  writeHead(...args: never[]): unknown;
  getHeader(name: string): unknown;
  setHeader(name: string, value: string): unknown;
  prependOnceListener(event: 'close', listener: () => void): unknown;
}

type Method = (...args: unknown[]) => unknown;

export const isNodeResponse = (target: unknown): target is NodeResponse =>
  typeof (target as NodeResponse | undefined)?.writeHead === 'function';

/** Runs `before` ahead of each call of a method, and returns the method as it was. */
function precede(response: NodeResponse, name: 'write' | 'end' | 'writeHead', before: Method): Method {
  const original = (response[name] as Method).bind(response);
  response[name] = (...args: unknown[]) => {
    quietly(() => before(...args));
    return original(...args);
  };
  return original;
}

/** A gzip stream opens with a header of this many bytes, which a compressor sends while it holds the text. */
const GZIP_HEADER_BYTES = 10;

/** What a compression middleware adds to a response, and what lies below it. HTTP/2 has a stream in place of a socket. */
interface Transport {
  readonly headersSent?: boolean;
  readonly flush?: unknown;
  readonly stream?: { write: Method };
  readonly socket?: { write: Method } | null;
}

/**
 * Calls `mark` when the text that is being written leaves. A compressor keeps it until a flush, a full buffer or the
 * end, so there it is the next piece of the body that reaches the socket.
 */
export function whenSent(response: NodeResponse, mark: (encoding?: string) => void): void {
  const { headersSent, flush, stream, socket } = response as Transport;
  const encodingOf = () => /gzip|br|deflate|zstd/.exec(String(response.getHeader('content-encoding')))?.[0];
  // A middleware decides whether to compress only as the headers go out.
  const mayCompress = encodingOf() !== undefined || (!headersSent && typeof flush === 'function');
  const wire = stream ?? socket;
  if (!mayCompress || !wire) return mark();
  const { write } = wire;
  const restore = () => {
    if (wire.write === watching) wire.write = write;
  };
  function watching(this: unknown, ...args: unknown[]) {
    const [chunk] = args;
    const encoding = encodingOf();
    if (!encoding || (chunk instanceof Uint8Array && chunk.length > GZIP_HEADER_BYTES)) {
      restore();
      quietly(() => mark(encoding));
    }
    return write.apply(this, args);
  }
  wire.write = watching;
  // The connection goes on to serve other requests.
  response.prependOnceListener('close', restore);
}

export function watchNodeResponse(response: NodeResponse, watcher: Watcher<unknown>, serverTiming: () => string): void {
  let ended = false;
  const end = () => {
    if (!ended) quietly(() => watcher.onEnd());
    ended = true;
  };
  // Node calls this itself where the application does not.
  precede(response, 'writeHead', () => {
    const timings = serverTiming();
    if (timings)
      response.setHeader('server-timing', [response.getHeader('server-timing') ?? [], timings].flat().join(', '));
  });
  const write = precede(response, 'write', (chunk) => {
    const ahead = ended ? undefined : watcher.onChunk(chunk);
    if (ahead) write(ahead);
  });
  precede(response, 'end', (chunk) => {
    if (chunk && typeof chunk !== 'function' && !ended) watcher.onChunk(chunk);
    end();
  });
  // Ahead of the listener that ends the server's span.
  response.prependOnceListener('close', end);
}
