/** Everything that leaves the product as a file or as text. It is built from requests and findings, never from spans' values. */
import type { TraceSet } from '../requests/trace-set';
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

export function renderDocument(format: DocumentFormat, document: Document, style = PLAIN_STYLE): string {
  return format === 'text'
    ? renderText(document, style)
    : format === 'html'
      ? renderHtml(document, style.language)
      : renderMarkdown(document, style.language);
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
  return [renderDocument(format, analysisDocument(set, options, format), style)];
}
