/** The spans of the application and of the engine behind it. */
import type { Values } from '../formats/otlp/writing';
import { httpServer, type Reply } from './edge-spans';
import type { Host, TraceWriter } from './otlp';
import { REFUSAL_MS, type Moments } from './play';
import type { Instrumentation } from './scenario';
import type { AppStep, Turn } from './turn';

const ENGINE: Host = { resource: { 'service.name': 'vllm' }, scope: 'vllm.llm_engine', skewMs: 870 };
const MS_PER_REASONING_TOKEN = 22;

const appHost = ({ attributes }: Turn): Host => ({
  resource: {
    'service.name': 'rag-api',
    'service.version': attributes['service.version'],
    'host.name': attributes['host.name'],
    'telemetry.sdk.language': 'nodejs',
  },
  scope: 'rag-api',
  skewMs: 0,
});

const firstContentAt = ({ model }: Turn, at: Moments) =>
  (model.streamed ? at.firstToken + model.reasoningMs : at.lastToken) + model.oneWayMs;

export function replyOf(turn: Turn, at: Moments): Reply {
  const first = firstContentAt(turn, at) + turn.app.holdMs;
  return { first, last: Math.max(first, at.lastToken + turn.model.oneWayMs) + 0.5 };
}

const sourceOf = (name: string): Values => ({
  'code.file.path': `/app/src/rag/${name.replaceAll('_', '-')}.ts`,
  'code.line.number': 12,
  'code.function.name': name.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase()),
});

const chat = (model: string): Values => ({
  'gen_ai.operation.name': 'chat',
  'gen_ai.provider.name': 'openai',
  'gen_ai.request.model': model,
});

function describeStep({ name, operation }: AppStep): { name: string; attributes: Values } {
  if (operation === 'chat') return { name: `chat ${name}`, attributes: chat(name) };
  const tool = operation && { 'gen_ai.operation.name': operation, 'gen_ai.tool.name': name };
  return { name: operation ? `${operation} ${name}` : name, attributes: { ...tool, ...sourceOf(name) } };
}

function tokenCounts({ model }: Turn) {
  const reasoning = Math.round(model.reasoningMs / MS_PER_REASONING_TOKEN);
  return { reasoning, output: model.gapsMs.length + 1 + reasoning };
}

function addModelCall(trace: TraceWriter, host: Host, parent: string, turn: Turn, at: Moments, marks: boolean) {
  const { model } = turn;
  const modelName = turn.attributes['gen_ai.request.model'];
  const call = { name: `chat ${modelName}`, kind: 'client', parent } as const;
  let now = at.firstAttempt;
  for (const backOffMs of model.backOffsMs) {
    const attributes = { ...chat(modelName), 'error.type': '429', 'http.response.status_code': 429 };
    trace.add(host, { ...call, startMs: now, endMs: now + REFUSAL_MS, attributes, failed: true });
    now += REFUSAL_MS + backOffMs;
  }
  const tokens = tokenCounts(turn);
  const isMarked = marks && model.streamed;
  let offsetMs = firstContentAt(turn, at) - at.callSent;
  const offsetsMs = [0, ...model.gapsMs].map((gapMs) => Number((offsetMs += gapMs).toFixed(1)));
  const events = {
    'ttft.first_output.received': model.reasoningMs > 0 ? at.firstToken + model.oneWayMs : undefined,
    'ttft.first_content.received': firstContentAt(turn, at),
  };
  return trace.add(host, {
    ...call,
    startMs: at.callSent,
    endMs: at.lastToken + model.oneWayMs + 0.1,
    attributes: {
      ...chat(modelName),
      ...sourceOf('generate_answer'),
      'gen_ai.request.stream': model.streamed,
      'gen_ai.usage.input_tokens': model.inputTokens,
      'gen_ai.usage.cache_read.input_tokens': model.cachedTokens,
      'gen_ai.usage.output_tokens': tokens.output,
      'gen_ai.usage.reasoning.output_tokens': tokens.reasoning || undefined,
      'ttft.chunk_offsets_ms': isMarked ? offsetsMs : undefined,
    },
    events: isMarked ? events : undefined,
  });
}

function addEngine(trace: TraceWriter, parent: string, turn: Turn, at: Moments): void {
  const attributes = {
    'gen_ai.latency.time_to_first_token': (at.firstToken - at.atEngine) / 1000,
    'gen_ai.latency.time_in_queue': (at.scheduled - at.atEngine) / 1000,
    'gen_ai.latency.time_in_model_prefill': (at.firstToken - at.scheduled) / 1000,
    'gen_ai.latency.time_in_model_decode': (at.lastToken - at.firstToken) / 1000,
    'gen_ai.latency.e2e': (at.lastToken - at.atEngine) / 1000,
    'gen_ai.usage.prompt_tokens': turn.model.inputTokens,
    'gen_ai.usage.completion_tokens': tokenCounts(turn).output,
  };
  trace.add(ENGINE, {
    name: 'llm_request',
    kind: 'server',
    parent,
    startMs: at.atEngine,
    endMs: at.lastToken,
    attributes,
  });
}

export function addAppSpans(
  trace: TraceWriter,
  turn: Turn,
  at: Moments,
  instrumentation: Instrumentation,
  caller?: string,
): void {
  const { app, attributes } = turn;
  const host = appHost(turn);
  const reply = replyOf(turn, at);
  const marks = instrumentation !== 'stock';
  const server = trace.add(host, {
    name: `POST ${attributes['http.route']}`,
    kind: 'server',
    parent: caller,
    startMs: at.atApp,
    endMs: reply.last + 0.3,
    attributes: {
      ...httpServer(attributes['http.route']),
      ...sourceOf('answer'),
      'geo.region': attributes['geo.region'],
      'device.class': attributes['device.class'],
      'tenant.id': attributes['tenant.id'],
      'prompt.template_version': attributes['prompt.template_version'],
      'retrieval.index_version': attributes['retrieval.index_version'],
      'retrieval.document_count': app.documents,
      'faas.coldstart': app.coldStartMs > 0,
      'cache.hit': app.cacheHit ?? undefined,
    },
    events: marks ? { 'ttft.first_content.forwarded': reply.first, 'ttft.last_content.forwarded': reply.last } : {},
  });
  let now = at.atApp + app.coldStartMs;
  for (const step of app.steps)
    trace.add(host, { ...describeStep(step), parent: server, startMs: now, endMs: (now += step.ms) });
  const call = addModelCall(trace, host, server, turn, at, marks);
  if (instrumentation === 'full') addEngine(trace, call, turn, at);
}
