import { describe, expect, it } from 'vitest';
import { parseServerTiming } from '../../../src/core/producers/har/server-timing';
import { timelineOf } from '../../../src/core/requests';
import {
  chat,
  delta,
  entry,
  figuresOf,
  har,
  open,
  otlp,
  post,
  requestOf,
  server,
  span,
  sse,
  totalsOf,
  TRACE_ID,
} from '../traces';

const turn = (options, settings) => requestOf(har(entry(options)), settings);
const clientOf = (options, settings) => figuresOf(turn(options, settings)).client;

describe('stream shapes', () => {
  const gemini = (part, usageMetadata) => ({ candidates: [{ content: { parts: [part] } }], usageMetadata });
  const dashScope = (message, usage) => ({
    output: { choices: [{ message, finish_reason: 'null' }] },
    usage,
    request_id: 'r',
  });
  const anthropic = (type, fields) => ({ type, ...fields });
  // Each opens with no content at 150 ms, reasons at 400 and has its first text at 900, for 1000 tokens in and 50 out.
  const shapes = {
    OpenAI: [
      delta({ role: 'assistant', content: '' }),
      delta({ reasoning: 'hm' }),
      delta({ content: 'a' }, { usage: { prompt_tokens: 1000, completion_tokens: 50 } }),
    ],
    Responses: [
      { type: 'response.created' },
      { type: 'response.reasoning_summary_text.delta', delta: 'hm' },
      { type: 'response.output_text.delta', delta: 'a' },
      { type: 'response.completed', response: { usage: { input_tokens: 1000, output_tokens: 50 } } },
    ],
    Anthropic: [
      anthropic('message_start', {
        message: {
          usage: { input_tokens: 10, cache_read_input_tokens: 900, cache_creation_input_tokens: 90, output_tokens: 1 },
        },
      }),
      anthropic('content_block_delta', { delta: { type: 'thinking_delta', thinking: 'hm' } }),
      anthropic('content_block_delta', { delta: { type: 'text_delta', text: 'a' } }),
      anthropic('message_delta', { usage: { output_tokens: 50 } }),
    ],
    Gemini: [
      gemini({ text: '' }),
      gemini({ text: 'hm', thought: true }),
      gemini({ text: 'a' }, { promptTokenCount: 1000, candidatesTokenCount: 20, thoughtsTokenCount: 30 }),
    ],
    DashScope: [
      dashScope({ content: '' }),
      dashScope({ reasoning_content: 'hm' }),
      dashScope({ content: [{ text: 'a' }] }, { input_tokens: 1000, output_tokens: 50 }),
    ],
    Vercel: [{ type: 'start' }, { type: 'reasoning-delta', delta: 'hm' }, { type: 'text-delta', delta: 'a' }],
  };
  const timesMs = [150, 400, 900, 1500];

  it.each(Object.entries(shapes))('%s', (name, events) => {
    const full = turn({ messages: events.map((event, at) => [timesMs[at], event]) });
    const sanitised = turn({ messages: events.map((_, at) => [timesMs[at]]), body: `: ping\n\n${sse(...events)}` });
    for (const request of [full, sanitised]) {
      expect(figuresOf(request)).toMatchObject({ client: 900, firstOutput: 400 });
      expect([request.inputTokens, request.outputTokens]).toEqual(name === 'Vercel' ? [null, null] : [1000, 50]);
    }
  });

  it("reads Ollama's nanoseconds, and its gaps from the body alone", () => {
    const line = (ms, fields) =>
      JSON.stringify({ model: 'm', created_at: `2026-01-01T00:00:00.${ms}000Z`, done: false, ...fields });
    const last = {
      done: true,
      total_duration: 15e8,
      load_duration: 9e8,
      prompt_eval_duration: 2e8,
      eval_duration: 3e8,
      eval_count: 4,
      prompt_eval_count: 9,
    };
    const body = [
      line(100, { response: 'a' }),
      line(150, { response: 'b' }),
      line(400, { response: 'c' }),
      line(401, last),
    ].join('\n');
    const request = turn({ mimeType: 'application/x-ndjson', body });
    expect(figuresOf(request)).toMatchObject({ client: [1200, 2000], T4: 200, longestStall: 250 });
    expect(request.coldStart).toBe(true);
  });

  it.each([
    ['llama.cpp', { timings: { prompt_ms: 300, prompt_n: 10, cache_n: 90 } }, { prefill: 300, 'server-wait': 600 }],
    [
      'Groq',
      { x_groq: { usage: { queue_time: 0.2, prompt_time: 0.3 } } },
      { 'engine-queue': 200, prefill: 300, 'server-wait': 400 },
    ],
    [
      'Cerebras',
      { time_info: { queue_time: 0.2, prompt_time: 0.3 } },
      { 'engine-queue': 200, prefill: 300, 'server-wait': 400 },
    ],
    [
      'Dynamo',
      { nvext: { timing: { ttft_ms: 550, prefill_wait_time_ms: 200, prefill_time_ms: 300 } } },
      { 'engine-queue': 200, 'model-call': 350, 'server-wait': 350 },
    ],
    [
      'vLLM',
      { metrics: { time_to_first_token_ms: 300, queue_time_ms: 200 } },
      { 'engine-queue': 200, prefill: 300, 'server-wait': 400 },
    ],
  ])('reads the timings of %s', (_, report, totals) => {
    expect(
      totalsOf(
        turn({
          messages: [
            [900, delta({ content: 'a' })],
            [1900, delta({}, report)],
          ],
        }),
      ),
    ).toEqual(totals);
  });

  it("knows Vercel's coded lines, which come as plain text", () => {
    const body = 'f:{"messageId":"m"}\n0:"a"\nd:{"usage":{"promptTokens":7,"completionTokens":1}}\n';
    expect(turn({ mimeType: 'text/plain', body })).toMatchObject({ inputTokens: 7, signal: 'first-byte' });
  });

  it('takes the end of a reply that is not streamed as its first content', () => {
    const body = JSON.stringify({ choices: [{ message: { content: 'a' } }], usage: { prompt_tokens: 7 } });
    const request = turn({ url: 'https://api.test/v1/chat/completions', mimeType: 'application/json', body });
    expect(request).toMatchObject({ signal: 'not-streamed', inputTokens: 7 });
    expect(request.metric(request.scope).ms).toBe(2000);
  });
});

