import { describe, expect, it } from 'vitest';
import { timelineOf } from '../../../src/core/requests';
import { chat, figuresOf, open, otlp, post, problemsOf, requestOf, server, span, totalsOf } from '../traces';

const forwarded = (ms) => ({ events: [['ttft.first_content.forwarded', ms]] });
const MODEL_URL = 'https://api.test/v1/chat/completions';
const BROWSER = { service: 'web', resource: { 'telemetry.sdk.language': 'webjs' } };

function vllm(startMs, endMs, queueMs, prefillMs, intakeMs = 0) {
  const attributes = {
    'gen_ai.latency.time_in_queue': queueMs / 1000,
    'gen_ai.latency.time_in_model_prefill': prefillMs / 1000,
    'gen_ai.latency.time_to_first_token': (intakeMs + queueMs + prefillMs) / 1000,
  };
  return server('llm_request', startMs, endMs, { service: 'vllm', skewMs: -3_600_000, attributes });
}

describe('the whole chain', () => {
  // key press 0 · fetch 30 · connected 250 · gateway 270–330 · app 335 · t3 635 · t4 1135 · t5 1155 · received 1200 · painted 1260
  const network = [
    ['fetchStart', 30],
    ['domainLookupStart', 40],
    ['domainLookupEnd', 60],
    ['connectStart', 60],
    ['secureConnectionStart', 100],
    ['connectEnd', 250],
    ['requestStart', 250],
    ['responseStart', 700],
  ];
  const chain = ({ marks = true } = {}) =>
    span(
      'keydown',
      0,
      2,
      {
        ...BROWSER,
        events: marks
          ? [
              ['ttft.first_content.received', 1200],
              ['ttft.first_content.painted', 1260],
            ]
          : [],
      },
      [
        post('https://chat.test/answer', 30, 3050, { events: network }, [
          server('ingress', 270, 3020, { service: 'gateway', skewMs: 90_000 }, [
            post('http://app/answer', 330, 3010, {}, [
              server('POST /answer', 335, 3005, { service: 'app', skewMs: -500, ...(marks && forwarded(1155)) }, [
                span('retrieve_documents', 355, 600),
                chat(635, 3000, { firstContentMs: 1135 }, [vllm(645, 2990, 70, 400, 10)]),
              ]),
            ]),
          ]),
        ]),
      ],
    );

  it('gives every scope and slice, with four clocks', () => {
    const request = requestOf(chain());
    expect(request).toMatchObject({ name: 'POST /answer', gatewayCount: 1, scope: 'perceived' });
    expect(request.connection).toMatchObject({ reused: false, dnsMs: 20, connectMs: 190, tlsMs: 150 });
    expect(figuresOf(request)).toMatchObject({
      perceived: 1260,
      client: 1170,
      application: 820,
      modelCall: 500,
      engine: 480,
      retrieval: 245,
      contextAssembly: 35,
      forwarding: 20,
      total: 3050,
      T1: 40,
      T2: 210,
      // 60 in the gateway, 300 in the application and 80 in the engine; 90 more is on the network, one way or the other.
      T3: [440, 530],
      T4: 400,
      T5: [20, 110],
      T6: 60,
    });
  });

  it('claims only what is left when the marks are missing', () => {
    const figures = figuresOf(requestOf(chain({ marks: false })));
    // Known: 30 before the fetch, 220 until it left, 60 in the gateway and 800 until t4.
    expect(figures).toMatchObject({
      perceived: [1110, null],
      client: [1080, 3020],
      application: [800, 2670],
      T4: 400,
      T6: null,
    });
    // The fetch waited 2800 and the application took 2670, so the way up cannot have taken more than 130.
    expect(figures.T3).toEqual([440, 400 + 130]);
  });

  it('draws each server under its own segments, and can put it back where its clock had it', () => {
    const set = open(otlp(chain()));
    const { rows, marks, segments } = timelineOf(set, set.requests[0]);
    const markAt = Object.fromEntries(marks.map(({ key, atMs }) => [key, atMs]));
    expect(markAt).toEqual({ t0: 310, t1: 330, t2: 575, t3: 610, t4: 1110, t5: 1130, t7: 1260 });
    const application = rows.find((row) => row.service === 'app');
    expect(application.startMs).toBe(markAt.t0);
    expect(application.startMs - application.shiftMs).toBe(335 - 500);
    const prefill = segments.find(({ part }) => part === 'prefill');
    expect(rows.find(({ label }) => label === 'prefill')).toMatchObject({
      startMs: prefill.startMs,
      durationMs: 400,
      reported: true,
    });
    expect(set.sources.clockOffsets.map(({ callee }) => callee)).toEqual(['gateway', 'app', 'vllm']);
  });

  it('counts a CORS preflight as pre-flight, and the connection that it opened as T2', () => {
    const opened = [
      ['fetchStart', 0],
      ['domainLookupStart', 5],
      ['domainLookupEnd', 15],
      ['connectEnd', 115],
    ];
    const reused = [
      ['fetchStart', 0],
      ['domainLookupStart', 0],
      ['connectEnd', 0],
      ['requestStart', 200],
      ['ttft.first_content.received', 900],
    ];
    const request = requestOf(
      post('https://chat.test/answer', 0, 2000, { ...BROWSER, events: reused }, [
        span('CORS Preflight', 0, 200, { events: opened }),
      ]),
    );
    expect(totalsOf(request, 'step')).toMatchObject({ 'browser-queue': 5, dns: 10, tls: 100, 'cors-preflight': 85 });
    expect(figuresOf(request)).toMatchObject({ client: 900, T2: 110 });
  });

  it.each([
    ['send message', 'perceived', 30],
    ['documentLoad', 'client', null],
  ])("takes a page's span %s around the fetch for scope %s", (name, scope, T1) => {
    const fetch = post('https://chat.test/answer', 30, 2000, { events: [['ttft.first_content.received', 900]] });
    const request = requestOf(span(name, 0, 2000, BROWSER, [fetch]));
    expect([request.scope, figuresOf(request).T1, figuresOf(request).client]).toEqual([scope, T1, 870]);
  });

  it('is a lower bound for the client where there is a gateway and no client', () => {
    const application = server('POST /answer', 110, 2000, { service: 'app', ...forwarded(700) }, [
      chat(200, 1990, { firstContentMs: 690 }),
    ]);
    const request = requestOf(
      server('ingress', 0, 2010, { service: 'gateway' }, [post('http://app/answer', 100, 2005, {}, [application])]),
    );
    expect(request.scope).toBe('client');
    expect(figuresOf(request)).toMatchObject({ client: [690, null], application: 590, T1: null, T2: null, T4: 490 });
    expect(totalsOf(request)['gateway-queue']).toBe(100);
  });

  it('gives a gateway with a single span its share of what the client saw', () => {
    const application = server('POST /answer', 620, 2000, { service: 'app', ...forwarded(1120) }, [
      chat(620, 2000, { firstContentMs: 1120 }),
    ]);
    const fetch = post(
      'https://chat.test/answer',
      0,
      2020,
      { ...BROWSER, events: [['ttft.first_content.received', 1140]] },
      [server('nginx', 20, 2000, { service: 'nginx' }, [application])],
    );
    expect(totalsOf(requestOf(fetch))).toEqual({ 'model-call': 500, 'gateway-queue': 600, network: 40 });
  });
});

