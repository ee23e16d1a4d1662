/** What is kept of a reply's body and of its messages once their text is gone: each event's class and kind, and counts. */
import { parseJson } from '../../formats/json/values';
import { MARKUPS, type Markup } from '../streams/inline-thinking';
import { isReceipt } from '../streams/own-shape';
import type { Attributes, Digest, Scalar } from '../../store/types';
import { classifyEvent, readBody, type Body, type StreamEvent } from '../streams';
import { EVENT_CLASSES, type EventClass, type ReplyFacts } from '../streams/shape';
import { asDigest } from '../usage';
import { numbersAt } from '../values';

export interface EventSummary {
  readonly class: EventClass;
  readonly kind: string;
  readonly known: boolean;
  readonly markup: Markup;
}

export interface StreamSummary {
  readonly framing?: Body['framing'];
  readonly events: readonly EventSummary[];
  readonly reply: ReplyFacts;
  /** From comments of the form `: server-timing …`, which a server sends once its headers are gone. */
  readonly serverTiming?: string;
  readonly engineOffsetsMs?: readonly number[];
}

const REPLY_KEYS = [
  'model',
  'responseId',
  'inputTokens',
  'outputTokens',
  'cachedInputTokens',
  'reasoningTokens',
  'firstTokenMs',
  'intakeMs',
  'silenceMs',
  'queueMs',
  'prefillMs',
  'decodeMs',
  'queueIncludesLoad',
  'evidence',
] as const satisfies readonly (keyof ReplyFacts)[];

const IS_REPLY_KEY = new Set<string>(REPLY_KEYS);

/** One number for each event, with a hexadecimal digit each for its class, its mark-up and whether its shape was known. */
const pack = (event: StreamEvent, kindIndex: number) =>
  kindIndex * 0x1000 +
  (event.known ? 0x100 : 0) +
  MARKUPS.indexOf(event.markup) * 0x10 +
  EVENT_CLASSES.indexOf(event.class);

const unpack = (code: number, kinds: readonly string[] | undefined): EventSummary => ({
  class: EVENT_CLASSES[code & 0xf]!,
  markup: MARKUPS[(code >> 4) & 0xf]!,
  known: (code & 0x100) !== 0,
  kind: kinds?.[code >> 12] ?? '',
});

/** A reply of up to this many characters may be no more than a receipt. */
const LONGEST_RECEIPT = 1000;
export const IS_RECEIPT = 'digest.body.receipt';

function digestEvents(events: readonly StreamEvent[]): Record<string, Scalar | readonly Scalar[]> {
  const kinds = new Map<string, number>();
  const reply: Record<string, unknown> = {};
  const packed = events.map((event) => {
    for (const key in event) if (IS_REPLY_KEY.has(key)) reply[key] = event[key as keyof StreamEvent];
    if (!kinds.has(event.kind)) kinds.set(event.kind, kinds.size);
    return pack(event, kinds.get(event.kind)!);
  });
  return { 'digest.stream.events': packed, 'digest.stream.kinds': [...kinds.keys()], ...asDigest('reply', reply) };
}

export const digestMessage: Digest = (data) => digestEvents([classifyEvent('', data)]);

export const digestBody: Digest = (text) => {
  const body = readBody(text);
  if (!body) return text.length <= LONGEST_RECEIPT && isReceipt(parseJson(text)) ? { [IS_RECEIPT]: true } : undefined;
  const sentEpochMs = body.events.flatMap((event) => (event.class === 'text' ? (event.sentEpochMs ?? []) : []));
  const timings = body.comments.flatMap((comment) => /^\s*server-timing:?\s+(.*)/i.exec(comment)?.[1] ?? []);
  return {
    ...digestEvents(body.events),
    'digest.stream.framing': body.framing,
    ...(timings.length > 0 && { 'digest.stream.server_timing': timings.join(', ') }),
    ...(sentEpochMs.length > 1 && { 'digest.stream.offsets': sentEpochMs.map((ms) => ms - sentEpochMs[0]!) }),
  };
};

export function summaryOf(attributes: Attributes): StreamSummary | undefined {
  const packed = numbersAt(attributes, 'digest.stream.events');
  if (!packed) return undefined;
  const kinds = attributes.get('digest.stream.kinds') as readonly string[] | undefined;
  const replyEntries = REPLY_KEYS.map((key) => [key, attributes.get(`digest.reply.${key}`)]);
  return {
    framing: attributes.get('digest.stream.framing') as Body['framing'] | undefined,
    events: packed.map((code) => unpack(code, kinds)),
    reply: Object.fromEntries(replyEntries.filter(([, value]) => value !== undefined)),
    serverTiming: attributes.get('digest.stream.server_timing') as string | undefined,
    engineOffsetsMs: numbersAt(attributes, 'digest.stream.offsets'),
  };
}
