/** The Vercel AI SDK's streams to a browser: JSON events from version 5, and coded lines before. */
import { usageIn } from '../usage';
import { dig, parseJson, textIn } from '../../formats/json/values';
import type { EventClass, ReadEvent, StreamShape } from './shape';

const TYPES: readonly [RegExp, EventClass][] = [
  [/^text-delta$/, 'text'],
  [/^reasoning-delta$/, 'reasoning'],
  [/^tool-input-/, 'tool'],
  [/^(finish|finish-step|abort)$/, 'end'],
  [/^(start-step|(text|reasoning)-(start|end)|message-metadata|source-\w+|tool-output-\w+|data-.+)$/, 'meta'],
];

export const vercelUi: StreamShape = (event) => {
  const found = TYPES.find(([pattern]) => pattern.test(textIn(event, 'type') ?? ''))?.[1];
  return found && { class: dig(event, 'delta') === '' ? 'meta' : found };
};

export const CODED_LINE = /^([0-9a-k]):(?=["[{])/;
const CODES: Record<string, EventClass> = {
  0: 'text',
  g: 'reasoning',
  9: 'tool',
  b: 'tool',
  c: 'tool',
  d: 'end',
  e: 'end',
  3: 'error',
};

export function readCodedLine(line: string): ReadEvent | undefined {
  const code = CODED_LINE.exec(line)?.[1];
  if (code === undefined) return undefined;
  const value = parseJson(line.slice(2));
  return { class: value === '' ? 'meta' : (CODES[code] ?? 'meta'), ...usageIn(dig(value, 'usage')) };
}