describe('the critical path', () => {
  const around = (...steps) =>
    requestOf(server('POST /answer', 0, 2000, {}, [...steps, chat(500, 2000, { firstContentMs: 900 })]));

  it('follows the parallel step that ended last, and leaves out what still runs at t3', () => {
    const request = around(span('keyword', 10, 200), span('vector', 10, 480), span('audit', 5, 1900));
    expect(totalsOf(request, 'label')).toMatchObject({ 'before vector': 10, vector: 470, 'before the model call': 20 });
    expect(Object.keys(totalsOf(request, 'label'))).toHaveLength(4);
  });

  it('keeps a step that overlaps the next by a rounding', () => {
    expect(totalsOf(around(span('a', 0, 200.8), span('b', 200, 500)), 'label')).toMatchObject({ a: 200, b: 300 });
  });

  it('gives a hop to the callee, and names both services', () => {
    const search = server('POST /find', 0, 300, { service: 'search', skewMs: 77_000 }, [span('scan', 50, 300)]);
    const hop = around(post('http://search/find', 100, 500, {}, [search]))
      .ledger()
      .filter(({ caller }) => caller);
    expect(hop).toMatchObject([{ label: 'app → search', service: 'search', part: 'app-step', ms: 100 }]);
  });

  it('names an HTTP call for the SDK span around it, also where the two are siblings', () => {
    const sdk = span('OpenAI Embeddings', 0, 301, { attributes: { 'openinference.span.kind': 'EMBEDDING' } });
    expect(totalsOf(around(sdk, post('https://api.test/v1/embeddings?key=1', 20, 300)), 'label')).toMatchObject({
      'OpenAI Embeddings': 301,
    });
  });

  it('runs to the end where there is no model call, through a filter that encloses its sibling', () => {
    const call = span('HTTP GET', 40, 99, {}, [span('/orders/12345', 0, 50, { service: 'orders' })]);
    const [request] = open(otlp(span('/api', 0, 100, {}, [span('AuthFilter.handle', 0, 100), call]))).requests;
    expect(request).toMatchObject({ llm: false, scope: 'total' });
    expect(request.metric('total').ms).toBe(100);
    expect(totalsOf(request, 'label')).toEqual({ 'AuthFilter.handle': 41, 'app → orders': 9, '/orders/{id}': 50 });
  });

  it('names a step that calls itself 50,000 times over before the model', () => {
    let deep = span('plan', 0, 500);
    for (let depth = 0; depth < 50_000; depth++) deep = span('plan', 0, 500, {}, [deep]);
    const root = server('POST /ask', 0, 1000, forwarded(800), [deep, chat(500, 990, { firstContentMs: 800 })]);
    expect(totalsOf(open(otlp(root)).requests[0], 'part')).toEqual({ 'app-step': 500, 'model-call': 300 });
  });

  it('does not recurse on a deep chain', () => {
    let deep = chat(10, 1000, { firstContentMs: 400 });
    for (let depth = 0; depth < 20_000; depth++) deep = span('wrap', 0, 1000, {}, [deep]);
    const set = open(otlp(deep));
    expect(figuresOf(set.requests[0]).application).toEqual([400, 1000]);
    expect(timelineOf(set, set.requests[0]).rows.at(-1).depth).toBe(20_000);
  });
});

