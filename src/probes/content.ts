/** Tells the answer's text from a stream's other events. The text is looked at, and never recorded. */
import { quietly } from './quietly.js';

/**
 * The visible text in one event of a stream, or nothing for a role, a status, reasoning or a tool call.
 * `event` is parsed if it is JSON, and `name` is its SSE event name, or empty.
 */
export type TextOf = (event: unknown, name: string) => string | null | undefined;

const TEXT_PATHS = [
  'choices.0.delta.content',
  'choices.0.delta.content.0.text',
  'choices.0.delta.content.1.text',
  'choices.0.delta.refusal',
  'choices.0.message.content',
  'choices.0.text',
  'delta.text',
  'message.content',
  'response',
  'delta',
  'content',
  'text',
  'token',
];
const TEXT_TYPE = /^$|text|token|content|delta|chunk|answer|^message$/i;
const OTHER_TYPE = /reason|think|tool|function|status|context|audio|done|start/i;

export const valueAt = (value: unknown, path: string): unknown =>
  path.split('.').reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);

/** Knows OpenAI, Anthropic, Gemini, Ollama, the Vercel AI SDK and LangChain, and plain shapes such as `{ text }`. */
export const defaultTextOf: TextOf = (event, name) => {
  const type = String(valueAt(event, 'type') ?? valueAt(event, 'event') ?? name);
  if (!TEXT_TYPE.test(type) || OTHER_TYPE.test(type)) return undefined;
  if (typeof event !== 'object') return String(event ?? '');
  const geminiPart = valueAt(event, 'candidates.0.content.parts.0');
  if (geminiPart) return valueAt(geminiPart, 'thought') ? undefined : (valueAt(geminiPart, 'text') as string);
  return TEXT_PATHS.map((path) => valueAt(event, path)).find(
    (text): text is string => typeof text === 'string' && text !== '',
  );
};

/** Returns a test to give a stream's texts to, in order. Leading white space and an inline `<think>` are not the answer. */
export function answerFilter(): (text: string) => boolean {
  let head: string | undefined = '';
  return (text) => {
    if (head === undefined) return true;
    head = (head + text).trimStart().replace(/^<think(ing)?>[^]*?<\/think(ing)?>\s*/, '');
    if ('<thinking>'.startsWith(head) || '<think>'.startsWith(head)) return false;
    // Of the reasoning, only its tag and what may be the start of the closing one are kept.
    head = /^<think(ing)?>/.test(head) ? `<think>${head.slice(-'</thinking>'.length)}` : undefined;
    return head === undefined;
  };
}

export interface ScanOptions {
  contentType?: string | null;
  textOf?: TextOf;
  onText(text: string): void;
  onEvent?(event: unknown): void;
  onComment?(comment: string): void;
}

const SSE_START = /^\s*(data|event|id|retry)?:/;
/** JSON lines, or the Vercel AI SDK's older `0:"text"` lines. */
const LINES_START = /^\s*(\{"|\w:["{[])/;

/** Returns a function to feed a body to, chunk by chunk, and once with nothing at its end. */
export function scanner({ contentType, textOf = defaultTextOf, onText, onEvent, onComment }: ScanOptions) {
  const decoder = new TextDecoder();
  let framing = /event-stream/.test(contentType ?? '') ? 'sse' : /json/.test(contentType ?? '') ? 'lines' : '';
  let [rest, name] = ['', ''];
  const isAnswer = answerFilter();

  const readEvent = (event: unknown) => {
    onEvent?.(event);
    const text = event !== '[DONE]' && textOf(event, name);
    if (text && isAnswer(text)) onText(text);
  };
  const parsed = (data: string): unknown => quietly(() => JSON.parse(data));
  const readLine = (line: string) => {
    const [, field, value = ''] = /^(\w*): ?(.*)/s.exec(line) ?? [];
    if (!line) name = '';
    else if (framing === 'lines') readEvent(parsed(field === '0' ? value : line));
    else if (field === 'data') readEvent(parsed(value) ?? value);
    else if (field === 'event') name = value;
    else if (field === '') onComment?.(value);
  };

  return (chunk?: string | Uint8Array): void =>
    quietly(() => {
      const text = typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: !!chunk });
      if (text) framing ||= SSE_START.test(text) ? 'sse' : LINES_START.test(text) ? 'lines' : 'plain';
      if (framing === 'plain') return text ? readEvent(text) : undefined;
      // A last CR may be half of a CRLF, so it waits for what follows.
      const lines = (rest + text).split(chunk === undefined ? /\r\n?|\n/ : /\r\n|\n|\r(?!$)/);
      rest = chunk === undefined ? '' : lines.pop()!;
      lines.forEach(readLine);
    });
}
