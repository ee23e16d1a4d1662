import { describe, expect, it } from 'vitest';
import { chat, EPOCH_MS, figuresOf, open, otlp, post, requestOf, server, span, totalsOf } from '../traces';

const inApp = (...children) => server('POST /answer', 0, 3000, {}, children);
/** A model span from 100 to 3000 ms, so a first content at 700 is 600 ms into the call. */
const call = (name, options, children) => requestOf(inApp(span(name, 100, 3000, options, children)));
const modelCallOf = (request) => [request.signal, figuresOf(request).modelCall];
const MODEL_URL = 'https://api.test/v1/chat/completions';
const CHAT = { 'gen_ai.operation.name': 'chat' };
const AT_LEAST = ['first-chunk', [600, 2900]];
const EXACTLY = ['content', 600];
const UNKNOWN = ['none', [0, 2900]];

describe('signs of the first content', () => {
  const doStream = { 'ai.operationId': 'ai.streamText.doStream', 'ai.response.msToFirstChunk': 600 };
  const viaProvider = (version) => [
    post(MODEL_URL, 101, 2999, { attributes: { 'user_agent.original': `ai-sdk/openai/${version} runtime/node` } }),
  ];
  const version7 = { ...CHAT, 'gen_ai.client.operation.time_to_first_chunk': 0.6 };
  const inference = { attributes: { 'openinference.span.kind': 'LLM' }, events: [['First Token Stream Event', 700]] };
  const mlflow = { 'mlflow.spanType': '"CHAT_MODEL"' };
  const item = (index, ms, delta) => [
    `mlflow.chunk.item.${index}`,
    ms,
    { 'mlflow.chunk.value': JSON.stringify({ choices: [{ delta }] }) },
  ];
  const headersAt = (ms) => [post(MODEL_URL, 100, ms, { scope: 'opentelemetry.instrumentation.httpx' })];
  const openLit = { ...CHAT, 'gen_ai.server.time_to_first_token': 0.2 };
  const started = JSON.stringify(new Date(EPOCH_MS + 700).toISOString().replace('Z', '000Z'));

  it.each([
    [
      'the GenAI attribute, in seconds',
      { attributes: { ...CHAT, 'gen_ai.response.time_to_first_chunk': 0.6 } },
      [],
      AT_LEAST,
    ],
    ['Vercel with no sign of its provider', { attributes: doStream }, [], AT_LEAST],
    ['Vercel with a provider that passes the role chunk on', { attributes: doStream }, viaProvider('3.0.81'), AT_LEAST],
    ['Vercel with a provider that holds it back', { attributes: doStream }, viaProvider('3.0.82'), EXACTLY],
    ['Vercel 7 with its old names', { attributes: doStream, events: [['ai.stream.firstChunk', 2999]] }, [], EXACTLY],
    ['Vercel 7', { scope: 'gen_ai', attributes: version7 }, [], EXACTLY],
    [
      'Vercel 7 with reasoning',
      { scope: 'gen_ai', attributes: { ...version7, 'gen_ai.usage.reasoning.output_tokens': 9 } },
      [],
      AT_LEAST,
    ],
    ['pydantic-ai, under the same name', { scope: 'pydantic-ai', attributes: version7 }, [], AT_LEAST],
    ['OpenInference', inference, [], AT_LEAST],
    ['Envoy AI Gateway, which looks the same', { ...inference, scope: 'envoyproxy/ai-gateway' }, [], UNKNOWN],
    [
      'OpenLLMetry',
      { attributes: CHAT, events: [700, 900].map((ms) => ['llm.content.completion.chunk', ms]) },
      [],
      AT_LEAST,
    ],
    [
      'Langfuse, in JSON quotes',
      {
        attributes: {
          'langfuse.observation.type': 'generation',
          'langfuse.observation.completion_start_time': started,
        },
      },
      [],
      AT_LEAST,
    ],
    [
      'MLflow tokens',
      {
        attributes: mlflow,
        events: [
          ['new_token', 300, { token: '' }],
          ['new_token', 700, { token: 'a' }],
        ],
      },
      [],
      EXACTLY,
    ],
    [
      'MLflow chunks',
      { attributes: mlflow, events: [item(0, 300, { role: 'assistant' }), item(1, 700, { content: 'a' })] },
      [],
      EXACTLY,
    ],
    [
      'MLflow chunks whose first were dropped',
      { attributes: mlflow, events: [item(40, 700, { content: 'a' })] },
      [],
      ['none', [0, 600]],
    ],
    ['OpenLIT, whose clock starts at the headers', { attributes: openLit }, headersAt(500), AT_LEAST],
    ['httpx, which ends at the headers', { attributes: CHAT }, headersAt(700), ['first-byte', [600, 2900]]],
    [
      'a call that is not streamed',
      { attributes: { ...CHAT, 'gen_ai.request.stream': false } },
      [],
      ['not-streamed', 2900],
    ],
    [
      "LiteLLM's False",
      { scope: 'litellm', attributes: { ...CHAT, 'llm.is_streaming': 'False' } },
      [],
      ['not-streamed', 2900],
    ],
    [
      "LangChain's stream: false, which it says while streaming",
      { attributes: { ...inference.attributes, 'llm.invocation_parameters': '{"stream":false}' } },
      [],
      UNKNOWN,
    ],
    ['chunk offsets', { attributes: { ...CHAT, 'ttft.chunk_offsets_ms': [600, 650] } }, [], EXACTLY],
  ])('%s', (_, options, children, expected) => {
    expect(modelCallOf(call('model', options, children))).toEqual(expected);
  });

  it("takes the end of Logfire's span for the headers, and drops its placeholders", () => {
    const name = 'Chat Completion with {request_data[model]!r}';
    const attributes = (type) => ({
      attributes: { 'logfire.span_type': type, request_data: '{"model":"m","stream":true}' },
    });
    const request = requestOf(
      inApp(span(name, 100, 700, attributes('span')), span(name, 900, 900, attributes('pending_span'))),
    );
    expect(modelCallOf(request)).toEqual(['first-byte', [600, 2900]]);
  });

  it('takes a write after the model answered as a lower bound, and skips status frames before it', () => {
    const send = (ms) =>
      span('POST /answer http send', ms, ms, { attributes: { 'asgi.event.type': 'http.response.body' } });
    const request = requestOf(inApp(...headersAt(400), ...[50, 300, 900, 940, 1100, 2999, 2999.5].map(send)));
    expect(figuresOf(request)).toMatchObject({ application: [900, 3000], modelCall: [300, 2900] });
    expect(request.ledger().at(-1)).toMatchObject({ part: 'model-call', slices: ['T4', 'T5'], ms: 500 });
  });

  it('measures the pace of the answer from its chunks', () => {
    const request = call('model', {
      attributes: { ...CHAT, 'gen_ai.usage.output_tokens': 11, 'ttft.chunk_offsets_ms': [600, 650, 1050, 1200] },
    });
    expect(figuresOf(request)).toMatchObject({ timePerOutputToken: 60, interChunk: 200, longestStall: 400 });
  });
});

