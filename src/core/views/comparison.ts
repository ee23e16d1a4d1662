/** A comparison's bars and the cells of its tables, which reports and the editor share. */
import type { Compared, SideProblem } from '../compare';
import {
  bySide,
  CONFIDENCE,
  SIDE_KEYS,
  type BySide,
  type Comparison,
  type FairnessCheck,
  type GroupChange,
  type GroupFigures,
  type SideKey,
  type StepChange,
} from '../compare/types';
import { sideName, VERDICT_NAMES } from '../compare/wording';
import type { Interval } from '../stats/distributions';
import { english, joined, message, translatable, type Text } from '../text/message';
import { METRIC_NAMES } from '../text/names';
import { formatMs, formatShare, signedMs, signedRange } from '../text/numbers';
import { meanBar, type Bar } from './bars';
import { problemText } from './problems';

export const intervalText = (intervalMs: Interval): Text =>
  message('{confidence}%: {range}', { confidence: CONFIDENCE, range: signedRange(intervalMs) });

export interface FigureRow {
  readonly key: Comparison['figures'][number]['statistic'] | keyof Comparison['others'];
  readonly name: Text;
  /** Before, after and the change. */
  readonly figures: readonly string[];
  /** The change's interval, or its verdict. */
  readonly remark: Text;
}

export function figureRows({
  figures,
  others,
  isLowerBound,
  change,
}: Pick<Comparison, 'figures' | 'others' | 'isLowerBound' | 'change'>): FigureRow[] {
  const cells = ({ before, after }: BySide<number>, sign = '') => [
    sign + formatMs(before),
    sign + formatMs(after),
    signedMs(after - before),
  ];
  const names = { mean: message('Mean'), p50: 'P50', p95: 'P95' };
  const waits = figures.map(({ statistic, ms, intervalMs }) => ({
    key: statistic,
    name: names[statistic],
    figures: cells(ms, isLowerBound ? '≥ ' : ''),
    remark: intervalMs ? intervalText(intervalMs) : message('too few requests'),
  }));
  const rest = (['timePerOutputToken', 'total'] as const).map((key) => {
    const { ms, verdict } = others[key];
    return {
      key,
      name: message(METRIC_NAMES[key].name),
      figures: ms ? cells(ms) : ['', '', ''],
      remark: message(ms ? VERDICT_NAMES[verdict] : 'not recorded, or not alike'),
    };
  });
  return change && change.scope !== 'total' ? [...waits, ...rest] : waits;
}

export const comparedBars = ({ pair }: Compared): BySide<Bar> =>
  bySide((side) => meanBar(pair?.sides[side] ?? [], pair?.scope ?? 'total'));

/** A group's share, P50 and P95, each as before → after. */
export function groupCells(group: GroupChange): string[] {
  const pair = (show: (figures: GroupFigures) => string) =>
    SIDE_KEYS.map((side) => (group[side] ? show(group[side]) : '–')).join(' → ');
  return [
    pair(({ share }) => formatShare(share)),
    pair(({ p50Ms }) => formatMs(p50Ms)),
    pair(({ p95Ms }) => formatMs(p95Ms)),
  ];
}

export function fairnessText({ values }: FairnessCheck): Text {
  const [before, after] = SIDE_KEYS.map((side) => values[side] ?? message('not recorded')) as [Text, Text];
  return english(before) === english(after) ? before : joined([before, after], ' → ');
}

const STEP_CHANGES: Record<StepChange['change'], string> = {
  added: translatable('added'),
  removed: translatable('removed'),
  parallel: translatable('now runs beside {beside}'),
  serial: translatable('no longer runs beside {beside}'),
  slower: translatable('slower'),
  faster: translatable('faster'),
};

/** What happened to the step, in a few words. */
export function stepChangeText({ change, beside, afterFirstChunk }: StepChange): Text {
  const what = message(STEP_CHANGES[change], { beside: beside ?? '' });
  return afterFirstChunk ? message('{what}, after the first chunk', { what }) : what;
}

/** Names a step among these: with its service, where they are of several. */
export function stepNamer(steps: readonly StepChange[]): (step: StepChange) => Text {
  const hasServices = new Set(steps.flatMap(({ service }) => service ?? [])).size > 1;
  return ({ service, label }) => (hasServices && service && service !== label ? joined([service, label], ': ') : label);
}

export const stepTimeText = ({ ms }: StepChange, side: SideKey): string => (ms[side] > 0 ? formatMs(ms[side]) : '–');

export const sideProblemText = (problem: SideProblem): Text =>
  problem.side ? joined([sideName(problem.side), problemText(problem)], ', ') : problemText(problem);
