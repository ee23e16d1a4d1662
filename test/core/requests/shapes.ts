/** Spans of agents, voice calls and queues, as stock instrumentation writes them. */
import { chat, otlpLines, server, span } from '../traces';

export const FORWARDED = 'ttft.first_content.forwarded';
export const traceIdOf = (number) => number.toString(16).padStart(32, '0');
export const spanIdOf = (number) => `f${number.toString(16).padStart(15, '0')}`;

const TEXT = { type: 'text', content: 'Let me check that.' };
const TOOL_CALL = { type: 'tool_call', id: 'c1', name: 'lookup_order', arguments: { text: 'not for the user' } };

/** One round of an agent. `says` and `asks` go into its output, which is left out unless `recorded`. */
export function round(
  startMs,
  endMs,
  { chunkMs, says = true, asks = false, recorded = true, attributes, ...options } = {},
) {
  const parts = [...(says ? [TEXT] : []), ...(asks ? [TOOL_CALL] : [])];
  return chat(startMs, endMs, {
    ...options,
    attributes: {
      'gen_ai.response.finish_reasons': [asks ? 'tool_calls' : 'stop'],
      ...(chunkMs !== undefined && { 'gen_ai.response.time_to_first_chunk': (chunkMs - startMs) / 1000 }),
      ...(recorded && { 'gen_ai.output.messages': JSON.stringify([{ role: 'assistant', parts }]) }),
      ...attributes,
    },
  });
}

export const tool = (name, startMs, endMs, children = []) =>
  span(
    `execute_tool ${name}`,
    startMs,
    endMs,
    { attributes: { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name, 'gen_ai.tool.call.id': 'c1' } },
    children,
  );

/** The API's trace and the worker's, or one trace where the consumer is the producer's child. */
export function queued({
  number = 1,
  byParent,
  linked = true,
  startMs = 0,
  sentMs,
  endMs,
  forwardedMs,
  worker,
  skewMs = 0,
}) {
  const id = spanIdOf(number);
  const consumer = { ...worker, kind: 'consumer', skewMs };
  const producer = span('send jobs', sentMs, sentMs, { kind: 'producer', id }, byParent ? [consumer] : []);
  const events = forwardedMs === undefined ? [] : [[FORWARDED, forwardedMs]];
  const api = otlpLines(server('POST /ask', startMs, endMs, { events }, [producer]), traceIdOf(number));
  if (byParent) return api.join('\n');
  const links = linked ? [{ traceId: traceIdOf(number), spanId: id }] : undefined;
  return [...api, ...otlpLines({ ...consumer, links }, traceIdOf(1000 + number))].join('\n');
}

/** A voice turn's moments, in ms. */
export const SPOKEN = {
  speaks: 0,
  stops: 2000,
  transcript: 2200,
  commit: 2500,
  text: 2900,
  sentence: 3100,
  audio: 3250,
  end: 6000,
};

export const shifted = (times, ms) => Object.fromEntries(Object.entries(times).map(([key, at]) => [key, at + ms]));

const kept = (attributes, has) => Object.fromEntries(Object.entries(attributes).filter(([key]) => has(key)));
const all = () => true;

/** `has` says which spans and attributes were recorded, by name. */
export function pipecatTurn(at, has = all) {
  const part = (name, startMs, endMs, attributes) =>
    span(name, startMs, endMs, {
      scope: 'pipecat',
      attributes: {
        'gen_ai.operation.name': name === 'llm' ? 'chat' : name,
        'gen_ai.request.model': name,
        ...kept(attributes, (key) => has(`${name} ${key}`)),
      },
    });
  const parts = [
    part('stt', at.speaks, at.transcript, { 'metrics.ttfb': (at.transcript - at.stops) / 1000 }),
    part('llm', at.commit, at.end - 1000, { stream: true, 'metrics.ttfb': (at.text - at.commit) / 1000 }),
    part('tts', at.sentence, at.end - 500, { 'metrics.ttfb': (at.audio - at.sentence) / 1000 }),
  ];
  const attributes = kept({ 'turn.user_bot_latency_seconds': (at.audio - at.stops) / 1000 }, has);
  return [
    span(
      'turn',
      at.speaks,
      at.end,
      { scope: 'pipecat.turn', attributes },
      parts.filter(({ name }) => name === 'llm' || has(name)),
    ),
  ];
}

/** `unitMs` is that of the user's delays: 1000 in Python, and 1 in Node. */
export function liveKitTurn(at, has = all, unitMs = 1000) {
  const part = (name, startMs, endMs, attributes = {}, children = []) =>
    has(name) || name === 'agent_turn' || name === 'llm_node'
      ? [span(name, startMs, endMs, { scope: 'livekit-agents', attributes: kept(attributes, has) }, children)]
      : [];
  const delays = {
    'gen_ai.request.model': 'ears',
    'lk.end_of_turn_delay': (at.commit - at.stops) / unitMs,
    'lk.transcription_delay': (at.transcript - at.stops) / unitMs,
  };
  return [
    ...part('user_turn', at.speaks, at.commit, delays, part('user_speaking', at.speaks, at.stops)),
    ...part('agent_turn', at.commit, at.end, { 'lk.e2e_latency': (at.audio - at.stops) / 1000 }, [
      ...part(
        'llm_node',
        at.commit,
        at.end - 1000,
        { 'lk.response.ttft': (at.text - at.commit) / 1000 },
        part('llm_request', at.commit, at.end - 1000, { 'gen_ai.request.model': 'm' }),
      ),
      ...part('tts_node', at.commit, at.end - 500, { 'lk.response.ttfb': (at.audio - at.sentence) / 1000 }),
      ...part('agent_speaking', at.audio, at.end),
    ]),
  ];
}

/** The spans of a home-made pipeline, to which the user's speech is uploaded when it is complete. */
export const pipeline = (at, has = all) => [
  ...(has('stt') ? [span('stt', at.stops, at.commit)] : []),
  chat(at.commit, at.end - 1000, { firstContentMs: has('t4') ? at.text : undefined }),
  ...(has('tts')
    ? [span('tts', at.sentence, at.end - 500, { events: has('first_audio') ? [['first_audio', at.audio]] : [] })]
    : []),
];
