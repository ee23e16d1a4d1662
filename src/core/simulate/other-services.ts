/** Services that are not one RAG turn: an agent, a voice call and a job queue. Each writes one trace at a time. */
import type { SpanDraft, Values } from '../formats/otlp/writing';
import { httpServer } from './edge-spans';
import type { Host, TraceWriter } from './otlp';
import type { Sampler } from './sampler';
import type { Scenario, Service } from './scenario';

type Play = (scenario: Scenario, sampler: Sampler, newTrace: () => TraceWriter) => Generator<TraceWriter>;

const hostOf = (service: string, scope = service): Host => ({
  resource: { 'service.name': service, 'host.name': 'app-1', 'telemetry.sdk.language': 'python' },
  scope,
  skewMs: 0,
});

const RECEIVED = 'ttft.first_content.received';
const FORWARDED = 'ttft.first_content.forwarded';
const MS_PER_TOKEN = 20;
/** From a model's text arriving to its leaving. */
const FORWARDING_MS = 2;

function chatSpan(
  startMs: number,
  textMs: number,
  inputTokens: number,
  outputTokens: number,
  more?: Values,
): SpanDraft {
  return {
    name: 'chat chat-small',
    kind: 'client',
    startMs,
    endMs: textMs + (outputTokens - 1) * MS_PER_TOKEN,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'chat-small',
      'gen_ai.request.stream': true,
      'gen_ai.usage.input_tokens': inputTokens,
      'gen_ai.usage.output_tokens': outputTokens,
      ...more,
    },
    events: { [RECEIVED]: textMs },
  };
}

const serverSpan = (route: string, startMs: number, textMs: number, endMs: number, more?: Values): SpanDraft => ({
  name: `POST ${route}`,
  kind: 'server',
  startMs,
  endMs: endMs + FORWARDING_MS,
  attributes: { ...httpServer(route), ...more },
  events: { [FORWARDED]: textMs + FORWARDING_MS },
});

const TOOLS_MS = { lookup_order: 2800, check_stock: 600 };
const TURNS_A_CONVERSATION = 5;

/** It says a few words, looks the order up, sometimes checks the stock, and then answers. Each turn adds to its prompt. */
const agent: Play = function* ({ requests, meanGapMs = 6000 }, sampler, newTrace) {
  const host = hostOf('support-agent');
  for (let index = 0, arrivalMs = 0; index < requests; index++) {
    arrivalMs += sampler.exponential(meanGapMs);
    const inputTokens = Math.round(sampler.around(900, 0.1)) + 1500 * (index % TURNS_A_CONVERSATION);
    const spans: SpanDraft[] = [];
    let nowMs = arrivalMs + sampler.around(15);
    const addRound = (outputTokens: number, reason: string) => {
      const textMs = nowMs + sampler.around(330 + 0.05 * inputTokens, 0.12);
      spans.push(chatSpan(nowMs, textMs, inputTokens, outputTokens, { 'gen_ai.response.finish_reasons': reason }));
      nowMs = spans.at(-1)!.endMs + 1;
    };
    for (const [tool, ms] of Object.entries(TOOLS_MS).slice(0, sampler.chance(0.25) ? 2 : 1)) {
      addRound(Math.round(sampler.around(25)), 'tool_calls');
      const attributes = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': tool };
      spans.push({ name: `execute_tool ${tool}`, startMs: nowMs, endMs: (nowMs += sampler.around(ms)), attributes });
    }
    addRound(Math.round(sampler.around(70)), 'stop');
    const trace = newTrace();
    const conversation = { 'gen_ai.conversation.id': `conversation-${Math.floor(index / TURNS_A_CONVERSATION)}` };
    const parent = trace.add(host, serverSpan('/chat', arrivalMs, spans[0]!.events![RECEIVED]!, nowMs, conversation));
    for (const span of spans) trace.add(host, { ...span, parent });
    yield trace;
  }
};

const TURNS_A_CALL = 6;

