import type { Compared } from '../compare';
import { renderDocument, toJson, type DocumentFormat, type Style } from '.';
import { comparisonDocument } from './comparison-blocks';
import { comparisonJson } from './comparison-json';

export type ComparisonFormat = DocumentFormat | 'json';

export function renderComparison(
  format: ComparisonFormat,
  compared: Compared,
  filterText?: string,
  style?: Style,
  full = true,
): string {
  if (format === 'json') return toJson(comparisonJson(compared, filterText));
  return renderDocument(format, comparisonDocument(compared, format, { filterText, full }), style);
}
