/** A report as Markdown, fit for a pull request. Text from a trace cannot become markup, a link or a mention. */
import { printable } from '../../privacy';
import type { Block, Document, Item, Table } from '../document';
import { barsAsTable } from './shared';
import { PLAIN_STYLE, waterfallLines } from './text';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** An underscore inside a word starts no emphasis, so `input_tokens` stays readable as it is. */
const escape = (text: string) =>
  printable(text)
    .replace(/[&<>]/g, (character) => ENTITIES[character]!)
    .replace(/[\\`*[\]|~$]|(?<!\w)_|_(?!\w)|^[#+=-]|:(?=\/\/)|(?<=www)\./g, '\\$&')
    .replace(/@(?=\w)/g, '@\u200b');

function fenced(lines: readonly string[], language = ''): string[] {
  const longestRun = Math.max(2, ...lines.flatMap((line) => (line.match(/`+/g) ?? []).map((run) => run.length)));
  const fence = '`'.repeat(longestRun + 1);
  return [fence + language, ...lines, fence];
}

function tableLines({ head, align, rows }: Table): string[] {
  const line = (cells: readonly string[]) => `| ${cells.join(' | ')} |`;
  const rule = line(head.map((_, column) => (align[column] === 'r' ? '--:' : '---')));
  return [line(head.map(escape)), rule, ...rows.map((row) => line(row.map(escape)))];
}

function itemLines({ title, aside, text, details = [], snippet }: Item, bullet: string): string[] {
  const heading = [title && `**${escape(title)}**`, aside && `(${escape(aside)})`].filter(Boolean).join(' ');
  const lines = [
    ...(heading ? [`${heading}\\`] : []),
    escape(text),
    ...details.map((detail) => `- ${escape(detail)}`),
    ...(snippet ? fenced(snippet.code.split('\n'), snippet.language) : []),
  ];
  return lines.map((line, at) => (at === 0 ? bullet : ' '.repeat(bullet.length)) + line);
}

const HEADING_MARKS = { title: '## ', heading: '### ', subheading: '#### ', note: '' };

function linesOf(block: Block): string[] {
  switch (block.type) {
    case 'list':
      return block.items.flatMap((item, at) => itemLines(item, block.numbered ? `${at + 1}. ` : '- '));
    case 'table':
      return tableLines(block);
    case 'bars':
      return tableLines(barsAsTable(block.rows));
    case 'waterfall':
      return fenced(waterfallLines(block, PLAIN_STYLE), 'text');
    case 'plot':
      return [];
    default:
      return [HEADING_MARKS[block.type] + escape(block.text)];
  }
}

export function renderMarkdown(document: Document): string {
  const paragraphs = document.map((block) => linesOf(block).join('\n')).filter((text) => text !== '');
  return `${paragraphs.join('\n\n')}\n`;
}
