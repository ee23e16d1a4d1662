/** A HAR entry: the client's view of one exchange. */
import type { Config } from '../../config/schema';
import { HAR } from '../../store/har-keys';
import type { Span, SpanEvent } from '../../store/types';
import { matchesRoute } from '../../text/wildcard';
import { addSignal, type SpanFacts } from '../facts';
import { readGatewayHeaders } from '../gateways/headers';
import type { Producer } from '../producer';
import { digestParameters } from '../usage';
import { amountAt, flagAt, textAt } from '../values';
import { mayBeText, readMessages, readReply, replyOf, summarizeMessage, type Message } from './messages';
import { parseServerTiming, serverTimingPhases } from './server-timing';
import {
  digestBody,
  digestMessage,
  IS_RECEIPT,
  summaryOf,
  type EventSummary,
  type StreamSummary,
} from './stream-digest';

const STREAM_TYPES = /^(text\/event-stream|application\/(x-)?(nd-?json|jsonl(ines)?|stream\+json))/i;
/** React's server components come as numbered lines, like the AI SDK's older streams. */
const PAGE_TYPES = /^text\/(x-component|html)/i;
const ASKING_ROUTE =
  /\/(chat|ask|messages?|completions?|generate|conversations?|query|prompt|send|runs?|predict|join)(\/(\{id\}|send|stream))?\/?$/i;
const SERVER_TIMING = 'http.response.header.server-timing';
/** `startedDateTime` is cut to milliseconds, and DevTools stamps events in another process. */
const MESSAGE_SLACK_MS = 10;

/** Returns when the response headers arrived, where the writer records that. */
function readPhases(span: Span, facts: SpanFacts): number | undefined {
  const waitMs = amountAt(span, HAR.wait);
  if (waitMs === undefined || flagAt(span, HAR.waitIsWhole)) return undefined;
  const dnsStartMs = amountAt(span, HAR.blocked) ?? 0;
  const dnsEndMs = dnsStartMs + (amountAt(span, HAR.dns) ?? 0);
  const connectEndMs = dnsEndMs + (amountAt(span, HAR.connect) ?? 0);
  const tlsMs = amountAt(span, HAR.ssl) ?? null;
  facts.network = {
    dnsStartMs,
    dnsEndMs,
    connectEndMs,
    tlsMs,
    sentMs: connectEndMs,
    evidence: 'timings.dns, timings.connect',
  };
  const firstByteMs = connectEndMs + (amountAt(span, HAR.send) ?? 0) + waitMs;
  addSignal(facts, 'byte', firstByteMs, 'timings.wait', 'har-timings');
  return firstByteMs;
}

function readTraceLink(span: Span, facts: SpanFacts, serverTiming: string): void {
  const linkIn = (text: string | undefined, isServer: boolean) => {
    const [, traceId, spanId] = /^\w\w-(?!0{32})(\w{32})-(\w{16})-\w\w/.exec(text?.toLowerCase() ?? '') ?? [];
    return traceId && spanId ? { traceId, spanId, isServer } : undefined;
  };
  const metric = parseServerTiming(serverTiming).find(({ name }) => /^trace(parent)?$/i.test(name));
  facts.traceLink =
    linkIn(textAt(span, 'http.request.header.traceparent'), false) ??
    linkIn(metric?.description ?? textAt(span, 'http.response.header.traceresponse'), true);
}

/** A sanitised export has each message's time but not its data, so the body's events stand in for them, in order. */
function summariesOf(events: readonly SpanEvent[], body: StreamSummary | undefined): readonly EventSummary[] {
  // A last event that no blank line follows is in the body but was never dispatched.
  const extra = (body?.events.length ?? -1) - events.length;
  const paired = (extra === 0 || extra === 1) && !events.some((event) => event.get(HAR.messageData) !== undefined);
  return paired ? body!.events : events.map(summarizeMessage);
}

const streamedEventsOf = (span: Span) => span.events().filter((event) => event.name === HAR.serverSentEvent);

/** An entry's messages, sent or received, with what each holds. */
export function messagesOf(span: Span): Map<SpanEvent, EventSummary> {
  const streamed = streamedEventsOf(span);
  const events = streamed.length > 0 ? streamed : span.events();
  const summaries = summariesOf(events, streamed.length > 0 ? summaryOf(span) : undefined);
  return new Map(events.map((event, at) => [event, summaries[at]!]));
}

