/** The report on a comparison: the verdict, the figures, what the change is made of, the groups, the five lists. */
import {
  SIDE_KEYS,
  type BySide,
  type Compared,
  type FairnessCheck,
  type GroupChange,
  type GroupFigures,
} from '../compare';
import { SIDE_NAMES, signedMs, signedRange, VERDICT_NAMES } from '../compare/wording';
import { formatMs, formatShare } from '../text/format';
import { METRIC_NAMES } from '../text/names';
import { t } from '../text/translate';
import { distribution, problemBlocks } from './analysis-blocks';
import { diagnosisBlocks } from './diagnosis-blocks';
import { section, type Block, type Document } from './document';

const MOST_GROUPS = 8;

export const STATUS_MARKS: Record<FairnessCheck['status'], string> = { same: '✓', differs: '△', unknown: '?' };

/** Names for the rows of figures, and their cells: before, after, the change, and its interval or verdict. */
export function figureRows({ figures, others, isLowerBound, change }: Compared): string[][] {
  const cells = ({ before, after }: BySide<number>, sign = '') => [
    sign + formatMs(before),
    sign + formatMs(after),
    signedMs(after - before),
  ];
  const names = { mean: t('Mean'), p50: 'P50', p95: 'P95' };
  const waits = figures.map(({ statistic, ms, intervalMs }) => [
    names[statistic],
    ...cells(ms, isLowerBound ? '≥ ' : ''),
    intervalMs ? t('95%: {range}', { range: signedRange(intervalMs) }) : t('too few requests'),
  ]);
  const rest = (['timePerOutputToken', 'total'] as const).map((key) => {
    const { ms, verdict } = others[key];
    return [
      t(METRIC_NAMES[key].name),
      ...(ms ? [...cells(ms), t(VERDICT_NAMES[verdict])] : ['', '', '', t('not recorded alike')]),
    ];
  });
  return change && change.scope !== 'total' ? [...waits, ...rest] : waits;
}

function figures(compared: Compared): Block[] {
  const head = ['', t('Before'), t('After'), t('Change'), ''];
  return compared.change ? [{ type: 'table', head, align: 'lrrrl', rows: figureRows(compared) }] : [];
}

function parts({ parts: all, change, groupBy }: Compared): Block[] {
  if (!change) return [];
  const rows = all.map(({ slices, label, ms, intervalMs, withinNoise }) => [
    [slices.join('/'), label].filter(Boolean).join(' '),
    signedMs(ms),
    withinNoise ? t('within noise') : t('95%: {range}', { range: signedRange(intervalMs) }),
  ]);
  const mix = groupBy.length > 0 ? [[t('Traffic mix'), signedMs(change.mixMs), '']] : [];
  return [{ type: 'table', head: [t('Part'), t('Change'), ''], align: 'lrl', rows: [...mix, ...rows] }];
}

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

function groups({ groups: all, groupBy }: Compared): Block[] {
  if (groupBy.length === 0) return [];
  const rows = all.slice(0, MOST_GROUPS).map((group) => [group.name, ...groupCells(group)]);
  const more = all.length - rows.length;
  return [
    { type: 'table', head: [groupBy.join(' · '), t('Share'), 'P50', 'P95'], align: 'lrrr', rows },
    ...(more > 0 ? [{ type: 'note' as const, text: t('Smaller groups not shown: {count}.', { count: more }) }] : []),
  ];
}

export function fairnessText({ values: { before, after } }: FairnessCheck): string {
  if (before === after) return before ?? t('not recorded');
  return `${before ?? t('not recorded')} → ${after ?? t('not recorded')}`;
}

function fairness(compared: Compared): Block {
  const rows = compared.fairness.map((check) => [`${STATUS_MARKS[check.status]} ${check.title}`, fairnessText(check)]);
  return { type: 'table', head: [t('Condition'), t('Before → after')], align: 'll', rows };
}

function distributions({ pair }: Compared): Block[] {
  if (!pair) return [];
  const series = SIDE_KEYS.map((side) => distribution(t(SIDE_NAMES[side]), pair.sides[side], pair.scope));
  return [{ type: 'plot', title: t('Share of requests answered within'), mark: 'line', x: 'ms', y: 'share', series }];
}

export function comparisonDocument(
  compared: Compared,
  medium: 'text' | 'markdown' | 'html',
  filterText?: string,
): Document {
  const { headline, bars, sides, change } = compared;
  const notes = [
    ...headline.detail.map(({ text }) => text),
    ...(filterText ? [t('Where: {filter}', { filter: filterText })] : []),
  ];
  const rows = SIDE_KEYS.map((side) => ({ name: t(SIDE_NAMES[side]), bar: bars[side] }));
  const problems = [...new Set([sides.before.set, sides.after.set])].flatMap((set) => set.problems);
  return [
    { type: 'title', text: headline.answer.text },
    { type: 'note', text: notes.join(' · ') },
    ...figures(compared),
    // Without pictures, the bars would be one more table of what the next one says.
    ...(change && medium === 'html' ? [{ type: 'bars' as const, rows }, ...distributions(compared)] : []),
    ...section(t('What the change is made of'), parts(compared)),
    ...section(t('Like for like'), groups(compared)),
    ...section(t('Is the comparison fair?'), [fairness(compared)]),
    ...diagnosisBlocks(compared.diagnosis),
    ...(medium === 'text' ? [] : problemBlocks({ ...sides.after.set, problems })),
  ];
}
