/** The Python probe in real FastAPI, with the real OpenAI client and SDK. The client and the model take the true times. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { startCapture } from '../../src/backend/capture';
import { openSet } from '../../src/backend/open-set';
import { diagnose } from '../../src/core/diagnosis';
import { totalsOf } from '../core/traces';
import { delta, endpoint, sse, STREAM } from '../support/endpoint';
import { scratchPath } from '../support/loopback';
import { STREAM_BODIES } from '../support/stream-bodies';

const PYTHON = process.env.TTFT_PYTHON;
const PROBE = join(import.meta.dirname, '../../src/probes/python/ttft_lens.py');
const env = { ...process.env, PYTHONPATH: dirname(PROBE), PYTHONDONTWRITEBYTECODE: '1' };
const python = (args, input?) => spawnSync(PYTHON, args, { env, input, encoding: 'utf8' });

const [FIRST_WORD_MS, WORDS, GAP_MS] = [300, 6, 100];
/** A mark lies between two times that others took. This allows for the rounding of clocks only. */
const ROUNDING_MS = 2;

async function service(flags = [], status = 200) {
  const model = { askedMs: 0, firstWordMs: 0 };
  const { url } = await endpoint(async (response) => {
    model.askedMs = performance.now();
    if (status !== 200) return response.writeHead(status).end('{"error":{"message":"CANARY"}}');
    response.writeHead(200, STREAM).write(delta({ role: 'assistant', content: '' }));
    await sleep(FIRST_WORD_MS);
    model.firstWordMs = performance.now();
    for (let word = 0; word < WORDS; word++) await (response.write(delta({ content: 'CANARY ' })), sleep(GAP_MS));
    const usage = { prompt_tokens: 12, completion_tokens: WORDS, total_tokens: 18 };
    response.end(sse({ choices: [{ delta: {}, finish_reason: 'stop' }], usage }) + sse('[DONE]'));
  });
  const path = scratchPath('python.otlp.jsonl');
  const capture = await startCapture({ path, port: 0, grpcPort: 0 });
  const exportsTo = `http://127.0.0.1:${flags.includes('grpc') ? capture.grpcPort : capture.port}`;
  const child = spawn(PYTHON, [join(import.meta.dirname, 'server.py'), url, ...flags], {
    env: { ...env, OTEL_EXPORTER_OTLP_ENDPOINT: exportsTo, NO_PROXY: '127.0.0.1' },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let complaints = '';
  child.stderr.on('data', (text) => (complaints += text));
  onTestFinished(() => (child.kill('SIGKILL'), capture.stop()));
  const [line] = await Promise.race([once(child.stdout, 'data'), once(child, 'close')]);
  const port = Number(String(line));
  expect(port, complaints).toBeGreaterThan(1024);

  const spans = () =>
    readFileSync(path, 'utf8')
      .split('\n')
      .flatMap((text) => (text ? JSON.parse(text).resourceSpans : []))
      .flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans));

  async function ask(route, { leavesEarly = false } = {}) {
    const sentMs = performance.now();
    const reply = await fetch(`http://127.0.0.1:${port}${route}`, { method: 'POST' });
    let [body, firstWordMs] = ['', undefined];
    for await (const text of reply.body.pipeThrough(new TextDecoderStream())) {
      body += text;
      if (body.includes('CANARY')) firstWordMs ??= performance.now();
      if (leavesEarly && firstWordMs) break;
    }
    const isWhole = () => spans().some(({ kind }) => kind === 2) && spans().some(({ kind }) => kind === 3);
    await expect.poll(() => (route === '/health' ? spans().length > 0 : isWhole()), { timeout: 20_000 }).toBe(true);
    const set = await openSet([path]);
    expect(complaints).toBe('');
    const truth = {
      atLeastModelMs: model.firstWordMs - model.askedMs,
      clientMs: firstWordMs - sentMs,
    };
    return { reply, body, set, request: set.requests[0], truth, spans: spans(), file: readFileSync(path, 'utf8') };
  }
  return ask;
}

function expectTrueMarks({ request, truth }) {
  const [application, modelCall] = [request.metric('application'), request.metric('modelCall')];
  expect([application.basis, modelCall.basis]).toEqual(['measured', 'measured']);
  expect(modelCall.ms).toBeGreaterThan(truth.atLeastModelMs - ROUNDING_MS);
  expect(application.ms).toBeGreaterThanOrEqual(modelCall.ms);
  expect(application.ms).toBeLessThan(truth.clientMs + ROUNDING_MS);
  if (process.env.TTFT_LENS_DEBUG) console.log({ application: application.ms, modelCall: modelCall.ms, ...truth });
}

