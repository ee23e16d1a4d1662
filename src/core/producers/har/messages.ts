/** Timed messages of a stream, and the first content among them. */
import { groupInto } from '../../lists';
import { answerReader } from '../streams/inline-thinking';
import { HAR } from '../../store/har-keys';
import type { SpanEvent } from '../../store/types';
import { addSignal, type SpanFacts } from '../facts';
import { classOfName, isAnswerName } from '../streams/own-shape';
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
  return classOfName(name) ?? (isAnswerName(name) ? 'likely-text' : 'some-text');
}

export function summarizeMessage(event: SpanEvent): EventSummary {
  const sseName = textAt(event, HAR.messageName)?.replace(/^message$/, '') ?? '';
  const own = summaryOf(event)?.events[0];
  if (!own) {
    const bareClass = classOfBareName(sseName);
    return { class: bareClass, kind: sseName, known: bareClass === 'text', markup: 'words' };
  }
  if (own.known || sseName === '') return own;
  const ownClass = own.class === 'likely-text' && !isAnswerName(sseName) ? 'some-text' : own.class;
  return { ...own, class: classOfName(sseName) ?? ownClass, kind: sseName };
}

export const replyOf = (events: readonly SpanEvent[]): ReplyFacts =>
  events.reduce((reply, event) => Object.assign(reply, summaryOf(event)?.reply), {});

export function readReply(reply: ReplyFacts, facts: SpanFacts): void {
  const {
    model,
    responseId,
    inputTokens,
    outputTokens,
    cachedInputTokens,
    reasoningTokens,
    silenceMs,
    evidence,
    ...times
  } = reply;
  Object.assign(facts, defined({ model, responseId, inputTokens, outputTokens, cachedInputTokens, reasoningTokens }));
  if (evidence !== undefined) facts.engine = { ...times, evidence };
}

/**
 * In a shape that nobody knows: the events that look like an answer's. Of several kinds, the one that begins last,
 * since the first content cannot be later than that. A single event, such as the whole text again, counts only alone.
 */
function likelyContent<T extends EventSummary>(messages: readonly T[]): T[] {
  const likely = messages.filter((message) => message.class === 'likely-text');
  const kinds = [...groupInto(likely, ({ kind }) => kind).values()];
  return kinds.findLast((run) => run.length > 1) ?? kinds.at(-1) ?? [];
}

/** Whether an event of unknown shape has any words. */
export const mayBeText = (message: EventSummary): boolean =>
  message.class === 'likely-text' || message.class === 'some-text';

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
  const content = likelyContent(messages);
  return { content, certain: content[0] !== undefined && content[0] === messages.find(mayBeText) };
}

export function readMessages(
  recorded: readonly Message[],
  facts: SpanFacts,
  namedEvents: readonly string[],
  evidence: string,
): void {
  const classOf = answerReader();
  const messages = recorded.map((message) => {
    const eventClass = classOf(message);
    return eventClass === message.class ? message : { ...message, class: eventClass };
  });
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
