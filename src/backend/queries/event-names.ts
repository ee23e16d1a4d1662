/** An event's name can hold a prompt, so it is shown or saved only where it is known to be harmless. */
import { isPublicEventName, safeName } from '../../core/privacy';
import { summarizeMessage } from '../../core/producers/har/messages';
import type { Span, SpanEvent } from '../../core/store/types';
import { message, type Text } from '../../core/text/message';

export const eventTitle = ({ name, isLog }: SpanEvent): Text =>
  name !== '' && isPublicEventName(name) ? safeName(name) : isLog ? message('log record') : message('(name hidden)');

/** What a setting would call this event, or null if it has no name that is safe to save. */
export function eventSettingName(span: Span, event: SpanEvent): string | null {
  const name = span.type === 'har-entry' ? summarizeMessage(event).kind : event.name;
  return !event.isLog && name !== '' && isPublicEventName(name) ? name : null;
}
