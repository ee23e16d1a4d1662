/** A report as Markdown, fit for a pull request. Text from a trace cannot become markup, a link or a mention. */
import { printable } from '../../privacy';
import { type Text, type Language } from '../../text/message';
import { type Block, type Document, type Item, type Table, PLAIN_STYLE } from '../document';
import { barsAsTable } from './shared';
import { waterfallLines } from './text';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** An underscore inside a word starts no emphasis, so `input_tokens` stays readable as it is. */
const escape = (text: Text, words: Language) =>
  printable(words(text))
    .replace(/[&<>]/g, (character) => ENTITIES[character]!)
    .replace(/[\\`*[\]|~$]|(?<!\w)_|_(?!\w)|^[#+=-]|:(?=\/\/)|(?<=www)\./g, '\\$&')
    .replace(/@(?=\w)/g, '@\u200b');

function fenced(lines: readonly string[], language = ''): string[] {
  const longestRun = Math.max(2, ...lines.flatMap((line) => (line.match(/`+/g) ?? []).map((run) => run.length)));
  const fence = '`'.repeat(longestRun + 1);
  return [fence + language, ...lines, fence];
}

function tableLines({ head, align, rows }: Table, words: Language): string[] {
  const line = (cells: readonly string[]) => `| ${cells.join(' | ')} |`;
  const escaped = (cells: readonly Text[]) => line(cells.map((cell) => escape(cell, words)));
  const rule = line(head.map((_, column) => (align[column] === 'r' ? '--:' : '---')));
  return [escaped(head), rule, ...rows.map(escaped)];
}

function itemLines({ title, aside, text, details = [], snippet }: Item, bullet: string, words: Language): string[] {
  const heading = [title && `**${escape(title, words)}**`, aside && `(${escape(aside, words)})`]
    .filter(Boolean)
    .join(' ');
  const lines = [
    ...(heading ? [`${heading}\\`] : []),
    escape(text, words),
    ...details.map((detail) => `- ${escape(detail, words)}`),
    ...(snippet ? fenced(snippet.code.split('\n'), snippet.language) : []),
  ];
  return lines.map((line, at) => (at === 0 ? bullet : ' '.repeat(bullet.length)) + line);
}

const HEADING_MARKS = { title: '## ', heading: '### ', subheading: '#### ', paragraph: '', note: '' };

function linesOf(block: Block, words: Language): string[] {
  switch (block.type) {
    case 'list':
      return block.items.flatMap((item, at) => itemLines(item, block.numbered ? `${at + 1}. ` : '- ', words));
    case 'table':
      return tableLines(block, words);
    case 'bars':
      return tableLines(barsAsTable(block.rows), words);
    case 'waterfall':
      return fenced(waterfallLines(block, { ...PLAIN_STYLE, language: words }), 'text');
    case 'plot':
    case 'sweep':
      return [];
    default:
      return [HEADING_MARKS[block.type] + escape(block.text, words)];
  }
}

export function renderMarkdown(document: Document, words: Language): string {
  const paragraphs = document.map((block) => linesOf(block, words).join('\n')).filter((text) => text !== '');
  return `${paragraphs.join('\n\n')}\n`;
}