describe("a product's own stream", () => {
  const messages = [
    [150, { type: 'plan', text: 'looking' }],
    [300, { type: 'docs', items: ['x'] }],
    ...[900, 950, 990].map((ms) => [ms, { type: 'piece', v: 'a' }]),
  ];

  it('has no upper bound but its end, unless its text is recognised', () => {
    expect(clientOf({ messages })).toEqual([150, 2000]);
    const tokens = [900, 950].map((ms) => [ms, { type: 'token', text: 'a' }]);
    expect(clientOf({ messages: [...messages.slice(0, 2), ...tokens] })).toEqual([150, 900]);
    expect(clientOf({ messages: tokens })).toBe(900);
  });

  it('is exact once the user names the event', () => {
    expect(clientOf({ messages }, { firstContentEvents: [{ route: '/answer', event: 'piece' }] })).toBe(900);
  });

  it('is a turn on any route that the user names', () => {
    const reply = { method: 'GET', mimeType: 'text/html' };
    expect(open(har(entry(reply))).requests[0].llm).toBe(false);
    expect(clientOf(reply, { answerRoutes: ['/answer'] })).toEqual([100, 2000]);
  });

  it('gives a WebSocket one request for each question', () => {
    const answer = (ms) => [0, 40, 80].map((offset) => [ms + offset, 'receive', { type: 'token', text: 'a' }]);
    const socket = [
      [100, 'send', { q: 'a' }],
      [300, 'send', { type: 'ping' }],
      ...answer(700),
      [5000, 'send', { q: 'b' }],
      ...answer(5250),
    ];
    const set = open(
      har(entry({ method: 'GET', status: 101, mimeType: '', timings: { wait: 9000, receive: 0 }, socket })),
    );
    expect(set.requests.map((request) => figuresOf(request).client)).toEqual([600, 250]);
    expect(timelineOf(set, set.requests[1]).rows).toMatchObject([{ startMs: 0, durationMs: 330 }]);
  });
});

describe('an entry', () => {
  it('has no self time in what it reports of itself', () => {
    const headers = { 'server-timing': 'queue;dur=80' };
    const set = open(har(entry({ headers, timings: { dns: 20, wait: 300, receive: 700 } })));
    const { rows } = timelineOf(set, set.requests[0]);
    expect(rows.map(({ selfMs }) => selfMs)).toEqual([1020 - 20 - 80, 20, 80]);
  });

  it("distrusts a message stamped with the request's start", () => {
    expect(
      clientOf({
        messages: [
          [0, delta({ content: 'a' })],
          [800, delta({ content: 'b' })],
        ],
      }),
    ).toEqual([100, 800]);
  });

  it('is cancelled only if it was aborted before the stream was done', () => {
    const aborted = (...events) =>
      turn({ error: 'net::ERR_ABORTED', messages: events.map((event) => [500, event]) }).status;
    expect([aborted(delta({ content: 'a' })), aborted(delta({ content: 'a' }), '[DONE]')]).toEqual(['cancelled', 'ok']);
  });

  it('finds the CORS preflight in its blocked phase', () => {
    const preflight = entry({
      method: 'OPTIONS',
      startMs: 2,
      mimeType: '',
      timings: { dns: 10, connect: 90, wait: 48, receive: 0 },
    });
    const request = requestOf(har(preflight, entry({ timings: { blocked: 152 } })));
    expect(totalsOf(request, 'step')).toMatchObject({ dns: 10, tls: 90, 'cors-preflight': 48, 'browser-queue': 4 });
    expect(request.labels.connection).toBe('new');
  });

  it("reads a gateway's headers, and never takes an upstream time for its overhead", () => {
    const headers = {
      'X-Kong-Proxy-Latency': '30',
      'x-envoy-upstream-service-time': '60',
      'cf-aig-cache-status': 'HIT',
      'x-litellm-attempted-retries': '2',
    };
    const request = turn({ headers });
    expect(totalsOf(request)).toEqual({ 'gateway-queue': 30, 'server-wait': 70 });
    expect(request).toMatchObject({ labels: { cache: 'hit' }, call: { retries: 2 } });
  });

  it("reads a team's own Server-Timing names, and ignores one that cannot fit", () => {
    const options = {
      headers: { 'server-timing': 'kb;dur=200, lb;dur=40, queue;dur=9000' },
      messages: [[900, delta({ content: 'a' })]],
    };
    expect(totalsOf(turn(options))).toEqual({ 'server-wait': 900 });
    const names = { serverTiming: { kb: 'retrieval', lb: 'gateway-queue' } };
    expect(totalsOf(turn(options, { names }))).toEqual({ 'gateway-queue': 40, 'app-step': 200, 'server-wait': 660 });
  });

  it("reads the server's marks from a comment in the stream", () => {
    const comment =
      ': server-timing ttft.before_model;dur=250, ttft.model_call;dur=500, ttft.forwarding;dur=30, ttft.application;dur=780\n\n';
    const request = turn({ body: comment + sse(delta({ content: 'a' })), messages: [[900]] });
    expect(figuresOf(request)).toMatchObject({
      client: 900,
      application: 780,
      modelCall: 500,
      T3: [250, 370],
      T4: 500,
      T5: [30, 150],
    });
  });

  it('parses Server-Timing as its specification says', () => {
    expect(parseServerTiming('a ; dur = 1.5 ; dur=9, b;desc="x,\\";dur=7", a;DUR="2"')).toMatchObject([
      { name: 'a', durationMs: 1.5 },
      { name: 'b', durationMs: undefined },
      { name: 'a', durationMs: 2 },
    ]);
  });
});

