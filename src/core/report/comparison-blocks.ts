/**
 * The report on a comparison. In short it is a comment on a pull request: the verdict, one interval and the steps. In
 * full it goes on to the figures, what the change is made of, the groups and the five lists.
 */
import {
  problemsOf,
  SIDE_KEYS,
  type BySide,
  type Compared,
  type FairnessCheck,
  type PartChange,
  type SideKey,
} from '../compare';
import { sideName } from '../compare/wording';
import { present } from '../lists';
import { lowerMs } from '../model/measure';
import type { RequestRecord } from '../model/request';
import { joined, message, type Text } from '../text/message';
import { signedMs } from '../text/numbers';
import {
  comparedBars,
  fairnessText,
  figureRows,
  groupCells,
  intervalText,
  sideProblemText,
  stepChangeText,
  stepNamer,
  stepTimeText,
} from '../views/comparison';
import { distribution, distributionTitle } from '../views/distribution';
import { STRENGTH_NAMES } from '../views/hypotheses';
import { milestoneNotes } from '../views/milestones';
import { sliceCode } from '../views/slices';
import { diagnosisBlocks } from './diagnosis-blocks';
import { dotted, list, note, section, whereText, type Block, type Document } from './document';
import { isoTime } from './json';
import { waterfallView } from './render/shared';
import { requestTitle, waterfallOf } from './request-blocks';

// The lists are kept to about a screen.
const MOST_GROUPS = 8;
const MOST_STEPS = 6;
const MOST_PROBLEMS = { short: 3, full: 20 };
const STATUS_MARKS: Record<FairnessCheck['status'], string> = { same: '✓', differs: '△', unknown: '?' };

function figures(compared: Compared): Block[] {
  const head = ['', message('Before'), message('After'), message('Change'), ''];
  const rows = figureRows(compared).map((row) => [row.name, ...row.figures, row.remark]);
  return compared.change ? [{ type: 'table', head, align: 'lrrrl', rows }] : [];
}