describe('the answering call', () => {
  const toolCall = { attributes: { 'gen_ai.response.finish_reasons': ['tool_calls'] } };
  const output = (text) => ({
    attributes: { 'gen_ai.output.messages': JSON.stringify([{ parts: [{ content: text }] }]) },
  });
  const rootOutput = (text) => ({
    attributes: { 'openinference.span.kind': 'CHAIN', 'output.value': JSON.stringify({ answer: text }) },
  });
  const chosen = (request) => [request.call.rule, request.metric('beforeModelCall').ms];
  const withGrader = (options = {}, answer = {}) =>
    server('POST /answer', 0, 3000, options, [
      span('generate', 100, 2000, {}, [chat(100, 2000, answer)]),
      chat(2100, 2900, output('a fine and grounded answer')),
    ]);

  it('is the last that asks for no tool', () => {
    const calls = [chat(0, 400, toolCall), chat(900, 2000), chat(2100, 2900, toolCall)];
    const [request] = open(otlp(server('POST /answer', 0, 3000, {}, calls))).at('final-answer').requests;
    expect(chosen(request)).toEqual(['last-call', 900]);
    expect(totalsOf(request)['prior-model-call']).toBe(400);
  });

  it("is the one whose output is the root's", () => {
    expect(
      chosen(requestOf(withGrader(rootOutput('refunds take thirty days'), output('refunds take thirty days')))),
    ).toEqual(['output-match', 100]);
  });

  it('is the one that the marks point to', () => {
    expect(chosen(requestOf(withGrader(forwarded(700))))).toEqual(['marks', 100]);
    expect(chosen(requestOf(withGrader({}, { firstContentMs: 600 })))).toEqual(['marks', 100]);
  });

  it('is the one that a setting names, before all else', () => {
    expect(chosen(requestOf(withGrader(), { answeringCalls: [{ span: 'gener*' }] }))).toEqual(['setting', 100]);
    const unsettled = requestOf(withGrader(), { answeringCalls: [{ route: '/other', span: 'generate' }] });
    expect([unsettled.call.rule, figuresOf(unsettled).beforeModelCall]).toEqual(['last-call', [100, 2100]]);
  });

  it('starts at its last attempt, also inside one SDK span', () => {
    const attempts = [post(MODEL_URL, 100, 180, { status: 429 }), post(MODEL_URL, 700, 2000)];
    const request = requestOf(
      server('POST /answer', 0, 2000, {}, [chat(100, 2000, { firstContentMs: 1000 }, attempts)]),
    );
    expect(totalsOf(request)).toEqual({ 'uninstrumented-gap': 100, retries: 600, 'model-call': 300 });
    expect(request.call).toMatchObject({ retries: 1, rateLimited: true, fellBack: false });
  });

  it('knows a fallback to another model', () => {
    const first = chat(0, 300, { failed: true, attributes: { 'gen_ai.request.model': 'big' } });
    const request = requestOf(server('POST /answer', 0, 2000, {}, [first, chat(350, 2000, { firstContentMs: 900 })]));
    expect(request).toMatchObject({ status: 'ok', call: { retries: 1, fellBack: true } });
    expect(totalsOf(request).retries).toBe(350);
  });

  it('has no first content where it failed', () => {
    const request = requestOf(server('POST /answer', 0, 310, {}, [chat(100, 300, { failed: true })]));
    expect(request).toMatchObject({ status: 'error', unresolvedMs: 0 });
    expect(figuresOf(request).application).toEqual([100, null]);
  });

  it("counts a proxy's call and the engine behind it as the same call", () => {
    const proxy = server('POST /v1/chat/completions', 0, 1800, { service: 'proxy' }, [
      post(MODEL_URL, 150, 1790, {}, [vllm(160, 1780, 50, 300)]),
    ]);
    const request = requestOf(
      server('POST /answer', 0, 2000, {}, [
        chat(100, 2000, { firstContentMs: 700 }, [post(MODEL_URL, 101, 1999, {}, [proxy])]),
      ]),
    );
    expect(totalsOf(request)).toEqual({
      'uninstrumented-gap': 100,
      'gateway-queue': 150,
      'engine-queue': 50,
      prefill: 300,
      network: 100,
    });
    expect(request.labels.service).toBe('app');
  });

  it('is not the relay of a gateway in front of an application that speaks the same API', () => {
    const route = { attributes: { 'http.request.method': 'POST', 'url.path': '/v1/chat/completions' } };
    const application = server('POST', 50, 2000, { service: 'app', ...route }, [
      span('search', 50, 400),
      chat(400, 2000, { firstContentMs: 900 }),
    ]);
    const request = requestOf(
      server('POST', 0, 2010, { service: 'gateway', ...route }, [post(MODEL_URL, 40, 2005, {}, [application])]),
    );
    expect(figuresOf(request)).toMatchObject({ modelCall: 500, retrieval: 350 });
  });

  it('separates reasoning from the wait for the first output', () => {
    const call = chat(100, 4000, { firstContentMs: 2500, events: [['ttft.first_output.received', 500]] });
    const request = requestOf(server('POST /answer', 0, 4000, forwarded(2500), [call]));
    expect(figuresOf(request)).toMatchObject({ modelCall: 2400, firstOutput: 500, T4: 2400 });
    expect(totalsOf(request, 'step').reasoning).toBe(2000);
  });

  it('is not needed for an answer from a cache that the server marks', () => {
    const request = requestOf(
      server('POST /answer', 0, 60, forwarded(50), [
        span('cache lookup', 5, 45, { attributes: { 'cache.hit': true } }),
      ]),
    );
    expect(request).toMatchObject({ call: null, labels: { cache: 'hit' } });
    expect(figuresOf(request)).toMatchObject({ application: 50, modelCall: null, T3: 50 });
  });
});

