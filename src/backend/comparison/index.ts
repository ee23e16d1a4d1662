/** What the backend does for a comparison's page. */
import { bySide } from '../../core/compare';
import { isForSharing } from '../../core/report';
import { renderComparison } from '../../core/report/comparison-report';
import { comparisonCsvLines } from '../../core/report/csv';
import type { BackendCalls } from '../../protocol';
import type { Handlers } from '../../protocol/channel';
import type { ComparisonQueries } from '../../protocol/comparison';
import { refuseInput, styleOf } from '../editor/reports';
import { comparedTree } from './call-tree';
import { writeReportFile } from '../replace-file';
import { openPair, type SetOf } from './open-pair';
import { chosenIn, comparedRequests } from './requests';
import { comparedKeys, comparison, splitChoices } from './summary';

export const comparisonQueries = (setOf: SetOf): Handlers<ComparisonQueries> => ({
  comparison: (params) => comparison(openPair(setOf, params)),
  comparedRequests: (params) => comparedRequests(openPair(setOf, params), params),
  comparedTree: (params) => comparedTree(openPair(setOf, params), params),
  comparedKeys: (params) => comparedKeys(openPair(setOf, params)),
  splitChoices: (params) => splitChoices(setOf(params)),
});

export const comparisonReports = (
  setOf: SetOf,
  shareableSetOf: SetOf,
): Handlers<Pick<BackendCalls, 'comparisonMarkdown' | 'writeComparison'>> => ({
  comparisonMarkdown: (pair) =>
    renderComparison('markdown', openPair(shareableSetOf, pair).compared, pair.filter, styleOf(pair)),
  async writeComparison({ pair, format, shown, path, target, bundle }) {
    const open = openPair(isForSharing(format) ? shareableSetOf : setOf, pair);
    for (const explorer of Object.values(open.explorers)) refuseInput(explorer, target);
    if (format === 'csv') return writeReportFile(path, comparisonCsvLines(open.compared.sides));
    const waterfallIds =
      shown && bySide((side) => chosenIn(open, side, shown.behind, shown.requestIds[side])?.id ?? null);
    const report = renderComparison(format, open.compared, pair.filter, styleOf({ bundle }), { waterfallIds });
    await writeReportFile(path, report);
  },
});
