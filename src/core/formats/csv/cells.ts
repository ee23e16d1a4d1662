/** A table has only text, so lists and maps stand in its cells as JSON, or as Python and ClickHouse print them. */
import JSON5 from 'json5';
import { unwrapJson } from '../json/values';
import { restoreType } from '../records/tags';

const NO_VALUE = /^(|null|NULL|None|NaN|nan|NaT|undefined|\\N)$/;
const PYTHON_WORDS: Readonly<Record<string, string>> = { True: 'true', False: 'false', None: 'null', nan: 'null' };
/** A string, which is captured; one of Python's words; or the line break that NumPy puts between items, with no comma. */
const PYTHON_TOKEN =
  /('[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")|\b(?:True|False|None|nan)\b|(?<=\})\s+(?=\{)/g;
/** pandas prints a time inside a list as `Timestamp('…', tz='UTC')`. */
const TIMESTAMP = /\bTimestamp\(('[^']*')[^)]*\)/g;

function fromPrinted(text: string): unknown {
  const json5 = text
    .replace(TIMESTAMP, '$1')
    .replace(PYTHON_TOKEN, (token, string?: string) => string ?? PYTHON_WORDS[token] ?? ',');
  try {
    return unwrapJson(JSON.stringify(JSON5.parse(json5)));
  } catch {
    return text;
  }
}

export function cellValue(text: string, delimiter: string): unknown {
  // A spreadsheet writes semicolons where the comma is the decimal mark.
  if (delimiter === ';' && /^\d+,\d+$/.test(text)) return text.replace(',', '.');
  if (NO_VALUE.test(text)) return null;
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  // Langfuse writes even a plain string as JSON.
  if (!/^["[{]/.test(text)) return restoreType(text);
  const value = unwrapJson(text);
  return value === text && text[0] !== '"' ? fromPrinted(text) : value;
}
