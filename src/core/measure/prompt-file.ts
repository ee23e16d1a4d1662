/** A file of prompts. Each request costs money, so a file that is not understood is refused, and never sent as it is. */
import { dsvFormat } from 'd3-dsv';
import { InputError } from '../formats/input-error';
import { dig, parseJson, textIn } from '../formats/json/values';
import { message } from '../text/message';
import { asked, type Message } from './prompts';

type Messages = readonly Message[];

const PROMPT_COLUMN = /^\s*(prompt|question|query|input|text)s?\s*$/i;
const DELIMITERS = [',', ';', '\t'];

const isConversation = (value: unknown): value is Messages =>
  Array.isArray(value) && value.length > 0 && value.every((one) => textIn(one, 'role'));

function messagesOf(record: unknown): Messages | undefined {
  const messages = Array.isArray(record) ? record : dig(record, 'messages');
  if (isConversation(messages)) return messages;
  const prompt = typeof record === 'string' ? record : textIn(record, 'prompt');
  return prompt ? asked(prompt) : undefined;
}

function fromLines(text: string, path: string): Messages[] {
  return text.split(/\r\n?|\n/).flatMap((written, at) => {
    const line = written.trim();
    if (line === '') return [];
    const messages = /^(\{|\[\s*([{["]|$))/.test(line) ? messagesOf(parseJson(line)) : asked(line);
    if (messages) return [messages];
    throw new InputError(
      message('{path}, line {line}: a JSON line needs "prompt" or "messages".', { path, line: String(at + 1) }),
    );
  });
}

function fromJson(json: object, path: string): Messages[] {
  const list = dig(json, 'prompts') ?? json;
  return (Array.isArray(list) && !isConversation(list) ? list : [list]).map((record, at) => {
    const messages = messagesOf(record);
    if (messages) return messages;
    throw new InputError(
      message('{path}, item {item}: give a string, or an object with "prompt" or "messages".', {
        path,
        item: String(at + 1),
      }),
    );
  });
}

/** Nothing unless the first row names a column of prompts. */
function fromTable(text: string): Messages[] | undefined {
  for (const delimiter of DELIMITERS) {
    const [header = [], ...rows] = dsvFormat(delimiter).parseRows(text.trimStart());
    const named = header.findIndex((name) => /^\s*prompts?\s*$/i.test(name));
    const column = named >= 0 ? named : header.findIndex((name) => PROMPT_COLUMN.test(name));
    const isHeader = column >= 0 && header.every((name) => /^[\w .-]{0,40}$/.test(name));
    if (isHeader) return rows.flatMap((row) => (row[column]?.trim() ? [asked(row[column].trim())] : []));
  }
  return undefined;
}

function promptsIn(text: string, path: string): Messages[] {
  const json = parseJson(text);
  if (typeof json === 'object' && json !== null) return fromJson(json, path);
  const table = fromTable(text);
  if (table) return table;
  if (!/\.[ct]sv$/i.test(path)) return fromLines(text, path);
  throw new InputError(message('{path} is a table with no column named "prompt" in its first row.', { path }));
}

/** One prompt a line, as text, `{"prompt": "…"}` or `{"messages": […]}`; a JSON list of those; or a table. */
export function parsePrompts(text: string, path: string): Messages[] {
  const prompts = promptsIn(text, path);
  if (prompts.length === 0) throw new InputError(message('{path} holds no prompts.', { path }));
  return prompts;
}
