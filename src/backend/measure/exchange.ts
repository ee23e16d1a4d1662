/** Sends one request and times it. It is never retried, and a redirect is never followed: the key goes to one address. */
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { Reply } from '../../core/measure/reply';
import type { Exchange, Phases } from '../../core/measure/span';
import { isSecure } from './connections';

export interface Outgoing {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
  readonly agent: http.Agent;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

export const CANCELLED = 'AbortError';

function timeConnection(socket: Socket, secure: boolean, phases: Phases, now: () => number): void {
  const ready = (ms: number) => Object.assign(phases, { connectEnd: ms, requestStart: ms });
  // Resource Timing gives a reused connection phases of no length.
  Object.assign(phases, { domainLookupStart: 0, domainLookupEnd: 0, connectStart: 0 });
  if (!socket.connecting) return void ready(0);
  socket.once('lookup', () => (phases.domainLookupEnd = phases.connectStart = now()));
  socket.once('connect', () => (secure ? (phases.secureConnectionStart = now()) : ready(now())));
  socket.once('secureConnect', () => ready(now()));
}

function errorTypeAtEnd({ statusCode = 0 }: IncomingMessage, reply: Reply): string | undefined {
  if (statusCode >= 300) return String(statusCode);
  if (reply.errorEvent !== undefined) return 'stream_error';
  return reply.isComplete ? undefined : 'broken_stream';
}

export function exchange({ url, headers, body, agent, timeoutMs, signal }: Outgoing): Promise<Exchange> {
  const bytes = Buffer.from(body);
  const startMs = performance.now();
  const now = () => performance.now() - startMs;
  const phases: Phases = {};
  let response: IncomingMessage | undefined;
  let reply: Reply | undefined;

  return new Promise((resolve) => {
    const request = (isSecure(url) ? https : http).request(url, { method: 'POST', headers, agent });
    const end = (errorType: string | undefined) => {
      clearTimeout(timer);
      signal.removeEventListener('abort', onAbort);
      const { statusCode: status, httpVersion, headers: received = {} } = response ?? {};
      const startEpochMs = performance.timeOrigin + startMs;
      resolve({ startEpochMs, phases, endMs: now(), status, httpVersion, headers: received, reply, errorType });
    };
    const cutOff = (errorType: string) => {
      // An answer that has had its last event is whole, however its connection ends.
      end(response && reply?.isComplete ? errorTypeAtEnd(response, reply) : errorType);
      request.destroy();
    };
    const onAbort = () => cutOff(CANCELLED);
    const timer = setTimeout(cutOff, timeoutMs, 'timeout');
    signal.addEventListener('abort', onAbort);

    request.on('socket', (socket) => timeConnection(socket, isSecure(url), phases, now));
    request.on('error', ({ code }: NodeJS.ErrnoException) => cutOff(response ? 'broken_stream' : (code ?? 'Error')));
    request.on('response', (incoming) => {
      phases.responseStart = now();
      const reading = new Reply(incoming.headers['content-type'] ?? '');
      [response, reply] = [incoming, reading];
      incoming.setEncoding('utf8').on('data', (text: string) => reading.feed(text, now()));
      incoming.on('error', () => cutOff('broken_stream'));
      incoming.on('end', () => {
        reading.finish();
        end(errorTypeAtEnd(incoming, reading));
      });
    });
    request.end(bytes);
  });
}
