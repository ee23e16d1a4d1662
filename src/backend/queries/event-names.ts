/** An event's name can hold a prompt, so it is shown or saved only where it is known to be harmless. */
import { cached } from '../../core/lists';
import { isPublicEventName, safeName } from '../../core/privacy';
import { messagesOf } from '../../core/producers/har/entry';
import type { Span, SpanEvent } from '../../core/store/types';
import { message, type Text } from '../../core/text/message';

export function eventTitle({ name, isLog }: SpanEvent): Text {
  if (name !== '' && isPublicEventName(name)) return safeName(name);
  return isLog ? message('log record') : message('(name hidden)');
}

/** A span is a short-lived view, and is asked about each of its events in turn. */
const messages = new WeakMap<Span, ReturnType<typeof messagesOf>>();

/** What a setting would call this event, or null if it has no name that is safe to save. */
export function eventSettingName(span: Span, event: SpanEvent): string | null {
  const name = span.type === 'har-entry' ? (cached(messages, span, messagesOf).get(event)?.kind ?? '') : event.name;
  return !event.isLog && name !== '' && isPublicEventName(name) ? name : null;
}