describe('engines', () => {
  const latency = (seconds) =>
    Object.fromEntries(Object.entries(seconds).map(([key, value]) => [`gen_ai.latency.${key}`, value]));
  const engine = (name, attributes, options = {}, children = []) =>
    server(name, 0, 2000, { service: 'engine', attributes, ...options }, children);

  it("shows vLLM's time beyond its queue and prefill", () => {
    const request = requestOf(
      engine('llm_request', latency({ time_to_first_token: 0.5, time_in_queue: 0.1, time_in_model_prefill: 0.37 })),
    );
    expect(totalsOf(request, 'label')).toEqual({ 'engine intake': 30, 'engine queue': 100, prefill: 370 });
    expect(figuresOf(request)).toMatchObject({
      engine: 500,
      application: null,
      modelCall: null,
      T3: 130,
      T4: 370,
      T5: null,
    });
  });

  it("takes TensorRT-LLM's −1 as unknown, not as zero", () => {
    const request = requestOf(
      engine('llm_request', latency({ time_to_first_token: 0.5, time_in_queue: -1, kv_cache_transfer_time: 0 })),
    );
    expect(request.producers).toContain('tensorrt-llm');
    expect(figuresOf(request)).toMatchObject({ engine: 500, T3: [0, 500], T4: [0, 500] });
  });

  it("takes SGLang's queue from its stages, once for all ranks, since its prefill attribute includes it", () => {
    const rank = () =>
      span('Scheduler', 0, 2000, {}, [span('prefill_waiting', 20, 320), span('prefill_forward', 320, 490)]);
    const attributes = latency({ time_to_first_token: 0.5, time_in_model_prefill: 0.48 });
    const request = requestOf(span(' Req 1a2b3c4d', 0, 2000, { scope: 'sglang server', attributes }, [rank(), rank()]));
    expect(totalsOf(request, 'label')).toEqual({ 'engine intake': 30, 'engine queue': 300, prefill: 170 });
  });

  it("reads Dynamo's milliseconds from text", () => {
    const request = requestOf(
      engine('http-request', { ttft_ms: '412.50', avg_itl_ms: '20.00', input_tokens: 90, output_tokens: 11 }),
    );
    expect(figuresOf(request)).toMatchObject({ engine: 412.5, timePerOutputToken: 20 });
    expect(request.inputTokens).toBe(90);
  });

  it("reads TGI's queue with its unit, and claims no prefill", () => {
    const tgi = engine('generate_stream', { validation_time: '500µs', queue_time: '1.2s', inference_time: '799.5ms' });
    const request = requestOf(inApp(chat(100, 2110, { firstContentMs: 1500 }, [tgi])));
    expect(totalsOf(request)).toEqual({ 'uninstrumented-gap': 100, 'engine-queue': 1200.5, 'model-call': 199.5 });
    expect(figuresOf(request).T4).toEqual([0, 199.5]);
  });

  it("reads Triton's queue from two spans, and only under a model call", () => {
    const compute = span('compute', 300, 2000, { scope: 'triton-server', events: [['COMPUTE_START', 300]] });
    const triton = engine('InferRequest', {}, { scope: 'triton-server' }, [
      span('m', 0, 2000, { scope: 'triton-server', events: [['QUEUE_START', 20]] }, [compute]),
    ]);
    expect(totalsOf(requestOf(inApp(chat(100, 2110, {}, [triton]))))['engine-queue']).toBe(280);
    expect(open(otlp(triton)).requests[0].llm).toBe(false);
  });

  it('does not take an engine that serves embeddings for the model call', () => {
    const embedding = post('http://engine/v1/embeddings', 0, 90, {}, [
      engine('llm_request', latency({ time_to_first_token: 0.05 })),
    ]);
    expect(figuresOf(requestOf(inApp(embedding, chat(100, 3000, { firstContentMs: 700 }))))).toMatchObject({
      modelCall: 600,
      engine: null,
    });
  });
});

