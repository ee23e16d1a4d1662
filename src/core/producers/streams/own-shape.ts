/** A product's own stream. Nothing says which event is the answer, so its events are judged by their names. */
import { memoized } from '../../text/memoized';
import { usageIn } from '../usage';
import { dig, isObject, textIn } from '../../formats/json/values';
import type { EventClass, ReadEvent } from './shape';

const TYPE_KEYS = ['type', 'event', 'event_type', 'kind', 'op'];
/** An envelope holds the event itself under one of these. */
const ENVELOPE_KEYS = ['data', 'payload', 'message'];
/** Deeper than products nest their text, and it bounds the recursion. */
const MOST_LEVELS = 4;
const ANSWER_NAME = /^$|token|delta|chunk|text|content|answer|complet|message|stream|response|reply/i;
const ANSWER_KEY = /^(text|content|answer|token|delta|chunk|completion|response|reply|v)$/i;
/** Text in something of such a type is about the work, and not its result. */
const ASIDE_TYPE =
  /think|thought|reason|tool|function|status|progress|log|search|source|step|node|task|workflow|user|human/i;
/** Fields that hold words without being content. */
const NOT_TEXT =
  /^(type|event|kind|op|role|model|object|status|stage|phase|step|path)$|(^|_)(id|at|time\w*|reason)$|[a-z]Id$/;
const NAMED: readonly [RegExp, EventClass][] = [
  [/^(error|failed)$/i, 'error'],
  [/^(done|end|finish(ed)?|complete[d]?|close|message_end|\[DONE\])$/i, 'end'],
  [/think|thought|reason/i, 'reasoning'],
  [/^(ping|pong|heartbeat|keep-?alive)$|status|progress|sources?$|citation|metadata|^start$/i, 'other'],
  [
    /^(on_)?(workflow|node|step|tool|chain|run|task|iteration|retriev\w+|search)[\w.:-]*(start|begin|end|finish|complete)\w*$/i,
    'other',
  ],
];

function carriesText(value: unknown, depth = 0): boolean {
  if (typeof value === 'string') return value !== '';
  if (typeof value !== 'object' || value === null || depth > MOST_LEVELS) return false;
  return Object.entries(value).some(([key, item]) => !NOT_TEXT.test(key) && carriesText(item, depth + 1));
}

function carriesAnswerText(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null || depth > MOST_LEVELS) return false;
  if (ASIDE_TYPE.test(`${nameOf('', value)} ${textIn(value, 'role') ?? ''}`)) return false;
  return Object.entries(value).some(([key, item]) =>
    typeof item === 'string'
      ? item !== '' && ANSWER_KEY.test(key)
      : !ASIDE_TYPE.test(key) && carriesAnswerText(item, depth + 1),
  );
}

/** The event inside an envelope, such as Socket.IO's `{ chat_id, data: { type, data } }`. */
export const innerEventOf = (event: unknown): unknown => ENVELOPE_KEYS.map((key) => dig(event, key)).find(isObject);

/** Whether a short JSON reply only says that the work has begun, as with the id of a task. */
export const isReceipt = (reply: unknown): boolean =>
  isObject(reply) && !carriesAnswerText(reply) && !/\s\S+\s\S+\s\S+\s/.test(JSON.stringify(reply));

/** What the product calls the event: its SSE name unless that is the default, else its own type field. */
export function nameOf(sseName: string, event: unknown): string {
  if (sseName !== '' && sseName !== 'message') return sseName;
  return TYPE_KEYS.map((key) => textIn(event, key)).find((type) => type !== undefined) ?? '';
}

const kindOfFields = memoized((fields) => `{${fields.split(',').sort().slice(0, 8).join()}}`);

/** Like events have the same name or, with none, the same fields. */
export function kindOf(name: string, event: unknown): string {
  if (name !== '' || typeof event !== 'object' || event === null) return name;
  return kindOfFields(Object.keys(event).join());
}

export const classOfName = (name: string): EventClass | undefined => NAMED.find(([pattern]) => pattern.test(name))?.[1];

/** Whether the name is one that an answer's events would have. */
export const isAnswerName = (name: string): boolean => ANSWER_NAME.test(name) && !ASIDE_TYPE.test(name);

export function readOwnShape(name: string, event: unknown): ReadEvent {
  const named = event === '[DONE]' ? 'end' : dig(event, 'error') ? 'error' : classOfName(name);
  const isLikely = isAnswerName(name) && (typeof event === 'string' ? event !== '' : carriesAnswerText(event));
  const guessed = isLikely ? 'likely-text' : carriesText(event) ? 'some-text' : 'other';
  return { class: named ?? guessed, ...usageIn(dig(event, 'usage')) };
}