/** One trace a call, with the spans and the seconds that LiveKit Agents writes in Python. */
const voice: Play = function* ({ requests, meanGapMs = 6000 }, sampler, newTrace) {
  const host = hostOf('phone-agent', 'livekit-agents');
  for (let done = 0, nowMs = 0; done < requests; done += TURNS_A_CALL) {
    const callMs = (nowMs += sampler.exponential(meanGapMs));
    const turns = Array.from({ length: Math.min(TURNS_A_CALL, requests - done) }, () => {
      const speaks = nowMs + sampler.around(900);
      const stops = speaks + sampler.around(2500, 0.4);
      const transcript = stops + sampler.around(170);
      const commit = Math.max(transcript, stops + sampler.around(800, 0.15));
      const text = commit + sampler.around(380);
      const sentence = text + sampler.around(220);
      const audio = sentence + sampler.around(180);
      return { speaks, stops, transcript, commit, text, sentence, audio, end: (nowMs = audio + sampler.around(4000)) };
    });
    const trace = newTrace();
    const add = (name: string, parent: string | undefined, startMs: number, endMs: number, attributes?: Values) =>
      trace.add(host, { name, parent, startMs, endMs, attributes });
    const session = add('agent_session', undefined, callMs, nowMs);
    for (const { speaks, stops, transcript, commit, text, sentence, audio, end } of turns) {
      const user = add('user_turn', session, speaks, commit, {
        'lk.end_of_turn_delay': (commit - stops) / 1000,
        'lk.transcription_delay': (transcript - stops) / 1000,
      });
      add('user_speaking', user, speaks, stops);
      const turn = add('agent_turn', session, commit, end, { 'lk.e2e_latency': (audio - stops) / 1000 });
      const model = { 'gen_ai.request.model': 'chat-small', 'lk.response.ttft': (text - commit) / 1000 };
      add('llm_node', turn, commit, audio + 500, model);
      add('tts_node', turn, commit, audio + 900, { 'lk.response.ttfb': (audio - sentence) / 1000 });
      add('agent_speaking', turn, audio, end);
    }
    yield trace;
  }
};

const WORKERS = 2;

/** The API queues each question, and relays the answer of whichever worker is free first. */
const queue: Play = function* ({ requests, meanGapMs = 6000 }, sampler, newTrace) {
  const [api, worker] = [hostOf('api'), hostOf('worker')];
  const freeAtMs = new Array<number>(WORKERS).fill(0);
  const messaging = (type: string) => ({ 'messaging.destination.name': 'questions', 'messaging.operation.type': type });
  for (let index = 0, arrivalMs = 0; index < requests; index++) {
    arrivalMs += sampler.exponential(meanGapMs);
    const sentMs = arrivalMs + sampler.around(6);
    const free = freeAtMs.indexOf(Math.min(...freeAtMs));
    const takenMs = Math.max(sentMs + sampler.around(3), freeAtMs[free]!);
    const callMs = takenMs + sampler.around(140);
    const textMs = callMs + sampler.around(400);
    const chat = chatSpan(callMs, textMs, Math.round(sampler.around(1500)), Math.round(sampler.around(75, 0.3)));
    const endMs = (freeAtMs[free] = chat.endMs + 1);
    const trace = newTrace();
    const server = trace.add(api, serverSpan('/ask', arrivalMs, textMs, endMs));
    const send = { name: 'send questions', kind: 'producer', attributes: messaging('send') } as const;
    const producer = trace.add(api, { ...send, parent: server, startMs: sentMs - 1, endMs: sentMs });
    const process = { name: 'process questions', kind: 'consumer', attributes: messaging('process') } as const;
    const parent = trace.add(worker, { ...process, parent: producer, startMs: takenMs, endMs });
    trace.add(worker, { name: 'retrieve_documents', parent, startMs: takenMs, endMs: callMs });
    trace.add(worker, { ...chat, parent });
    yield trace;
  }
};

export const SERVICES: Record<Service, Play> = { agent, voice, queue };
