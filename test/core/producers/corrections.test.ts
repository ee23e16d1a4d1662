/** Facts from producers' own sources that their attribute names do not give away. */
import { describe, expect, it } from 'vitest';
import { chat, figuresOf, open, otlp, post, requestOf, server, span } from '../traces';

const inApp = (...children) => server('POST /answer', 0, 3000, {}, children);
const call = (name, options, children) => requestOf(inApp(span(name, 100, 3000, options, children)));
const CHAT = { 'gen_ai.operation.name': 'chat' };
const MODEL_URL = 'https://api.test/v1/chat/completions';
const HTTPX = { scope: 'opentelemetry.instrumentation.httpx' };

describe('exactly 128 events with no count of dropped ones', () => {
  const events = (count, name, attributes) => Array.from({ length: count }, (_, at) => [name, 1100 + at, attributes]);
  const settings = { names: { events: { piece: 'content-chunk', text: 'first-content-received' } } };

  it.each([
    ['MLflow', { 'mlflow.spanType': '"LLM"' }, 'new_token', { token: 'a' }, 1000, [0, 1000]],
    ['LangSmith', { 'langsmith.span.kind': 'llm' }, 'new_token', { 'langsmith.token': 'a' }, 1000, [0, 1000]],
    ['OpenLLMetry', CHAT, 'llm.content.completion.chunk', {}, [1000, 2900], [0, 1003]],
    ["a team's chunks", CHAT, 'piece', {}, 1000, [0, 1000]],
    ["a team's first content, on every chunk", CHAT, 'text', {}, 1000, [0, 1000]],
  ])('may have lost their first, from %s', (_, attributes, name, fields, whole, cut) => {
    const figureOf = (count) =>
      figuresOf(
        requestOf(inApp(span('call', 100, 3000, { attributes, events: events(count, name, fields) })), settings),
      ).modelCall;
    expect([127, 128, 129].map(figureOf)).toEqual([whole, cut, whole]);
  });
});

it.each([
  ["OpenLIT's SDK wrappers, from the headers", 'openlit.instrumentation.openai', 0.2, 700],
  ["OpenLIT's LangChain handler, from the start", 'openlit.instrumentation.langchain', 0.6, 600],
  ['Strands, in milliseconds', 'strands.telemetry.tracer', 640, 640],
])('reads the time to first token of %s', (_, scope, written, ms) => {
  const attributes = { ...CHAT, 'gen_ai.server.time_to_first_token': written };
  expect(figuresOf(call('chat', { scope, attributes }, [post(MODEL_URL, 100, 600, HTTPX)])).modelCall).toEqual([
    ms,
    2900,
  ]);
});

const GENERATION = { 'langfuse.observation.type': 'generation' };

it.each([
  [{ 'langsmith.span.kind': 'llm', 'langsmith.request.streaming': false }, 2900],
  [{ ...GENERATION, 'langfuse.observation.metadata.is_stream': 'False' }, 2900],
  [{ ...GENERATION, streaming_mode: 'StreamingMode.NONE' }, 2900],
  [{ ...GENERATION, 'langfuse.observation.input': '{"messages":[],"stream":false}' }, 2900],
  [{ ...GENERATION, 'langfuse.observation.model.parameters': '{"stream":false}' }, 2900],
  [
    {
      ...GENERATION,
      'langfuse.observation.model.parameters': '{"stream":false}',
      'langfuse.observation.metadata.ls_provider': 'x',
    },
    [0, 2900],
  ],
])('knows from %j whether the reply came whole', (attributes, figure) => {
  expect(figuresOf(call('chat', { attributes })).modelCall).toEqual(figure);
});

it("counts Langfuse's cache reads and writes as input, and pydantic-ai's reasoning", () => {
  const usage = { input: 12, cache_read_input_tokens: 100, input_cache_creation: 30, output: 5, total: 147 };
  const attributes = { ...GENERATION, 'langfuse.observation.usage_details': JSON.stringify(usage) };
  expect(call('chat', { attributes }).inputTokens).toBe(142);
  expect(
    call('chat', { attributes: { ...CHAT, 'gen_ai.usage.details.reasoning_tokens': 40 } }).call.reasoningTokens,
  ).toBe(40);
});