function timedMessages(span: Span, body: StreamSummary | undefined, firstByteMs: number | undefined): Message[] {
  const events = streamedEventsOf(span);
  const summaries = summariesOf(events, body);
  const lengthMs = span.endMs - span.startMs;
  return events.map((event, index) => {
    const atMs = event.timeMs - span.startMs;
    // Events from before DevTools followed the stream carry the request's start; other tools write another clock.
    const possible = atMs >= (firstByteMs ?? 0) - MESSAGE_SLACK_MS && atMs <= lengthMs + MESSAGE_SLACK_MS;
    const { class: eventClass, kind, known, markup } = summaries[index]!;
    return {
      class: eventClass,
      kind,
      known,
      markup,
      atMs: possible ? Math.min(Math.max(atMs, firstByteMs ?? 0), lengthMs) : null,
    };
  });
}

function readOutcome(span: Span, facts: SpanFacts, events: readonly EventSummary[]): void {
  const error = textAt(span, HAR.error);
  // Pages often abort a stream that has already said it is done.
  const finished = events.some((event) => event.class === 'end');
  const aborted = error !== undefined && /abort|cancel/i.test(error);
  facts.cancelled = aborted && !finished;
  facts.failed ||= events.some((event) => event.class === 'error');
  facts.failed ||= !aborted && (error !== undefined || facts.http?.status === 0);
}

export const eventsNamedFor = (config: Config, route: string | null | undefined): string[] =>
  config.firstContentEvents.filter((rule) => matchesRoute(rule.route, route)).map((rule) => rule.event);

export const harEntry: Producer = {
  id: 'har',
  title: 'HAR',
  digests: {
    [HAR.requestBody]: digestParameters,
    [HAR.responseBody]: digestBody,
    [HAR.messageData]: digestMessage,
    [SERVER_TIMING]: (header) => ({ 'digest.server_timing': header }),
  },
  recognises: (shape) => shape.type === 'har-entry',
  read(span, facts, { config }) {
    const route = facts.http?.route;
    const mimeType = textAt(span, HAR.mimeType, 'http.response.header.content-type') ?? '';
    const named = config.answerRoutes.some((pattern) => matchesRoute(pattern, route));
    const body = PAGE_TYPES.test(mimeType) && !named ? undefined : summaryOf(span);
    const messages = timedMessages(span, body, readPhases(span, facts));
    const events = messages.length > 0 ? messages : (body?.events ?? []);
    const isStream =
      STREAM_TYPES.test(mimeType) ||
      textAt(span, 'http.response.header.x-vercel-ai-data-stream') !== undefined ||
      (body?.framing !== 'whole' && events.some((event) => event.known));
    const fromModel = events.some((event) => event.known && event.class === 'text');
    const isPost = facts.http?.method === 'POST';
    const holdsNoText =
      events.length > 0 &&
      !events.some((event) => event.known || event.class === 'error' || event.kind === '' || mayBeText(event));
    const isReceipt = !isStream && !facts.failed && (span.get(IS_RECEIPT) === true || facts.http?.status === 202);

    facts.inBrowser = true;
    facts.mayAsk =
      isPost &&
      !isStream &&
      !facts.failed &&
      !fromModel &&
      (named || facts.http!.toModel || ASKING_ROUTE.test(route ?? ''));
    if (isReceipt && facts.http) facts.http = { ...facts.http, toModel: false };
    facts.isTurn =
      facts.http?.method !== 'OPTIONS' &&
      !isReceipt &&
      (named || facts.http?.toModel || (isStream && ((isPost && !holdsNoText) || fromModel)));
    const isWholeJson = /^application\/json/i.test(mimeType) && !/stream/i.test(route ?? '');
    facts.streamed = isStream || isWholeJson ? Boolean(isStream) : undefined;
    facts.model = textAt(span, 'digest.request.model');
    facts.maxOutputTokens = amountAt(span, 'digest.request.maxTokens');
    facts.engineChunkOffsetsMs = body?.engineOffsetsMs;
    if (facts.isTurn) facts.step = undefined;
    readReply(body?.reply ?? replyOf(span.events()), facts);
    readMessages(messages, facts, eventsNamedFor(config, route), '_eventSourceMessages');
    readOutcome(span, facts, events);

    const serverTiming = textAt(span, 'digest.server_timing') ?? '';
    readGatewayHeaders(span, facts);
    serverTimingPhases(`${serverTiming}, ${body?.serverTiming ?? ''}`, facts, config);
    readTraceLink(span, facts, serverTiming);
  },
};
