import type { Place } from '../../store/problems';
import { decodeUtf8 } from '../../store/utf8';
import type { ByteWindow } from '../bytes/window';
import { NEWLINE } from '../json/cursor';

/** Enough for a header with a column for each series, and for the comments that open a page. */
const HEAD_BYTES = 1 << 16;
const HEAD_LINES = 40;
const JSON_START = /^\ufeff?\s*(\{|\[\s*[[{"\]])/;

/** The first lines that hold anything, to tell a format by. JSON has none. */
export function headLines(window: ByteWindow): string[] {
  if (JSON_START.test(decodeUtf8(window.look(16)))) return [];
  const lines = decodeUtf8(window.look(HEAD_BYTES)).split('\n', HEAD_LINES);
  return lines.map((line) => line.replace(/^\ufeff|\r$/g, '')).filter((line) => line.trim() !== '');
}

/** Gives each line that holds anything to `visit`, and yields now and then. `isCut`: no line break ends it. */
export function* readLines(
  window: ByteWindow,
  visit: (line: string, place: Place, isCut: boolean) => void,
): Generator<void> {
  for (let line = 1; window.has(1); line++, window.release()) {
    if (window.isPauseDue()) yield;
    let end = window.position;
    do while (end < window.end && window.bytes[end] !== NEWLINE) end++;
    while (end === window.end && window.fill());
    const text = decodeUtf8(window.bytes, window.position, end).replace(/^\ufeff|\r$/g, '');
    if (text.trim() !== '') visit(text, { line, offset: window.offset }, end === window.end);
    window.position = Math.min(end + 1, window.end);
  }
}