describe('requests in a trace', () => {
  const turn = (startMs) =>
    span('click', startMs, startMs + 1, {}, [
      post('https://chat.test/answer', startMs + 20, startMs + 1000, {}, [
        server('POST /answer', startMs + 30, startMs + 990, { service: 'app' }, [
          chat(startMs + 100, startMs + 990, { firstContentMs: startMs + 500 }),
        ]),
      ]),
    ]);

  it('are one for each turn of a page session', () => {
    const set = open(otlp(span('session', 0, 60_000, BROWSER, [turn(5000), turn(20_000), turn(40_000)])));
    expect(set.requests.map((request) => figuresOf(request).perceived)).toEqual(Array(3).fill([490, null]));
    expect(new Set(set.requests.map(({ id }) => id)).size).toBe(3);
    for (const request of set.requests) expect(timelineOf(set, request).rows).toHaveLength(4);
  });

  it('are one where the root had not ended when the file was written', () => {
    const lines = otlp(
      server('POST /answer', 0, 2000, {}, [span('search', 50, 300), chat(320, 2000, { firstContentMs: 900 })]),
    ).split('\n');
    const set = open(lines.slice(1).join('\n'));
    expect(set.requests).toHaveLength(1);
    expect(figuresOf(set.requests[0])).toMatchObject({
      application: [850, null],
      modelCall: 580,
      total: [1950, null],
      T3: [270, null],
    });
    expect(problemsOf(set)).toEqual([expect.stringContaining('parent')]);
  });

  it('believe the caller, and say so, where a callee reports more time than the caller waited', () => {
    const set = open(otlp(chat(0, 2000, { firstContentMs: 300 }, [vllm(0, 1990, 100, 400)])));
    expect(totalsOf(set.requests[0])).toEqual({ 'engine-queue': 100, prefill: 200 });
    expect(set.problems).toHaveLength(1);
  });
});

it('takes the start of a lone span whose parent is missing as a bound for the arrival', () => {
  const tree = (top, options) => top('answer', 0, 900, options, [chat(200, 900, { firstContentMs: 500 })]);
  const lost = { parentId: 'ee'.repeat(8) };
  expect(figuresOf(requestOf(tree(span, lost)))).toMatchObject({ T3: [200, null], beforeModelCall: [200, null] });
  // A server's parent is its caller, and a root has none.
  for (const whole of [tree(server, lost), tree(span, {})])
    expect(figuresOf(requestOf(whole))).toMatchObject({ T3: 200, beforeModelCall: 200 });
});
