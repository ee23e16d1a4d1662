import { meaningOf } from '../../core/labels/meanings';
import { bySide, problemsOf, valuesInOrder } from '../../core/compare';
import { INPUT_SIZE } from '../../core/compare/grouping';
import { labelKeys } from '../../core/filter';
import { isoTime } from '../../core/report/json';
import { isWhole } from '../../core/store/excerpt';
import { comparedBars, sideProblemText } from '../../core/views/comparison';
import { distribution } from '../../core/views/distribution';
import type { ComparisonQueries, ComparisonView, SplitChoices } from '../../protocol/comparison';
import type { Reply } from '../../protocol/channel';
import { viewOf } from '../queries/diagnosis-view';
import type { Explorer } from '../queries/explorer';
import { capped } from '../queries/lists';
import type { OpenPair } from './open-pair';

/** A reply does not grow with the files. The page says how many more there are. */
const MAX_GROUPS = 200;
const MAX_PROBLEMS = 5;

/** A comparison's findings are named by their keys alone, so the subject is only a placeholder. */
export const findingsOf = ({ compared, sets }: OpenPair) =>
  viewOf(compared.diagnosis, { kind: 'subset', set: sets.after, filter: '', selection: null });

export function comparison(open: OpenPair): ComparisonView {
  const { sides, pair, groups, ...figures } = open.compared;
  return {
    ...figures,
    names: bySide((side) => sides[side].name),
    bars: comparedBars(open.compared),
    sets: open.sets,
    filterError: open.filterError,
    isExcerpt: !isWhole(sides.after.set.input.excerpt),
    problems: capped(problemsOf(sides), MAX_PROBLEMS, sideProblemText),
    groups: capped(groups, MAX_GROUPS, (group) => group),
    distributions: bySide((side) => (pair ? distribution(pair.sides[side], pair.scope) : [])),
    diagnosis: findingsOf(open).view,
  };
}

export function comparedKeys({ compared: { pair, groupBy } }: OpenPair): Reply<ComparisonQueries, 'comparedKeys'> {
  const hasSizes = pair?.requests.some(({ inputTokens }) => inputTokens !== null);
  const keys = [...groupBy, ...(pair?.labels.map(({ key }) => key) ?? []), ...(hasSizes ? [INPUT_SIZE] : [])];
  return { available: [...new Set(keys)], used: groupBy };
}

export function splitChoices({ set }: Explorer): SplitChoices {
  const labels = labelKeys(set.requests).map((key) => ({ key, values: valuesInOrder(set, key).slice(0, MAX_GROUPS) }));
  const starts = set.requests.flatMap(({ startEpochMs }) => startEpochMs ?? []);
  const timeAt = (at: number) => isoTime(starts[at]!)?.replace(/\.\d+Z$/, '') ?? '';
  const rank = ({ key }: { key: string }) => Number(meaningOf(key, set.config).role !== 'release');
  return {
    labels: labels.filter(({ values }) => values.length > 1).sort((a, b) => rank(a) - rank(b)),
    times: starts.length > 1 ? [timeAt(0), timeAt(starts.length >> 1), timeAt(starts.length - 1)] : null,
  };
}