describe('what a span is', () => {
  it("goes by LangSmith's kind, not by its operation name", () => {
    const run = (kind, operation, startMs, endMs) =>
      span(kind, startMs, endMs, { attributes: { 'langsmith.span.kind': kind, 'gen_ai.operation.name': operation } });
    const request = requestOf(
      inApp(run('retriever', 'embeddings', 0, 200), run('prompt', 'chat', 200, 230), run('llm', 'chat', 230, 3000)),
    );
    expect(totalsOf(request, 'step')).toEqual({ retrieval: 200, context: 30 });
  });

  it('does not take a step that names its model for a model call', () => {
    const retrieval = span('retrieve', 0, 100, { attributes: { 'gen_ai.request.model': 'bge-m3' } });
    expect(figuresOf(requestOf(inApp(retrieval, chat(100, 3000)))).retrieval).toBe(100);
  });

  it("uses Envoy's event for the moment that it relayed the request", () => {
    const application = server('POST /answer', 0, 2000, { service: 'app' }, [chat(0, 2000, { firstContentMs: 500 })]);
    const envoy = {
      service: 'envoy',
      attributes: { upstream_cluster: 'app' },
      events: [['first_upstream_tx_byte_sent', 80]],
    };
    expect(totalsOf(requestOf(server('ingress', 0, 2100, envoy, [application])))['gateway-queue']).toBe(80);
  });

  it("counts Langfuse's cached tokens into the input", () => {
    const usage = JSON.stringify({ input: 100, input_cached_tokens: 900, output: 20, total: 1020 });
    const request = call('model', {
      attributes: { 'langfuse.observation.type': 'generation', 'langfuse.observation.usage_details': usage },
    });
    expect(request).toMatchObject({ inputTokens: 1000, outputTokens: 20, call: { cachedInputTokens: 900 } });
  });

  it("follows a team's own names", () => {
    const root = server('POST /answer', 0, 3000, { attributes: { 'acme.size': 812 }, events: [['flushed', 750]] }, [
      span('lookup:kb', 0, 90),
      span('ask', 100, 3000, { attributes: { 'acme.first_s': 0.6 } }),
    ]);
    const names = {
      spans: { 'lookup:*': 'retrieval', ask: 'model-call' },
      events: { flushed: 'first-content-forwarded' },
      attributes: { 'acme.first_s': 'first-content-seconds', 'acme.size': 'input-tokens' },
    };
    expect(open(otlp(root)).requests[0].llm).toBe(false);
    const request = requestOf(root, { names });
    expect(figuresOf(request)).toMatchObject({ application: 750, modelCall: 600, retrieval: 90 });
    expect(request.inputTokens).toBe(812);
  });

  it.each([
    { names: { events: { flushed: 'first-content-forwarded' } } },
    { firstContentEvents: [{ event: 'flushed' }] },
  ])("gives a team's own event as the evidence of forwarding: %j", (settings) => {
    const root = server('POST /answer', 0, 3000, { events: [['flushed', 750]] }, [chat(100, 3000)]);
    expect(requestOf(root, settings).metric('application')).toMatchObject({ ms: 750, evidence: 'flushed' });
  });

  it("gives a team's own event as the evidence of the paint", () => {
    const names = { events: { shown: 'first-content-painted' } };
    const root = span('send message', 0, 3000, { service: 'web', events: [['shown', 900]] }, [
      span('POST', 10, 3000, { service: 'web', kind: 'client', attributes: { 'http.request.method': 'POST' } }, [
        inApp(chat(100, 2900)),
      ]),
    ]);
    expect(requestOf(root, { names }).metric('perceived')).toMatchObject({ ms: 900, evidence: 'shown' });
  });

  it('takes a named event as the first content', () => {
    const root = inApp(
      chat(100, 3000, {
        events: [
          ['token', 700],
          ['token', 800],
        ],
      }),
    );
    expect(modelCallOf(requestOf(root, { firstContentEvents: [{ event: 'token' }] }))).toEqual(EXACTLY);
  });
});
