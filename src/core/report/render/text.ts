/** A report for a terminal. Control characters from a trace never reach it. */
import { printable } from '../../privacy';
import { joined, type Text } from '../../text/message';
import { formatMs } from '../../text/numbers';
import { type Bar, barLengthMs, knownMs } from '../../views/bars';
import { beginsBeforeWait, durationText, rowName } from '../../views/waterfall';
import type { Block, Document, Item, Table, Style } from '../document';
import { barsAsTable, waterfallView } from './shared';

const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60]/g;
const widthOf = (text: string) => text.length + (text.match(WIDE)?.length ?? 0);
const pad = (text: string, width: number, align = 'l') =>
  align === 'r'
    ? ' '.repeat(Math.max(0, width - widthOf(text))) + text
    : text + ' '.repeat(Math.max(0, width - widthOf(text)));

const [BOLD, DIM] = ['1', '2'];
const SLICE_COLORS = { T1: '38;5;103', T2: '38;5;214', T3: '38;5;74', T4: '38;5;175', T5: '38;5;36', T6: '38;5;185' };
const paint = ({ color }: Style, code: string, text: string) => (color && text ? `\x1b[${code}m${text}\x1b[0m` : text);

/** A space, but not the one between a number and its unit. */
const BETWEEN_WORDS = /(?<!\d) | (?!m?s\b)/;

function wrap(text: Text, style: Style, first = '', code?: string): string[] {
  const lines: string[] = [];
  for (const word of printable(style.language(text)).split(BETWEEN_WORDS)) {
    const fits = lines.length > 0 && first.length + widthOf(`${lines.at(-1)} ${word}`) <= style.columns;
    if (fits) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines.map(
    (line, at) => (at === 0 ? first : ' '.repeat(first.length)) + (code ? paint(style, code, line) : line),
  );
}

function tableLines({ head, align, rows }: Table, style: Style): string[] {
  const cells = [head, ...rows].map((row) => row.map((cell) => printable(style.language(cell))));
  const widths = head.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? '')), 0),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, column) => pad(cell, widths[column]!, align[column]))
      .join('  ')
      .trimEnd(),
  );
  return lines.map((line, at) => (at === 0 ? paint(style, DIM, line) : line));
}

function itemLines({ title, aside, text, details = [], snippet }: Item, bullet: string, style: Style): string[] {
  const indent = ' '.repeat(bullet.length);
  return [
    ...(title ? wrap(title, style, bullet, BOLD) : []),
    ...(title && aside ? wrap(aside, style, indent, DIM) : []),
    ...wrap(title || !aside ? text : joined([text, ' (', aside, ')'], ''), style, title ? indent : bullet),
    ...details.flatMap((detail) => wrap(detail, style, indent)),
    ...(snippet?.code.split('\n').map((line) => `${indent}    ${paint(style, DIM, printable(line))}`.trimEnd()) ?? []),
  ];
}

/** Fewer letters of a name say nothing. */
const SHORTEST_CAPTION = 4;

function fitted(name: string, width: number): string {
  if (widthOf(name) <= width) return name;
  const letters = [...name].slice(0, width - 1);
  while (widthOf(letters.join('')) >= width && letters.length > 0) letters.pop();
  return width <= SHORTEST_CAPTION ? '' : `${letters.join('')}…`;
}

function barLine({ pieces, unresolvedMs }: Bar, cellsPerMs: number, style: Style): string {
  let reachedMs = 0;
  // Rounding each piece's end, and not its length, keeps the errors from adding up.
  const cellsOf = (ms: number) => {
    reachedMs += ms;
    return Math.round(reachedMs * cellsPerMs) - Math.round((reachedMs - ms) * cellsPerMs);
  };
  const drawn = pieces.map(({ name, slices, ms }) => {
    const [cells, fill] = [cellsOf(ms), slices.length === 1 ? '█' : '▒'];
    const caption = fitted(printable(style.language(name ?? '')), cells - 1);
    // The edge shows where a step begins, also without colours.
    const drawing = cells < 2 ? fill.repeat(cells) : `▏${caption}${fill.repeat(cells - 1 - widthOf(caption))}`;
    return paint(style, SLICE_COLORS[slices.at(-1)!], drawing);
  });
  return drawn.join('') + paint(style, DIM, '░'.repeat(cellsOf(unresolvedMs)));
}

