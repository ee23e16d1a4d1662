/** The server probe behind real Express with `compression`, and behind real nginx. The client takes the true times. */
import { spawn, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SpanKind, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import compression from 'compression';
import express from 'express';
import { beforeEach, expect, it, onTestFinished } from 'vitest';
import { startTurn } from '../../src/probes/server';
import { delta, entry, har, otlp, requestOf, span, sse, totalsOf, TRACE_ID } from '../core/traces';
import { listen, scratchPath } from '../support/loopback';

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
beforeEach(() => exporter.reset());

const [WORDS, GAP_MS] = [8, 100];
/** The model writes for at least this long after its first word. */
const WRITING_MS = (WORDS - 1) * GAP_MS;

async function* model() {
  for (let word = 0; word < WORDS; word++) yield await sleep(GAP_MS, delta({ content: 'word ' }));
}

function application({ compresses, flushes }) {
  const app = express();
  if (compresses) app.use(compression());
  app.post('/chat', (_, response) =>
    trace.getTracer('test').startActiveSpan('POST /chat', { kind: SpanKind.SERVER }, async (server) => {
      response.once('close', () => server.end());
      const turn = startTurn();
      turn.watchResponse(response).setHeader('content-type', 'text/event-stream');
      for await (const chunk of await turn.callModel(model)) {
        response.write(sse(chunk));
        if (flushes) response.flush();
      }
      response.end();
    }),
  );
  return listen(createServer(app));
}

/** The exchange as the client saw it, and the server's spans as a tree. */
async function ask(port, encoding = 'gzip') {
  const startMs = performance.now();
  const reply = await fetch(`http://127.0.0.1:${port}/chat`, {
    method: 'POST',
    headers: { 'accept-encoding': encoding },
  });
  const wait = performance.now() - startMs;
  const messages = [];
  for await (const text of reply.body.pipeThrough(new TextDecoderStream()))
    for (const [, data] of text.matchAll(/^data: (.*)$/gm)) messages.push([performance.now() - startMs, data]);
  const timings = { wait, receive: performance.now() - startMs - wait };
  await expect.poll(() => exporter.getFinishedSpans().length).toBe(2);
  const [call, server] = exporter.getFinishedSpans();
  const msOf = ([seconds, nanos]) => (seconds - server.startTime[0]) * 1000 + (nanos - server.startTime[1]) / 1e6;
  const spanOf = ({ name, startTime, endTime, attributes, events }, kind, children) =>
    span(
      name,
      msOf(startTime),
      msOf(endTime),
      { kind, attributes, events: events.map((event) => [event.name, msOf(event.time)]) },
      children,
    );
  const requestHeaders = { traceparent: `00-${TRACE_ID}-00000000000000ff-01` };
  return {
    traces: otlp(spanOf(server, 'server', [spanOf(call, 'client')])),
    exchange: har(entry({ messages, timings, requestHeaders, headers: Object.fromEntries(reply.headers) })),
    firstContentMs: messages[0][0],
  };
}

const heldMsOf = (request) => totalsOf(request)['stream-buffering'] ?? 0;

it.each(['gzip', 'br'])("marks t5 when Express's %s compressor lets the text go", async (encoding) => {
  const { traces, firstContentMs } = await ask(await application({ compresses: true }), encoding);
  const request = requestOf(traces);
  expect(request.metric('application').ms).toBeLessThanOrEqual(firstContentMs + 2);
  expect(heldMsOf(request)).toBeGreaterThan(WRITING_MS - 20);
  expect(request.ledger().at(-1)).toMatchObject({
    label: expect.stringContaining(encoding),
    step: 'compression',
    slices: ['T5'],
  });
});

it.each([
  ['the application flushes each write', { compresses: true, flushes: true }, 'gzip'],
  ['the client takes no compression', { compresses: true }, 'identity'],
])('marks t5 with the first word where %s', async (_, options, encoding) => {
  const { traces, firstContentMs } = await ask(await application(options), encoding);
  const request = requestOf(traces);
  expect(request.metric('application').ms).toBeLessThanOrEqual(firstContentMs + 2);
  expect(heldMsOf(request)).toBeLessThan(WRITING_MS / 2);
});

const NGINX = ['nginx', '/usr/sbin/nginx'].find((path) => spawnSync(path, ['-v']).status === 0);

it.skipIf(!NGINX)('names the compression where nginx holds the stream', async () => {
  const upstream = await application({});
  const free = createServer();
  const port = await listen(free);
  free.close();
  const config = scratchPath('nginx.conf');
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((kind) => `${kind}_temp_path ${kind};`)
    .join(' ');
  const location = `location / { proxy_pass http://127.0.0.1:${upstream}; gzip on; gzip_types text/event-stream; }`;
  writeFileSync(
    config,
    `daemon off; master_process off; pid pid; events {} http { access_log off; ${paths} server { listen 127.0.0.1:${port}; ${location} } }`,
  );
  const nginx = spawn(NGINX, ['-p', dirname(config), '-c', config, '-e', 'stderr'], { stdio: 'ignore' });
  onTestFinished(() => nginx.kill());
  await expect
    .poll(
      () =>
        fetch(`http://127.0.0.1:${port}/`).then(
          ({ status }) => status,
          () => 0,
        ),
      { timeout: 20_000 },
    )
    .toBe(404);

  const { traces, exchange, firstContentMs } = await ask(port);
  const request = requestOf([traces, exchange]);
  expect(request.metric('client').ms).toBeCloseTo(firstContentMs, 0);
  expect(request.metric('forwarding').ms).toBeLessThan(WRITING_MS / 2);
  const held = request.ledger().find(({ step }) => step === 'compression');
  expect(held).toMatchObject({ part: 'stream-buffering', label: expect.stringContaining('gzip'), slices: ['T5'] });
  expect(held.ms).toBeGreaterThan(WRITING_MS / 2);
});
