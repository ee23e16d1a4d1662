import type { Compared } from '../compare';
import { shareableFilter } from '../filter/shareable';
import { renderDocument, toJson, type DocumentFormat, type Style } from '.';
import { comparisonDocument, type ComparisonOptions } from './comparison-blocks';
import { comparisonJson } from './comparison-json';

export type ComparisonFormat = DocumentFormat | 'json';

export function renderComparison(
  format: ComparisonFormat,
  compared: Compared,
  filterText?: string,
  style?: Style,
  { full = true, waterfallIds }: Omit<ComparisonOptions, 'filterText'> = {},
): string {
  if (format === 'json') return toJson(comparisonJson(compared, filterText));
  const shownFilter = filterText && shareableFilter(filterText, compared.sides.before.set, compared.sides.after.set);
  return renderDocument(
    format,
    comparisonDocument(compared, format, { filterText: shownFilter, full, waterfallIds }),
    style,
  );
}