describe('a HAR with traces', () => {
  const FETCH_ID = 'f'.repeat(16);
  const application = (options = {}) =>
    server('POST /answer', 0, 1700, { service: 'app', skewMs: 50_000, ...options }, [
      chat(200, 1700, { firstContentMs: 600, attributes: { 'gen_ai.response.id': 'chatcmpl-1' } }),
    ]);
  const recorded = (options) =>
    har(
      entry({
        timings: { dns: 20, connect: 80, receive: 1800 },
        messages: [[900, delta({ content: 'a' }, { id: 'chatcmpl-1' })]],
        ...options,
      }),
    );
  const traceparent = { traceparent: `00-${TRACE_ID}-${FETCH_ID}-01` };

  it.each([
    ['traceparent', { requestHeaders: traceparent }, { parentId: FETCH_ID }],
    ['traceparent', { headers: { 'server-timing': `trace;desc=00-${TRACE_ID}-${'1'.padStart(16, '0')}-01` } }, {}],
    [
      'requestId',
      { headers: { 'x-request-id': 'r1' } },
      { attributes: { 'url.path': '/answer', 'http.request.header.x-request-id': ['r1'] } },
    ],
    ['responseId', {}, {}],
  ])('is one request, joined by %s', (kind, inHar, inTrace) => {
    const set = open([recorded(inHar), otlp(application(inTrace))]);
    expect(set.requests).toHaveLength(1);
    expect(set.sources.joins).toMatchObject({ [kind]: 1, unjoined: 0 });
    expect(totalsOf(set.requests[0])).toEqual({
      'connection-setup': 100,
      'uninstrumented-gap': 200,
      'model-call': 400,
      network: 200,
    });
    // The client had the content at 900 and sent the request at 100, so the application cannot have taken over 800.
    expect(figuresOf(set.requests[0]).application).toEqual([600, 800]);
    expect(timelineOf(set, set.requests[0]).rows.filter((row) => !row.reported)).toHaveLength(3);
  });

  it("adds the HAR's first content to the browser's key press, and counts a queue once", () => {
    const gateway = server('ingress', 0, 1790, { service: 'gateway' }, [
      post('http://app/answer', 80, 1785, {}, [application()]),
    ]);
    const browser = span('click', -300, -299, { service: 'web', resource: { 'telemetry.sdk.language': 'webjs' } }, [
      post('https://chat.test/answer', 0, 2000, { id: FETCH_ID }, [gateway]),
    ]);
    const request = requestOf([
      recorded({ requestHeaders: traceparent, headers: { 'server-timing': 'queue;dur=78' } }),
      otlp(browser),
    ]);
    expect(figuresOf(request)).toMatchObject({ perceived: [1200, null], client: 900, T1: 300, T2: 100 });
    expect(totalsOf(request)['gateway-queue']).toBe(80);
  });

  it('joins nothing by an id that two entries share', () => {
    const twice = har(...JSON.parse(recorded()).log.entries, ...JSON.parse(recorded({ startMs: 5000 })).log.entries);
    expect(open([twice, otlp(application())]).sources.joins).toMatchObject({ responseId: 0, unjoined: 2 });
  });
});

it('credits an entry to the HAR alone', () => {
  expect(open(har(entry({}))).sources.producers.map(({ id }) => id)).toEqual(['har']);
});
