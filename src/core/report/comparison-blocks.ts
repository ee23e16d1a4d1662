/** The report on a comparison: the verdict, the figures, what the change is made of, the groups, the five lists. */
import { problemsOf, SIDE_KEYS, type Compared } from '../compare';
import { SIDE_NAMES, signedMs, signedRange } from '../compare/wording';
import { t } from '../text/translate';
import { distribution, distributionTitle, problemBlocks } from './analysis-blocks';
import { fairnessText, figureRows, groupCells, STATUS_MARKS } from './comparison-cells';
import { diagnosisBlocks } from './diagnosis-blocks';
import { section, type Block, type Document } from './document';

const MOST_GROUPS = 8;

function figures(compared: Compared): Block[] {
  const head = ['', t('Before'), t('After'), t('Change'), ''];
  return compared.change ? [{ type: 'table', head, align: 'lrrrl', rows: figureRows(compared) }] : [];
}

function parts({ parts: all, change, groupBy, reason }: Compared): Block[] {
  if (!change) return [];
  const rows = all.map(({ slices, label, ms, intervalMs, withinNoise }) => [
    [slices.join('/'), label].filter(Boolean).join(' '),
    signedMs(ms),
    reason === 'too-few'
      ? t('too few requests')
      : withinNoise
        ? t('within noise')
        : t('95%: {range}', { range: signedRange(intervalMs) }),
  ]);
  const mix = groupBy.length > 0 ? [[t('Traffic mix'), signedMs(change.mixMs), '']] : [];
  return [{ type: 'table', head: [t('Part'), t('Change'), ''], align: 'lrl', rows: [...mix, ...rows] }];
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

function fairness(compared: Compared): Block {
  const rows = compared.fairness.map((check) => [`${STATUS_MARKS[check.status]} ${check.title}`, fairnessText(check)]);
  return { type: 'table', head: [t('Condition'), t('Before → after')], align: 'll', rows };
}

function distributions({ pair }: Compared): Block[] {
  if (!pair) return [];
  const series = SIDE_KEYS.map((side) => distribution(t(SIDE_NAMES[side]), pair.sides[side], pair.scope));
  return [{ type: 'plot', title: distributionTitle(pair.isKnownInPart), mark: 'line', x: 'ms', y: 'share', series }];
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
    ...(medium === 'text' ? [] : problemBlocks(problemsOf(sides))),
  ];
}
