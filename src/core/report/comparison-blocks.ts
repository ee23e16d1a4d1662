/** The report on a comparison: the verdict, the figures, what the change is made of, the groups, the five lists. */
import { problemsOf, SIDE_KEYS, type Compared, type FairnessCheck } from '../compare';
import { SIDE_NAMES, signedMs, signedRange } from '../compare/wording';
import { message, joined } from '../text/message';
import { comparedBars, figureRows, groupCells, fairnessText } from '../views/comparison';
import { distribution, distributionTitle } from '../views/distribution';
import { milestoneNotes } from '../views/milestones';
import { sliceCode } from '../views/slices';
import { problemBlocks } from './analysis-blocks';
import { diagnosisBlocks } from './diagnosis-blocks';
import { section, type Block, type Document, dotted, whereText } from './document';

/** The report must fit in a comment on a pull request. */
const MOST_GROUPS = 8;
const STATUS_MARKS: Record<FairnessCheck['status'], string> = { same: '✓', differs: '△', unknown: '?' };

function figures(compared: Compared): Block[] {
  const head = ['', message('Before'), message('After'), message('Change'), ''];
  const rows = figureRows(compared).map((row) => [row.name, ...row.figures, row.remark]);
  return compared.change ? [{ type: 'table', head, align: 'lrrrl', rows }] : [];
}

function parts({ parts: all, change, groupBy, reason }: Compared): Block[] {
  if (!change) return [];
  const rows = all.map(({ slices, label, ms, intervalMs, withinNoise }) => [
    slices.length > 0 ? joined([sliceCode(slices), label]) : label,
    signedMs(ms),
    reason === 'too-few'
      ? message('too few requests')
      : withinNoise
        ? message('within noise')
        : message('95%: {range}', { range: signedRange(intervalMs) }),
  ]);
  const mix = groupBy.length > 0 ? [[message('Traffic mix'), signedMs(change.mixMs), '']] : [];
  return [{ type: 'table', head: [message('Part'), message('Change'), ''], align: 'lrl', rows: [...mix, ...rows] }];
}

function groups({ groups: all, groupBy }: Compared): Block[] {
  if (groupBy.length === 0) return [];
  const rows = all.slice(0, MOST_GROUPS).map((group) => [group.name, ...groupCells(group)]);
  const more = all.length - rows.length;
  return [
    { type: 'table', head: [groupBy.join(' · '), message('Share'), 'P50', 'P95'], align: 'lrrr', rows },
    ...(more > 0
      ? [{ type: 'note' as const, text: message('Smaller groups not shown: {count}.', { count: more }) }]
      : []),
  ];
}

function fairness(compared: Compared): Block {
  const rows = compared.fairness.map((check) => [
    joined([STATUS_MARKS[check.status], check.title]),
    fairnessText(check),
  ]);
  return { type: 'table', head: [message('Condition'), message('Before → after')], align: 'll', rows };
}

function pictures(compared: Compared): Block[] {
  const { pair } = compared;
  if (!pair) return [];
  const bars = comparedBars(compared);
  const rows = SIDE_KEYS.map((side) => ({ name: message(SIDE_NAMES[side]), bar: bars[side] }));
  const series = SIDE_KEYS.map((side) => ({
    name: message(SIDE_NAMES[side]),
    points: distribution(pair.sides[side], pair.scope),
  }));
  return [
    { type: 'bars', rows },
    { type: 'plot', title: distributionTitle(pair.isLowerBound), mark: 'line', x: 'ms', y: 'share', series },
  ];
}

export function comparisonDocument(
  compared: Compared,
  medium: 'text' | 'markdown' | 'html',
  filterText?: string,
): Document {
  const { headline, sides, change } = compared;
  return [
    { type: 'title', text: headline.answer },
    { type: 'note', text: dotted([...milestoneNotes(sides.after.set), ...headline.detail, whereText(filterText)]) },
    ...figures(compared),
    // Without pictures, the bars would be one more table of what the next one says.
    ...(change && medium === 'html' ? pictures(compared) : []),
    ...section(message('What the change is made of'), parts(compared)),
    ...section(message('Like for like'), groups(compared)),
    ...section(message('Is the comparison fair?'), [fairness(compared)]),
    ...diagnosisBlocks(compared.diagnosis),
    ...(medium === 'text' ? [] : problemBlocks(problemsOf(sides))),
  ];
}
