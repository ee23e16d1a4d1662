/** Timed messages of a stream, and the first content among them. */
import { HAR } from '../../store/har-keys';
import type { SpanEvent } from '../../store/types';
import { addSignal, type SpanFacts } from '../facts';
import { classOfName } from '../streams/own-shape';
import type { EventClass, ReplyFacts } from '../streams/shape';
import { defined, textAt } from '../values';
import { summaryOf, type EventSummary } from './stream-digest';

export interface Message extends EventSummary {
  /** Null where the recorded time cannot be right. */
  readonly atMs: number | null;
}

/** A sanitised export keeps only the event's name. Anthropic's deltas may be thinking, so they stay in doubt. */
function classOfBareName(name: string): EventClass {
  if (name === 'response.output_text.delta') return 'text';
  if (name === '' || /^(message|content_block)(_|$)|^response\./.test(name)) return 'other';
  return classOfName(name) ?? 'some-text';
}

export function summarizeMessage(event: SpanEvent): EventSummary {
  const sseName = textAt(event, HAR.messageName)?.replace(/^message$/, '') ?? '';
  const own = summaryOf(event)?.events[0];
  if (!own) {
    const bareClass = classOfBareName(sseName);
    return { class: bareClass, kind: sseName, known: bareClass === 'text' };
  }
  if (own.known || sseName === '') return own;
  return { class: classOfName(sseName) ?? own.class, kind: sseName, known: false };
}

export const replyOf = (events: readonly SpanEvent[]): ReplyFacts =>
  events.reduce((reply, event) => Object.assign(reply, summaryOf(event)?.reply), {});

export function readReply(reply: ReplyFacts, facts: SpanFacts): void {
  const { model, responseId, inputTokens, outputTokens, cachedInputTokens, reasoningTokens, evidence, ...times } =
    reply;
  Object.assign(facts, defined({ model, responseId, inputTokens, outputTokens, cachedInputTokens, reasoningTokens }));
  if (evidence !== undefined) facts.engine = { ...times, evidence };
}

/** In a shape that nobody knows, the answer is the kind of text event that comes most often. */
function answerKind(messages: readonly EventSummary[]): string | undefined {
  const counts = new Map<string, number>();
  for (const { class: eventClass, kind } of messages) {
    if (eventClass === 'some-text') counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** A kind is a name, or a list of fields in braces: the user may name one of those fields. */
const isNamed = (kind: string, name: string) =>
  kind === name || (kind === '' && name === 'message') || (kind.startsWith('{') && kind.split(/[{,}]/).includes(name));

/** The messages that are content, and whether that is certain or a guess from their shape. */
export function contentOf<T extends EventSummary>(messages: readonly T[], namedEvents: readonly string[]) {
  const named = messages.filter(
    (message) => message.class !== 'meta' && namedEvents.some((name) => isNamed(message.kind, name)),
  );
  const withText = named.filter((message) => message.class !== 'other');
  if (named.length > 0) return { content: withText.length > 0 ? withText : named, certain: true };
  const text = messages.filter((message) => message.class === 'text');
  if (text.length > 0) return { content: text, certain: true };
  const kind = answerKind(messages);
  const content = messages.filter((message) => message.class === 'some-text' && message.kind === kind);
  return { content, certain: content[0] !== undefined && content[0] === messages[0] };
}

export function readMessages(
  messages: readonly Message[],
  facts: SpanFacts,
  namedEvents: readonly string[],
  evidence: string,
): void {
  const { content, certain } = contentOf(messages, namedEvents);
  const offsetsMs = content.flatMap((message) => message.atMs ?? []);
  const first = content[0];
  if (first && first.atMs !== null && certain) addSignal(facts, 'content', first.atMs, evidence);
  else {
    addSignal(facts, 'chunk', messages[0]?.atMs ?? undefined, evidence);
    addSignal(facts, 'after-content', offsetsMs[0], evidence);
  }
  const output = messages.find(({ class: eventClass }) => eventClass === 'reasoning' || eventClass === 'tool');
  const outputComesFirst = output && (!first || messages.indexOf(output) < messages.indexOf(first));
  if (outputComesFirst) addSignal(facts, 'output', output.atMs ?? undefined, evidence);

  const timesMs = first ? offsetsMs : messages.flatMap((message) => message.atMs ?? []);
  if (timesMs.length > 1)
    facts.chunks = { offsetsMs: timesMs, contentOnly: timesMs.length === content.length, evidence };
}
