/** A product's own stream. Nothing says which event is the answer, so events are only sorted into kinds. */
import { usageIn } from '../usage';
import { dig, textIn } from '../../formats/json/values';
import type { EventClass, ReadEvent } from './shape';

const TYPE_KEYS = ['type', 'event', 'kind', 'op'];
/** Fields that hold words without being content. */
const NOT_TEXT =
  /^(type|event|kind|op|role|model|object|status|stage|phase|step|path)$|(^|_)(id|at|time\w*|reason)$|[a-z]Id$/;
const NAMED: readonly [RegExp, EventClass][] = [
  [/^(error|failed)$/i, 'error'],
  [/^(done|end|finish(ed)?|complete[d]?|close|message_end|\[DONE\])$/i, 'end'],
  [/think|reason/i, 'reasoning'],
  [/^(ping|pong|heartbeat|keep-?alive)$|status|progress|sources?$|citation|metadata|^start$/i, 'other'],
];

function carriesText(value: unknown, depth = 0): boolean {
  if (typeof value === 'string') return value !== '';
  if (typeof value !== 'object' || value === null || depth > 4) return false;
  return Object.entries(value).some(([key, item]) => !NOT_TEXT.test(key) && carriesText(item, depth + 1));
}

/** What the product calls the event: its SSE name unless that is the default, else its own type field. */
export function nameOf(sseName: string, event: unknown): string {
  if (sseName !== '' && sseName !== 'message') return sseName;
  return TYPE_KEYS.map((key) => textIn(event, key)).find((type) => type !== undefined) ?? '';
}

/** Like events have the same name or, with none, the same fields. */
export function kindOf(name: string, event: unknown): string {
  if (name !== '' || typeof event !== 'object' || event === null) return name;
  return `{${Object.keys(event).sort().slice(0, 8).join()}}`;
}

export const classOfName = (name: string): EventClass | undefined => NAMED.find(([pattern]) => pattern.test(name))?.[1];

export function readOwnShape(name: string, event: unknown): ReadEvent {
  const named = event === '[DONE]' ? 'end' : dig(event, 'error') ? 'error' : classOfName(name);
  return { class: named ?? (carriesText(event) ? 'some-text' : 'other'), ...usageIn(dig(event, 'usage')) };
}
