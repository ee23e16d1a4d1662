/** Serves the page, and relays its questions to the RAG server. */
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { request as send } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { SpanKind } from '@opentelemetry/api';
import { inServerSpan, pause, traceHeaders } from './telemetry.mjs';

const FILES = new Map([
  ['/', ['text/html', new URL('page/index.html', import.meta.url)]],
  ['/chat.js', ['text/javascript', new URL('page/chat.js', import.meta.url)]],
  ['/ttft-lens/browser.js', ['text/javascript', new URL(import.meta.resolve('ttft-lens/browser'))]],
]);

async function relay(tracer, url, request, response, delaysMs) {
  await pause(delaysMs.gateway);
  const attributes = { 'http.request.method': 'POST', 'url.full': url };
  const span = tracer.startSpan('POST', { kind: SpanKind.CLIENT, attributes });
  const upstream = request.pipe(send(url, { method: 'POST', headers: traceHeaders(span) }));
  upstream.on('close', () => span.end());
  response.on('close', () => response.writableFinished || upstream.destroy());
  const [reply] = await once(upstream, 'response');
  response.writeHead(reply.statusCode, reply.headers).flushHeaders();
  await pipeline(reply, response);
}

export const gateway = (tracer, { ragUrl, tracesUrl }, delaysMs) =>
  async function handle(request, response) {
    const reply = (type, body) => response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(body);
    if (request.method === 'POST' && request.url === '/api/chat') {
      // Another site's page cannot send JSON without asking first, so it cannot spend the model's key.
      if (request.headers['content-type'] !== 'application/json') return response.writeHead(415).end();
      return inServerSpan(tracer, request, response, () =>
        relay(tracer, `${ragUrl}/answer`, request, response, delaysMs),
      );
    }
    if (request.url === '/settings.json') return reply('application/json', JSON.stringify({ tracesUrl, delaysMs }));
    const [type, file] = FILES.get(request.url) ?? [];
    return file ? reply(type, await readFile(file)) : response.writeHead(404).end();
  };