it('passes the linter and the type checker', () => {
  const style = ['--no-cache', '--config', join(dirname(PROBE), 'ruff.toml'), PROBE, import.meta.dirname];
  const checks = [
    ['ruff', 'check', ...style],
    ['ruff', 'format', '--diff', ...style],
    ['mypy', '--strict', `--cache-dir=${scratchPath('mypy')}`, PROBE],
  ];
  for (const check of checks) {
    const { status, stdout, stderr } = python(['-m', ...check]);
    expect(status, stdout + stderr).toBe(0);
  }
});

it('keeps its promises about streams', () => {
  const { status, stderr } = python(['-m', 'unittest', 'discover', '-s', import.meta.dirname]);
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^\.+\n-+\nRan \d+ tests/)]);
});

it('finds the same text as the other probes in each kind of stream, wherever it is cut in two', () => {
  const program = `
import json, sys, ttft_lens
found = set()
for name, body in json.load(sys.stdin.buffer).items():
    data = body.encode()
    for cut in range(8, len(data)):
        texts = []
        scanner = ttft_lens._Scanner(texts.append, ttft_lens.default_text_of)
        scanner.feed_body(data[:cut])
        scanner.feed_body(data[cut:], True)
        found.add((name, *texts))
print(json.dumps(sorted(found)))`;
  const { stdout, stderr } = python(['-c', program], JSON.stringify(STREAM_BODIES));
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual(
    Object.keys(STREAM_BODIES)
      .sort()
      .map((name) => [name, '首', 'b']),
  );
});

it.each([
  ['an async stream, over gRPC', '/chat/CANARY', ['grpc'], 'POST /chat/{user}'],
  ['a stream that starts when it is read', '/chat/CANARY?lazy=true', [], 'POST /chat/{user}'],
  ["a framework's own server span", '/chat/CANARY', ['instrumented'], 'POST /instrumented'],
])('marks t4, t5 and t6 with %s', async (_, route, flags, name) => {
  const seen = await (await service(flags))(route);
  const { request, spans, body, file, set } = seen;
  expectTrueMarks(seen);
  expect(request).toMatchObject({ name, status: 'ok', inputTokens: 12, outputTokens: WORDS });
  expect(request.metric('forwarding').ms).toBeLessThan(GAP_MS);
  expect(request.metric('timePerOutputToken').ms).toBeGreaterThan(GAP_MS / 2);
  expect(file).toContain('ttft.last_content.forwarded');
  expect(file).not.toContain('CANARY');
  expect(body).toMatch(/"Searching"\}\n\n: server-timing ttft\.before_model;.*ttft\.application;dur=[\d.]+\n\ndata: /);
  expect(JSON.stringify(diagnose(set).missingEvidence)).not.toContain('ttft_lens');

  const parentOf = (child) =>
    spans.find(({ spanId }) => spanId === spans.find((one) => one.name === child).parentSpanId);
  expect(['sdk', 'own_work', 'generate_answer'].map((child) => parentOf(child).name)).toEqual([
    'generate_answer',
    name,
    name,
  ]);
});

it('marks a synchronous stream, which the server reads on other threads', async () => {
  const seen = await (await service())('/sync');
  expectTrueMarks(seen);
  expect(seen.body).toContain('ttft.model_call;dur=');
});

it('tells text that the application held from the wait for the model', async () => {
  const seen = await (await service())('/chat/a?hold_ms=400');
  expectTrueMarks(seen);
  expect(seen.request.metric('forwarding').ms).toBeGreaterThan(400 - ROUNDING_MS);
});

it("marks t5 when Starlette's compressor lets the text go", async () => {
  const seen = await (await service(['gzip']))('/chat/a?media_type=text/plain');
  expect(seen.reply.headers.get('content-encoding')).toBe('gzip');
  expectTrueMarks(seen);
  // Some versions of the compressor hold the text, and some flush it. The client saw which.
  expect(seen.request.metric('application').ms).toBeGreaterThan(seen.truth.clientMs - (WORDS - 1) * GAP_MS);
  expect(seen.body).not.toContain('server-timing');
});

it('marks an answer that is sent whole, and gives its timings in a header', async () => {
  const seen = await (await service())('/whole');
  expectTrueMarks(seen);
  expect(totalsOf(seen.request)['stream-buffering']).toBeGreaterThan((WORDS - 1) * GAP_MS);
  expect(seen.reply.headers.get('server-timing')).toMatch(
    /^ttft\.before_model;dur=[\d.]+, ttft\.model_call;dur=[\d.]+$/,
  );
});

it('takes neither an error page nor another route for an answer', async () => {
  const failed = await (await service([], 429))('/whole');
  expect([failed.body, failed.request.status]).toEqual(['{"text":"RateLimitError"}', 'error']);
  const other = await (await service())('/health');
  expect(failed.file + other.file).not.toContain('ttft.first_content');
  expect(other.reply.headers.has('server-timing')).toBe(false);
});

it('records a client that leaves as cancelled', async () => {
  const seen = await (await service())('/chat/a', { leavesEarly: true });
  expectTrueMarks(seen);
  expect(seen.request.status).toBe('cancelled');
});
