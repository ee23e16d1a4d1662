/** Splits a reply's body into events, and says what each one holds. */
import { createParser } from 'eventsource-parser';
import { parseJson } from '../../formats/json/values';
import { defined } from '../values';
import { anthropic } from './anthropic';
import { dashScope } from './dashscope';
import { gemini, geminiInteractions } from './gemini';
import { markupOf, type Markup } from './inline-thinking';
import { llamaCpp } from './llama-cpp';
import { ollama } from './ollama';
import { openAiChat } from './openai-chat';
import { openAiRealtime } from './openai-realtime';
import { openAiResponses } from './openai-responses';
import { innerEventOf, isAnswerName, kindOf, nameOf, readOwnShape } from './own-shape';
import type { ReadEvent, StreamShape } from './shape';
import { CODED_LINE, readCodedLine, vercelUi } from './vercel-ui';

const SHAPES: readonly StreamShape[] = [
  openAiChat,
  openAiResponses,
  openAiRealtime,
  anthropic,
  gemini,
  geminiInteractions,
  dashScope,
  ollama,
  llamaCpp,
  vercelUi,
];

export interface StreamEvent extends ReadEvent {
  /** Its name or type, or failing those its fields. Like events have the same kind. */
  kind: string;
  /** A provider's reader knew it. */
  known: boolean;
  markup: Markup;
}

/** Socket.IO writes an event as `42["name", payload]`, perhaps with a namespace and a number to acknowledge. */
const SOCKET_IO_EVENT = /^42(?:\/[^,]*,)?\d*(?=\[)/;
/** Its other packets open, close and check the connection. */
const SOCKET_IO_CONTROL = /^([0-6]|4[0134])(probe|[{/[].*)?$/s;
/** Products wrap an event once or twice. */
const MOST_ENVELOPES = 3;
const LONGEST_KIND = 80;

function knownShapeOf(event: unknown): ReadEvent | undefined {
  for (const shape of SHAPES) {
    const read = shape(event);
    if (read) return read;
  }
  return undefined;
}

/** Whether a socket's message is one of its transport's own. */
export const isControlFrame = (data: string): boolean => SOCKET_IO_CONTROL.test(data) || /^p[io]ng$/i.test(data);

export function classifyEvent(sseName: string, data: string): StreamEvent {
  const prefix = data[0] === '4' ? SOCKET_IO_EVENT.exec(data)?.[0] : undefined;
  const packet = prefix === undefined ? undefined : parseJson(data.slice(prefix.length));
  const event: unknown = Array.isArray(packet) ? packet[1] : (parseJson(data) ?? data);
  let name = nameOf(Array.isArray(packet) ? String(packet[0]) : sseName, event);
  let read = typeof event === 'string' ? readCodedLine(data) : knownShapeOf(event);
  for (
    let inner = innerEventOf(event), depth = 0;
    !read && inner && depth < MOST_ENVELOPES;
    inner = innerEventOf(inner), depth++
  ) {
    // The innermost name is the most specific, but what a workflow's step reports of its own model call is no answer.
    if (!isAnswerName(name) && name !== '' && !Array.isArray(packet)) break;
    name = nameOf('', inner) || name;
    read = knownShapeOf(inner);
  }
  const { text, ...facts } = read ?? readOwnShape(name, event);
  const own = { class: facts.class, kind: kindOf(name, event).slice(0, LONGEST_KIND), known: read !== undefined };
  return Object.assign(defined(facts), own, { markup: text === undefined ? 'words' : markupOf(text) } as const);
}

export interface Body {
  framing: 'sse' | 'lines' | 'whole';
  events: StreamEvent[];
  comments: string[];
}

const SSE_START = /^\s*(data:|event:|id:|retry:|:)/;
/** A whole reply is parsed only if it looks like a model's: a HAR is full of large JSON that is not. */
const MODEL_REPLY = /"(choices|usage|usageMetadata|candidates|eval_count|timings)"\s*:/;

function readServerSentEvents(text: string): Body {
  const body: Body = { framing: 'sse', events: [], comments: [] };
  const parser = createParser({
    onEvent: ({ event, data }) => body.events.push(classifyEvent(event ?? '', data)),
    onComment: (comment) => body.comments.push(comment),
  });
  parser.feed(`${text}\n\n`);
  return body;
}

export function readBody(text: string): Body | undefined {
  if (SSE_START.test(text)) return readServerSentEvents(text);
  const coded = CODED_LINE.test(text);
  if (!coded && !/^\s*[[{]/.test(text)) return undefined;
  if (coded || (/^\s*\{.*\}\r?\n+\{/.test(text) && parseJson(text.trimStart().split('\n', 1)[0]!) !== undefined)) {
    const lines = text.split('\n').filter((line) => line.trim() !== '');
    return { framing: 'lines', events: lines.map((line) => classifyEvent('', line)), comments: [] };
  }
  if (!MODEL_REPLY.test(text)) return undefined;
  // Without `alt=sse`, Gemini streams one JSON array.
  const list = text.trimStart().startsWith('[') ? parseJson(text) : undefined;
  const texts = Array.isArray(list) ? list.map((item) => JSON.stringify(item)) : [text];
  const events = texts.map((item) => classifyEvent('', item));
  return events.some((event) => event.known) ? { framing: list ? 'lines' : 'whole', events, comments: [] } : undefined;
}
