/** Objects as Node's `console.dir` prints them. They are rewritten as JSON token by token, and never evaluated. */
import { decodeUtf8 } from '../../store/utf8';
import { CLOSE_OBJECT, NEWLINE, OPEN_OBJECT, type JsonCursor } from './cursor';
import { isObject, unwrapJson, type JsonObject } from './values';

const OPENING = /^\{\r?\n {2}(resource|traceId): /;
const OPENING_BYTES = 16;
/** Node shortens long strings and lists when it prints, so more than this is not one span. */
const MAX_BYTES = 16 * 2 ** 20;
// eslint-disable-next-line no-control-regex -- a terminal's colour codes
const COLOUR = /\x1b\[\d+m/g;
const TOKEN =
  /(['"`])((?:(?!\1)[^\\\n]|\\.)*)\1(?:\.\.\. \d+ more characters?)?(\s\+\s+)?|\[(?:Object|Array|Getter)\]|,\s+\.\.\. \d+ more items?|(?:[A-Za-z]\w* (?=\{))|[A-Za-z_$][\w$]*(:)?|-?\d[\d.e+-]*/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', v: '\v' };

const unescape = (text: string): string =>
  text.replace(/\\(?:x(\w\w)|u(\w{4})|(.))/g, (_, byte?: string, unit?: string, letter?: string) =>
    letter === undefined ? String.fromCharCode(parseInt(byte ?? unit!, 16)) : (ESCAPES[letter] ?? letter),
  );

function toJson(inspected: string): string {
  // A string of several lines is printed as a sum of strings.
  let carried = '';
  const rewrite = (token: string, quote?: string, content?: string, plus?: string, colon?: string): string => {
    if (quote !== undefined) {
      const text = carried + unescape(content!);
      carried = plus ? text : '';
      return plus ? '' : JSON.stringify(text);
    }
    if (colon) return `"${token.slice(0, -1)}":`;
    if (token.startsWith(',') || token.endsWith(' ')) return '';
    return /^(true|false|-?\d.*)$/.test(token) ? token : 'null';
  };
  return inspected.replace(COLOUR, '').replace(TOKEN, rewrite);
}

export const isAtInspected = (cursor: JsonCursor): boolean =>
  cursor.bytes[cursor.position] === OPEN_OBJECT && OPENING.test(decodeUtf8(cursor.look(OPENING_BYTES)));

/** Passes the object at the cursor, which ends at the first line that is not indented. Nothing if it is damaged. */
export function readInspected(cursor: JsonCursor): JsonObject | undefined {
  const start = cursor.position;
  while (cursor.has(2) && cursor.position - start < MAX_BYTES) {
    if (cursor.bytes[cursor.position++] !== NEWLINE) continue;
    cursor.line++;
    const next = cursor.bytes[cursor.position];
    if (next === 0x20) continue;
    if (next !== CLOSE_OBJECT) break;
    const object = unwrapJson(toJson(decodeUtf8(cursor.bytes, start, ++cursor.position)));
    return isObject(object) ? object : undefined;
  }
  return undefined;
}
