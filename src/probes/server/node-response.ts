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
