/** From the description of a selection to its requests and its diagnosis. Each needs the other: a finding can be selected. */
import { budgetFigure, overBudget } from '../../core/budgets';
import { diagnose, diagnoseRequest, diagnoseSelection } from '../../core/diagnosis';
import type { Diagnosis } from '../../core/diagnosis/types';
import { matching, textOf } from '../../core/filter';
import { lowerMs } from '../../core/model/measure';
import type { Requests } from '../../core/model/request';
import { slowAndTypical } from '../../core/stats/cohorts';
import { percentileOfMeasures } from '../../core/stats/summary';
import { weightsOf } from '../../core/stats/weights';
import { withoutGeneralAdvice } from '../../core/views/answer';
import type { Range, Selection, Subset, FindingHandle, Subject } from '../../protocol/view-state';
import { viewOf } from './diagnosis-view';
import type { Explorer, Filtered } from './explorer';
import { pointsOf } from './plot-points';

const inside = (range: Range | null, value: number) => !range || (value >= range[0] && value <= range[1]);

function resolve(explorer: Explorer, filtered: Filtered, selection: Selection): Requests {
  const { requests, counted, scope } = filtered;
  switch (selection.kind) {
    case 'region': {
      const { requests: plotted, xs, ys } = pointsOf(explorer, filtered, selection.plot);
      return plotted.filter((_, at) => inside(selection.x, xs[at]!) && inside(selection.y, ys[at]!));
    }
    case 'cohort':
      return slowAndTypical(requests, scope)[selection.cohort];
    case 'percentile': {
      const measures = counted.map((request) => request.metric(selection.metric));
      const fromMs = lowerMs(percentileOfMeasures(measures, selection.percentile, weightsOf(counted))) ?? Infinity;
      return counted.filter((_, index) => (lowerMs(measures[index]!) ?? -Infinity) >= fromMs);
    }
    case 'incident': {
      const { incidents } = diagnosisOf(explorer, { kind: 'subset', set: '', filter: filtered.text, selection: null });
      const indexes = new Set(incidents?.[selection.rank]?.[selection.side]);
      return requests.filter(({ index }) => indexes.has(index));
    }
    case 'over-budget':
      return overBudget(explorer.set.config, counted);
    case 'over':
      return matching(counted, selection.where).filter(
        (request) => (lowerMs(budgetFigure(request, selection.metric)) ?? 0) > selection.limitMs,
      );
    case 'group':
      return counted.filter((request) => textOf(request, selection.key) === selection.value);
    case 'finding': {
      const indexes = new Set(findingRequests(explorer, selection.handle));
      return requests.filter(({ index }) => indexes.has(index));
    }
  }
}

/** The selected requests, or all that pass the filter where nothing is selected. */
export function requestsOf(explorer: Explorer, subset: Subset): Requests {
  const { filter, selection } = subset;
  const filtered = explorer.filtered(filter);
  if (!selection) return filtered.requests;
  const { unmasked, set } = explorer;
  if (unmasked) return requestsOf(unmasked, subset).map(({ index }) => set.requests[index]!);
  return explorer.remember('selected', [filter, selection], () => resolve(explorer, filtered, selection));
}

const keyOf = (subject: Subject) => (subject.kind === 'request' ? [subject.id] : [subject.filter, subject.selection]);

export function diagnosisOf(explorer: Explorer, subject: Subject): Diagnosis {
  const { set } = explorer;
  // Each kind has its own memory, so that stepping through requests does not push the set's diagnosis out.
  return explorer.remember(`diagnosis of ${subject.kind}`, keyOf(subject), () => {
    if (subject.kind === 'request') return diagnoseRequest(set, explorer.request(subject.id), set.requests);
    const { requests } = explorer.filtered(subject.filter);
    if (!subject.selection) return diagnose(set, requests);
    const selected = requestsOf(explorer, subject);
    const chosen = new Set(selected);
    return diagnoseSelection(
      set,
      selected,
      requests.filter((request) => !chosen.has(request)),
    );
  });
}

/** The lists as a page shows them. */
export const listsOf = (explorer: Explorer, subject: Subject) =>
  viewOf(withoutGeneralAdvice(diagnosisOf(explorer, subject)), subject);

/** None where the finding no longer holds. */
function findingRequests(explorer: Explorer, { subject, key }: FindingHandle): readonly number[] {
  if (subject.kind === 'request' && !explorer.set.requests.some(({ id }) => id === subject.id)) return [];
  return listsOf(explorer, subject).requestsByKey.get(key) ?? [];
}