function parts({ parts: all, change, groupBy, reason }: Compared): Block[] {
  if (!change) return [];
  const certaintyOf = ({ intervalMs, withinNoise }: PartChange) => {
    if (reason === 'too-few') return message('too few requests');
    return withinNoise ? message('within noise') : intervalText(intervalMs);
  };
  const rows = all.map((part) => [
    part.slices.length > 0 ? joined([sliceCode(part.slices), part.label]) : part.label,
    signedMs(part.ms),
    certaintyOf(part),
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
    ...note(more > 0 && message('Smaller groups not shown: {count}.', { count: more })),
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
  const rows = SIDE_KEYS.map((side) => ({ name: sideName(side), bar: bars[side] }));
  const series = SIDE_KEYS.map((side) => ({
    name: sideName(side),
    points: distribution(pair.sides[side], pair.scope),
    side,
  }));
  return [
    { type: 'bars', rows },
    { type: 'plot', title: distributionTitle(pair.isLowerBound), mark: 'line', x: 'ms', y: 'share', series },
  ];
}

/** The id of the request with the side's median wait. */
function typicalId({ pair }: Compared, side: SideKey): string | undefined {
  if (!pair) return undefined;
  const waitMs = (request: RequestRecord) => lowerMs(request.metric(pair.scope)) ?? 0;
  const slowestFirst = pair.sides[side].toSorted((a, b) => waitMs(b) - waitMs(a));
  return slowestFirst[slowestFirst.length >> 1]?.id;
}

/** One request from each side, on one scale. */
function waterfalls(compared: Compared, ids: ComparisonOptions['waterfallIds']): Block[] {
  const drawn = SIDE_KEYS.flatMap((side) => {
    const { set, requests } = compared.sides[side];
    const typical = typicalId(compared, side);
    const request = requests.find(({ id }) => id === (ids?.[side] ?? typical));
    return request ? [{ side, request, isTypical: request.id === typical, block: waterfallOf(set, request) }] : [];
  });
  const scaleMs = Math.max(...drawn.map(({ block }) => waterfallView(block.timeline, block.unresolvedMs).untilMs));
  return drawn.flatMap(({ side, request, isTypical, block }): Block[] => [
    { type: 'subheading', text: dotted([sideName(side), requestTitle(request)]) },
    {
      type: 'note',
      text: dotted([isTypical && message('the median wait of its side'), request.id, isoTime(request.startEpochMs)]),
    },
    { ...block, scaleMs },
  ]);
}

/** Those after the first chunk are always shown, since no figure holds them. */
function steps({ steps: all }: Compared, isFull: boolean): Block[] {
  const shown = all.filter(({ afterFirstChunk }, rank) => isFull || afterFirstChunk || rank < MOST_STEPS);
  if (shown.length === 0) return [];
  const nameOf = stepNamer(shown);
  const rows = shown.map((step) => [
    nameOf(step),
    stepChangeText(step),
    ...SIDE_KEYS.map((side) => stepTimeText(step, side)),
    signedMs(step.changeMs),
  ]);
  const head = [message('Step'), '', message('Before'), message('After'), message('Change')];
  const more = all.length - shown.length;
  return [
    { type: 'table', head, align: 'llrrr', rows },
    ...note(more > 0 && message('Smaller steps not shown: {count}.', { count: more })),
  ];
}

function problems({ sides }: Compared, most: number): Text[] {
  const all = problemsOf(sides);
  const more = all.length - most;
  return [
    ...all.slice(0, most).map(sideProblemText),
    ...(more > 0 ? [message('Further problems: {count}.', { count: more })] : []),
  ];
}

const bullets = (texts: readonly Text[]) => list(texts.map((text) => ({ text })));

/** One bad spell decides nothing, but a reader who is told only "inconclusive" would not go and look at it. */
function unconfirmedLead({ verdict, diagnosis, thresholdMs }: Compared): Text | null {
  const [lead] = diagnosis.hypotheses;
  if (verdict !== 'inconclusive' || !lead?.title || lead.explainsMs <= (thresholdMs ?? Infinity)) return null;
  return message('Worth a look, though it may be chance: {title} ({ms}).', { title: lead.title, ms: lead.explainsMs });
}

/** A line each: the likeliest cause, what else regressed, and what limits the verdict. */
function remarks(compared: Compared): Text[] {
  const { diagnosis, fairness: checks, cautions, others, hasRegression, verdict } = compared;
  const [first] = diagnosis.hypotheses.filter(({ strength }) => strength !== 'weak');
  const unlike = checks.filter(({ id, status }) => status === 'differs' && id !== 'failures');
  const worse = figureRows(compared).filter(
    ({ key }) =>
      (key === 'timePerOutputToken' || (key === 'total' && hasRegression && verdict !== 'regressed')) &&
      others[key].verdict === 'regressed',
  );
  return present([
    first?.title &&
      message('Likeliest cause: {title} ({strength}).', {
        title: first.title,
        strength: message(STRENGTH_NAMES[first.strength]),
      }),
    !first && unconfirmedLead(compared),
    ...worse.map(({ name, figures: [before, after] }) =>
      message('{name} went from {before} to {after}.', { name, before: before!, after: after! }),
    ),
    ...cautions,
    unlike.length > 0 &&
      message('Not alike: {conditions}.', {
        conditions: joined(
          unlike.map((check) => joined([check.title, fairnessText(check)])),
          '; ',
        ),
      }),
  ]);
}

export interface ComparisonOptions {
  readonly filterText?: string;
  /** All the evidence and advice. HTML always has it. */
  readonly full?: boolean;
  /** The requests that HTML draws. Where a side names none, it is the one with the median wait. */
  readonly waterfallIds?: BySide<string | null>;
}

export function comparisonDocument(
  compared: Compared,
  medium: 'text' | 'markdown' | 'html',
  { filterText, full, waterfallIds }: ComparisonOptions,
): Document {
  const { headline, change } = compared;
  const isFull = full || medium === 'html';
  const opening: Block[] = [
    { type: 'title', text: headline.answer },
    {
      type: 'note',
      text: dotted([...milestoneNotes(compared.sides.after.set), ...headline.detail, whereText(filterText)]),
    },
    ...steps(compared, isFull),
  ];
  // A terminal gets its problems on standard error.
  const unread = medium === 'text' ? [] : problems(compared, MOST_PROBLEMS[isFull ? 'full' : 'short']);
  if (!isFull)
    return [
      ...opening,
      ...bullets([...remarks(compared), ...unread]),
      { type: 'note', text: message('Add --full for all figures, evidence and advice.') },
    ];
  return [
    ...opening,
    ...figures(compared),
    // Without pictures, the bars would be one more table of what the next one says.
    ...(change && medium === 'html' ? pictures(compared) : []),
    ...section(message('What the change is made of'), parts(compared)),
    ...section(message('Like for like'), groups(compared)),
    ...section(message('Is the comparison fair?'), [fairness(compared)]),
    ...diagnosisBlocks(compared.diagnosis),
    ...(medium === 'html' ? section(message('Two requests'), waterfalls(compared, waterfallIds)) : []),
    ...section(message('Problems with the input'), bullets(unread)),
  ];
}
