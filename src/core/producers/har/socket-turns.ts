/** The turns of a WebSocket: each message sent that is answered by a run of text. */
import type { Config } from '../../config/schema';
import { HAR } from '../../store/har-keys';
import type { Span, SpanEvent } from '../../store/types';
import { matchesRoute } from '../../text/wildcard';
import { blankFacts, type SpanFacts } from '../facts';
import { eventsNamedFor } from './entry';
import { contentOf, readMessages, readReply, replyOf, summarizeMessage } from './messages';

export interface SocketTurn {
  readonly startMs: number;
  readonly endMs: number;
  readonly facts: SpanFacts;
}

/** In a shape that nobody knows, fewer like messages than this are an acknowledgement, not a streamed answer. */
const SHORTEST_RUN = 3;
const OPEN_SOCKET = {
  dnsStartMs: 0,
  dnsEndMs: 0,
  connectEndMs: 0,
  tlsMs: null,
  sentMs: 0,
  evidence: '_webSocketMessages',
};

/** Pings, also Socket.IO's bare digits, go on while an answer streams and start nothing. */
function startsTurn(event: SpanEvent): boolean {
  if (event.name !== HAR.socketSent || /^(\d{1,2}|p[io]ng)$/i.test(String(event.get(HAR.messageData)))) return false;
  return !/p[io]ng|heartbeat|keep-?alive|^ack|typing/i.test(summarizeMessage(event).kind);
}

export function socketTurns(span: Span, entry: SpanFacts, config: Config): SocketTurn[] {
  const exchanges: { sent: SpanEvent; received: SpanEvent[] }[] = [];
  for (const event of span.events()) {
    if (startsTurn(event)) exchanges.push({ sent: event, received: [] });
    else if (event.name === HAR.socketReceived) exchanges.at(-1)?.received.push(event);
  }
  const route = entry.http?.route;
  const namedEvents = eventsNamedFor(config, route);
  const isAnswerRoute = config.answerRoutes.some((pattern) => matchesRoute(pattern, route));

  return exchanges.flatMap(({ sent, received }) => {
    const messages = received.map((event) => ({ ...summarizeMessage(event), atMs: event.timeMs - sent.timeMs }));
    const { content } = contentOf(messages, namedEvents);
    const last = content.at(-1);
    const vouchedFor = isAnswerRoute || last?.known || namedEvents.length > 0;
    if (!last || (!vouchedFor && content.length < SHORTEST_RUN)) return [];
    const { producers, http, label } = entry;
    const facts: SpanFacts = {
      ...blankFacts(producers),
      http,
      label,
      inBrowser: true,
      isTurn: true,
      streamed: true,
      network: OPEN_SOCKET,
    };
    readReply(replyOf(received), facts);
    readMessages(messages, facts, namedEvents, '_webSocketMessages');
    const end = messages.find((message) => message.class === 'end' && message.atMs >= last.atMs) ?? last;
    return [{ startMs: sent.timeMs, endMs: sent.timeMs + end.atMs, facts }];
  });
}
