/** CSV and its kin. Each row becomes a record, and goes to the format that recognises the header. */
import { dsvFormat } from 'd3-dsv';
import type { StoreBuilder } from '../../store/builder';
import { decodeUtf8 } from '../../store/utf8';
import type { ByteWindow } from '../bytes/window';
import { NEWLINE, QUOTE } from '../json/cursor';
import { formatOf } from '../records';
import { Envelope } from '../records/envelope';
import type { RecordFormat } from '../records/format';
import { RecordWriter } from '../records/writer';
import { cellValue } from './cells';

const DELIMITERS = [',', ';', '\t', '|'];
/** Enough for a header with a column for each attribute. */
const HEAD_BYTES = 1 << 16;
/** A spreadsheet may have a title and empty rows above the header. */
const MAX_LINES_ABOVE = 10;
/** Where a spreadsheet writes semicolons, a point may separate thousands. */
const MAY_GROUP_THOUSANDS = /^[1-9]\d{0,2}\.\d{3}$/;
const RETURN = 0x0d;

export interface Table {
  readonly delimiter: string;
  readonly columns: readonly string[];
  readonly format: RecordFormat;
  /** Counting from 1. */
  readonly headerLine: number;
}

const cellsOf = (delimiter: string, row: string): string[] =>
  (dsvFormat(delimiter).parseRows(row.replace(/^\ufeff/, ''))[0] ?? []).map((cell) => cell.trim());

/** The table that the window starts with, if its header is that of a known format. */
export function findTable(window: ByteWindow): Table | undefined {
  if (/^\s*[[{]/.test(decodeUtf8(window.look(8)))) return undefined;
  const lines = decodeUtf8(window.look(HEAD_BYTES)).split(/\r\n?|\n/, MAX_LINES_ABOVE + 1);
  for (const [at, line] of lines.entries()) {
    if (line.includes('{')) continue;
    for (const delimiter of DELIMITERS) {
      const columns = cellsOf(delimiter, line);
      const format = formatOf(Object.fromEntries(columns.map((column) => [column, null])));
      if (format) return { delimiter, columns, format, headerLine: at + 1 };
    }
  }
  return undefined;
}

/** Passes one row, whose quoted cells may hold line breaks, and gives how many lines it has. */
function passRow(window: ByteWindow, heedsQuotes: boolean): { lines: number; isCut: boolean } {
  let [lines, isQuoted] = [1, false];
  while (window.has(1)) {
    const byte = window.bytes[window.position++];
    if (byte === QUOTE) isQuoted = heedsQuotes && !isQuoted;
    else if (byte === NEWLINE || (byte === RETURN && window.look(1)[0] !== NEWLINE)) {
      if (!isQuoted) break;
      lines++;
    }
  }
  return { lines, isCut: isQuoted };
}

export function* readTable(window: ByteWindow, table: Table, builder: StoreBuilder): Generator<void> {
  const { delimiter, columns, format, headerLine } = table;
  const { file } = builder;
  const out = new RecordWriter(builder);
  file.format = format.name;
  for (let line = 1; window.has(1); window.release()) {
    if (window.isPauseDue()) yield;
    const place = { line, offset: window.offset };
    const { lines, isCut } = passRow(window, line > headerLine);
    line += lines;
    if (place.line <= headerLine) continue;
    const row = decodeUtf8(window.bytes, window.mark, window.position);
    let cells = cellsOf(delimiter, row);
    // Langfuse's earlier exports escape a quote as JSON does.
    if (cells.length !== columns.length) cells = cellsOf(delimiter, row.replaceAll('\\"', '""'));
    // Files that were joined repeat their header.
    if (cells.every((cell) => cell === '') || cells.every((cell, at) => cell === columns[at])) continue;
    const lacksCells = cells.length <= columns.findLastIndex((column) => column !== '');
    if (isCut) file.problems.note('cutOff', place);
    else if (lacksCells || cells.slice(columns.length).some((cell) => cell !== ''))
      file.problems.note('tableRow', place);
    else {
      const record = Object.fromEntries(
        columns.flatMap((column, at) => (column ? [[column, cellValue(cells[at]!, delimiter)]] : [])),
      );
      if (delimiter === ';' && cells.some((cell) => MAY_GROUP_THOUSANDS.test(cell)))
        file.problems.note('thousands', place);
      const outside = new Envelope();
      out.begin(record, place);
      format.read(record, out, outside);
      outside.close();
    }
  }
  out.close();
}
