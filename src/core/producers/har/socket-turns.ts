/** The turns of a WebSocket: each question, typed or spoken, that is answered by a run of text or audio. */
import type { EventSummary } from './stream-digest';
import type { Config } from '../../config/schema';
import { groupInto } from '../../lists';
import { HAR } from '../../store/har-keys';
import type { Span, SpanEvent } from '../../store/types';
import { matchesRoute } from '../../text/wildcard';
import { blankFacts, type SpanFacts } from '../facts';
import { isControlFrame } from '../streams';
import { eventsNamedFor, messagesOf } from './entry';
import { contentOf, mayBeText, readMessages, readReply, replyOf, type Message } from './messages';

export interface SocketTurn {
  readonly startMs: number;
  readonly endMs: number;
  readonly facts: SpanFacts;
}

const EVIDENCE = '_webSocketMessages';
const OPEN_SOCKET = { dnsStartMs: 0, dnsEndMs: 0, connectEndMs: 0, tlsMs: null, sentMs: 0, evidence: EVIDENCE };

/** In a shape that nobody knows, fewer like messages than this are an acknowledgement, not a streamed answer. */
const SHORTEST_RUN = { ofLikelyText: 2, ofAnyWords: 3 };

/** These keep a connection up or set it up, or carry the microphone's sound. They go on while an answer streams. */
const ASKS_NOTHING =
  /p[io]ng|heartbeat|keep-?alive|^ack|typing|subscri|join|^(connection_)?init|^auth|^hello|^session\.|buffer\.(append|clear)|cancel|truncate|usage/i;
const SPEECH_STOPPED = 'input_audio_buffer.speech_stopped';
/** With OpenAI's Realtime API, a client sends up to three of these for one question. */
const HANDS_OVER = /^(input_audio_buffer\.commit|conversation\.item\.create|response\.create)$/;
const AUDIO_KINDS = ['response.output_audio.delta', 'response.audio.delta'];

const isControl = (event: SpanEvent) => isControlFrame(String(event.get(HAR.messageData) ?? 'data'));

export const socketMessagesOf = (span: Span): SpanEvent[] =>
  span.events().filter((event) => event.name === HAR.socketReceived && !isControl(event));

/** Reads the answer among a channel's messages into `facts`, and returns when it ended. Undefined where there is none. */
export function readAnswer(
  received: readonly SpanEvent[],
  summaries: ReadonlyMap<SpanEvent, EventSummary>,
  fromMs: number,
  facts: SpanFacts,
  config: Config,
  evidence = EVIDENCE,
): number | undefined {
  const route = facts.http?.route;
  const messages: Message[] = received.map((event) => ({ ...summaries.get(event)!, atMs: event.timeMs - fromMs }));
  // A spoken answer's transcript comes ahead of its sound.
  const isSpoken = messages.some(({ kind }) => AUDIO_KINDS.includes(kind));
  const namedEvents = isSpoken ? AUDIO_KINDS : eventsNamedFor(config, route);
  const { content } = contentOf(messages, namedEvents);
  const worded = messages.filter(mayBeText);
  const isVouchedFor =
    content[0]?.known || namedEvents.length > 0 || config.answerRoutes.some((pattern) => matchesRoute(pattern, route));
  const isRun =
    content.length >= SHORTEST_RUN.ofLikelyText ||
    [...groupInto(worded, ({ kind }) => kind).values()].some((run) => run.length >= SHORTEST_RUN.ofAnyWords);
  const last = content.at(-1) ?? worded.at(-1);
  if (!last || !(isVouchedFor || isRun)) return undefined;
  Object.assign(facts, { isTurn: true, streamed: true, step: undefined, voice: isSpoken ? { evidence } : undefined });
  readReply(replyOf(received), facts);
  readMessages(messages, facts, namedEvents, evidence);
  return (messages.find((message) => message.class === 'end' && message.atMs! >= last.atMs!) ?? last).atMs!;
}

interface Exchange {
  readonly start: SpanEvent;
  readonly received: SpanEvent[];
  /** No more of the user's question can follow. */
  isAnswered: boolean;
}

function exchangesOf(summaries: ReadonlyMap<SpanEvent, EventSummary>): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const [event, { kind, class: eventClass }] of summaries) {
    if (isControl(event)) continue;
    const open = exchanges.at(-1);
    if (event.name === HAR.socketReceived && kind !== SPEECH_STOPPED) {
      open?.received.push(event);
      if (open && eventClass === 'text') open.isAnswered = true;
    } else if (eventClass === 'tool') {
      // What follows a tool's result is more of the same turn.
      if (open) open.isAnswered = false;
    } else if (
      event.name !== HAR.serverSentEvent &&
      !ASKS_NOTHING.test(kind) &&
      !(HANDS_OVER.test(kind) && open?.isAnswered === false)
    ) {
      exchanges.push({ start: event, received: [], isAnswered: false });
    }
  }
  return exchanges;
}

/** When the client asked something over the socket itself, on the span's axis. */
export const questionTimesMs = (summaries: ReadonlyMap<SpanEvent, EventSummary>): number[] =>
  exchangesOf(summaries).map(({ start }) => start.timeMs);

/** `claimed` says of a moment that what came then answers a question which was asked outside the socket. */
export function socketTurns(
  span: Span,
  entry: SpanFacts,
  config: Config,
  claimed: (timeMs: number) => boolean,
): SocketTurn[] {
  const summaries = messagesOf(span);
  const exchanges = exchangesOf(summaries);
  const session = exchanges.length > 0 ? replyOf(span.events()) : {};
  return exchanges.flatMap(({ start, received }) => {
    const { producers, http, label } = entry;
    const facts: SpanFacts = { ...blankFacts(producers), http, label, inBrowser: true, model: session.model };
    // The server says that speech has stopped only after a silence, which the user has waited through too.
    const silenceMs = (summaries.get(start)!.kind === SPEECH_STOPPED && session.silenceMs) || 0;
    const startMs = start.timeMs - silenceMs;
    const lengthMs = readAnswer(
      received.filter(({ timeMs }) => !claimed(timeMs)),
      summaries,
      startMs,
      facts,
      config,
    );
    if (silenceMs > 0) Object.assign(facts, { role: 'interaction', fetchMs: silenceMs });
    facts.network = OPEN_SOCKET;
    return lengthMs === undefined ? [] : [{ startMs, endMs: startMs + lengthMs, facts }];
  });
}