describe('a model call with no gen_ai.*', () => {
  const bedrock = (method) => ({
    kind: 'client',
    attributes: { 'rpc.service': 'BedrockRuntime', 'rpc.method': method },
  });

  it.each([
    ['BedrockRuntime.ConverseStream', bedrock('ConverseStream'), [300, 2900]],
    ['BedrockRuntime.Converse', bedrock('Converse'), 300],
    ['openai.resources.chat.Completions.create', {}, [0, 2900]],
  ])('is %s', (name, options, figure) => {
    expect(figuresOf(requestOf(inApp(span(name, 100, 400, options)))).modelCall).toEqual(figure);
  });

  it("is what a gateway passes on from a model's route", () => {
    const attributes = { 'http.method': 'POST', 'http.route': '/v1/chat/completions' };
    const gateway = server('kong', 0, 3000, { attributes }, [span('kong.balancer', 300, 2999, { kind: 'client' })]);
    expect(figuresOf(requestOf(gateway)).modelCall).toEqual([0, 2699]);
  });

  it.each([
    ['a marker of no length', chat(500, 500)],
    ['a text message', span('twilio.messages.create', 100, 900)],
    ['another AWS service', span('S3.GetObject', 100, 900, { attributes: { 'rpc.service': 'S3' } })],
  ])('is not %s', (_, child) => {
    expect(open(otlp(inApp(child))).requests.map(({ llm }) => llm)).toEqual([false]);
  });
});

describe('one call as several spans', () => {
  const latency = (first, queue, prefill, output) => ({
    'gen_ai.latency.time_to_first_token': first,
    'gen_ai.latency.time_in_queue': queue,
    'gen_ai.latency.time_in_model_prefill': prefill,
    'gen_ai.usage.prompt_tokens': 9000,
    'gen_ai.usage.completion_tokens': output,
  });
  const served = (...engines) => requestOf(inApp(chat(100, 3000, { firstContentMs: 1500 }, engines)));
  const queueMs = (request) => request.ledger().find(({ label }) => label === 'engine queue').ms;

  it("adds up vLLM's prefill and decode workers", () => {
    const request = served(
      server('llm_request', 110, 1320, { service: 'prefill', attributes: latency(1.2, 0.2, 1, 1) }),
      server('llm_request', 1330, 2990, { service: 'decode', attributes: latency(0.1, 0.08, 0.02, 100) }),
    );
    expect([figuresOf(request).engine, figuresOf(request).T4, queueMs(request), request.outputTokens]).toEqual([
      1300, 1020, 280, 100,
    ]);
  });

  it("takes queue and prefill from SGLang's prefill worker, which the other waits for", () => {
    const worker = (name, endMs, seconds, stages) =>
      span(
        `${name} Req a`,
        110,
        endMs,
        { service: name, scope: 'sglang', attributes: { 'gen_ai.latency.time_to_first_token': seconds } },
        stages,
      );
    const request = served(
      worker('prefill', 1350, 1.23, [span('prefill_waiting', 120, 320), span('prefill_forward', 320, 1320)]),
      worker('decode', 2990, 1.3, []),
    );
    expect([figuresOf(request).engine, figuresOf(request).T4, queueMs(request)]).toEqual([1300, 1000, 200]);
  });

  it("takes the queue of a Triton ensemble's model", () => {
    const step = (name, fromMs, computeMs, toMs) =>
      span(name, fromMs, toMs, { events: [['QUEUE_START', fromMs]] }, [
        span('compute', computeMs, toMs, { events: [['COMPUTE_START', computeMs]] }),
      ]);
    const steps = [step('preprocessing', 115, 116, 120), step('model', 120, 1120, 2980)];
    expect(queueMs(served(server('InferRequest', 110, 2990, { service: 'triton-inference-server' }, steps)))).toBe(
      1000,
    );
  });

  it("joins a span made by hand with the SDK's span beside it", () => {
    const byHand = span('generate_answer', 100, 2990, { events: [['ttft.first_content.received', 1400]] });
    const engine = server('llm_request', 110, 2970, { service: 'vllm', attributes: latency(1.27, 1, 0.27, 100) });
    const request = requestOf(inApp(byHand, chat(101, 2980, {}, [engine])));
    expect([figuresOf(request).T4, request.inputTokens]).toEqual([270, 9000]);
  });
});

it('does not take what a beacon leaves out for 0', () => {
  const t1Of = (fields) => figuresOf(requestOf(JSON.stringify({ totalClientTTFT: 900, ...fields }))).T1;
  expect([t1Of({}), t1Of({ clientPreflightMs: 0 })]).toEqual([null, 0]);
});
