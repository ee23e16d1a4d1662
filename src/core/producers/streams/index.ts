/** Splits a reply's body into events, and says what each one holds. */
import { createParser } from 'eventsource-parser';
import { parseJson } from '../../formats/json/values';
import { defined } from '../values';
import { anthropic } from './anthropic';
import { dashScope } from './dashscope';
import { gemini } from './gemini';
import { llamaCpp } from './llama-cpp';
import { ollama } from './ollama';
import { openAiChat } from './openai-chat';
import { openAiResponses } from './openai-responses';
import { kindOf, nameOf, readOwnShape } from './own-shape';
import type { ReadEvent, StreamShape } from './shape';
import { CODED_LINE, readCodedLine, vercelUi } from './vercel-ui';

const SHAPES: readonly StreamShape[] = [
  openAiChat,
  openAiResponses,
  anthropic,
  gemini,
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
}

export function classifyEvent(sseName: string, data: string): StreamEvent {
  const event = parseJson(data) ?? data;
  const name = nameOf(sseName, event);
  let read = typeof event === 'string' ? readCodedLine(data) : undefined;
  for (const shape of SHAPES) read ??= shape(event);
  const { class: eventClass, ...facts } = read ?? readOwnShape(name, event);
  return { ...defined(facts), class: eventClass, kind: kindOf(name, event).slice(0, 80), known: read !== undefined };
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
