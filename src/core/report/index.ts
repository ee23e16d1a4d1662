/** Everything that leaves the product as a file or as text. It is built from requests and findings, never from spans' values. */
import { shareableFilter } from '../filter/shareable';
import type { TraceSet } from '../requests/trace-set';
import { message } from '../text/message';
import { mentionsHiddenValue } from '../text/stand-in';
import { analysisDocument } from './analysis-blocks';
import { csvLines } from './csv';
import { type Document, PLAIN_STYLE } from './document';
import { analysisJson, type ReportOptions } from './json';
import { renderHtml } from './render/html';
import { renderMarkdown } from './render/markdown';
import { renderText } from './render/text';

export type { ReportOptions } from './json';
export { PLAIN_STYLE, type Style } from './document';

export type DocumentFormat = 'text' | 'markdown' | 'html';
export type ReportFormat = DocumentFormat | 'json' | 'csv';

/** `JSON.stringify` lets the C1 controls and direction marks through, and some terminals obey them. */
export const toJson = (value: unknown, indent = 2): string =>
  `${JSON.stringify(value, null, indent).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)}\n`;

/** What is made to be passed on. It is rendered from a `shareable` set. */
export const isForSharing = (format: ReportFormat | undefined): boolean => format === 'markdown' || format === 'html';

const standInNote = () =>
  message(
    '"value" followed by five letters stands in for text that may be private. It works in a filter, and the editor and the text output show the value itself. To print it here, declare its key a "label" under names.attributes in ttft-lens.json.',
  );

export function renderDocument(format: DocumentFormat, document: Document, style = PLAIN_STYLE): string {
  if (format === 'text') return renderText(document, style);
  const render = format === 'html' ? renderHtml : renderMarkdown;
  const text = render(document, style.language);
  return mentionsHiddenValue(text)
    ? render([...document, { type: 'note', text: standInNote() }], style.language)
    : text;
}

/** The report's text, in pieces, since a CSV grows with the set. JSON and CSV are English in any style. */
export function renderReport(
  format: ReportFormat,
  set: TraceSet,
  options: ReportOptions = {},
  style = PLAIN_STYLE,
): Iterable<string> {
  if (format === 'csv') return csvLines(options.requests ?? set.requests, set);
  if (format === 'json') return [toJson(analysisJson(set, options))];
  const filterText =
    typeof options.filterText === 'string' ? shareableFilter(options.filterText, set) : options.filterText;
  return [renderDocument(format, analysisDocument(set, { ...options, filterText }, format), style)];
}