function barsLines({ rows, isBrief }: Extract<Block, { type: 'bars' }>, style: Style): string[] {
  const nameWidth = Math.max(...rows.map(({ name }) => widthOf(style.language(name)))) + 2;
  const totals = rows.map(({ bar }) => ` ${formatMs(knownMs(bar))}${bar.unresolvedMs > 0 ? '+' : ''}`);
  const cells = Math.max(10, style.columns - nameWidth - Math.max(...totals.map(widthOf)));
  const cellsPerMs = cells / Math.max(1e-3, ...rows.map(({ bar }) => barLengthMs(bar)));
  const lines = rows.map(
    ({ name, bar }, at) =>
      pad(printable(style.language(name)), nameWidth) + barLine(bar, cellsPerMs, style) + totals[at],
  );
  return isBrief ? lines : [...lines, '', ...tableLines(barsAsTable(rows), style)];
}

export function waterfallLines(
  { timeline, unresolvedMs }: Extract<Block, { type: 'waterfall' }>,
  style: Style,
): string[] {
  const { rows, untilMs, note } = waterfallView(timeline, unresolvedMs);
  const nameWidth = Math.round(style.columns * 0.42);
  const cells = Math.max(10, style.columns - nameWidth - 12);
  const cellAt = (ms: number) => Math.min(cells, Math.max(0, Math.round((ms / untilMs) * cells)));
  const lines = rows.map((row) => {
    const name = printable(' '.repeat(Math.min(row.depth, 12)) + style.language(rowName(row)));
    const [from, endMs] = [Math.min(cells - 1, cellAt(row.startMs)), row.startMs + (row.durationMs ?? 0)];
    const cellsOfBar = (row.onCriticalPath ? '█' : '░').repeat(Math.max(1, cellAt(endMs) - from));
    const bar = beginsBeforeWait(row) ? `«${cellsOfBar.slice(1)}` : cellsOfBar;
    const track =
      ' '.repeat(from) +
      paint(style, row.slices[0] ? SLICE_COLORS[row.slices[0]] : DIM, bar) +
      (endMs > untilMs ? '»' : '');
    return `${pad(name.length > nameWidth ? `${name.slice(0, nameWidth - 1)}…` : name, nameWidth)} ${pad(style.language(durationText(row)), 8, 'r')}  ${track}`;
  });
  return note ? [...lines, paint(style, DIM, style.language(note))] : lines;
}

function linesOf(block: Block, style: Style): string[] {
  switch (block.type) {
    case 'title':
      return ['', ...wrap(block.text, style, '', BOLD)];
    case 'heading':
      return ['', ...wrap(style.language(block.text).toUpperCase(), style, '', BOLD)];
    case 'subheading':
    case 'paragraph':
      return wrap(block.text, style);
    case 'note':
      return wrap(block.text, style, '', DIM);
    case 'list':
      return block.items.flatMap((item, at) => itemLines(item, block.numbered ? `  ${at + 1}. ` : '  • ', style));
    case 'table':
      return tableLines(block, style);
    case 'bars':
      return barsLines(block, style);
    case 'waterfall':
      return waterfallLines(block, style);
    case 'plot':
    case 'sweep':
      return [];
  }
}

export function renderText(document: Document, style: Style): string {
  const lines = document.flatMap((block, at) => {
    const standsApart = ['table', 'bars', 'subheading'].includes(block.type) && document[at - 1]?.type !== 'heading';
    return [...(standsApart ? [''] : []), ...linesOf(block, style)];
  });
  return `${lines.join('\n').replace(/^\n+/, '')}\n`;
}
