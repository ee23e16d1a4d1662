import type { Compared } from '../compare';
import { inEnglish } from '../text/translate';
import { renderDocument, toJson, type DocumentFormat, type TextStyle } from '.';
import { comparisonDocument } from './comparison-blocks';
import { comparisonJson } from './comparison-json';

export type ComparisonFormat = DocumentFormat | 'json';

/** `compare` is called here, because a finding's text is made with it and JSON is English in every editor. */
export function renderComparison(
  format: ComparisonFormat,
  compare: () => Compared,
  filterText?: string,
  style?: TextStyle,
): string {
  if (format === 'json') return toJson(inEnglish(() => comparisonJson(compare(), filterText)));
  return renderDocument(format, comparisonDocument(compare(), format, filterText), style);
}
