/** A load test at several loads: the wait at each, and between which two the budget stops holding. */
import { isGuideline, sharedBudget, type Budget } from '../budgets';
import { fewestToHold, holdingOf, percentilesWithFailures, type Holding } from '../budgets/under-load';
import type { Config } from '../config/schema';
import { groupInto, present } from '../lists';
import { isMeasuredSweep, setLoadsOf } from '../measure/set-loads';
import { LOAD_TOOLS, loadLabelOf, type Load } from '../model/load-run';
import { neverAnswered, runsOf } from '../model/load-test';
import { perList } from '../model/per-list';
import type { Requests } from '../model/request';
import { median } from '../stats/percentile';
import { loadText, loadTick } from '../text/load-test';
import { joined, message, translatable, type Text } from '../text/message';
import { formatMs } from '../text/numbers';
import { magnitudeAxis, type Axis } from './axes';

/** All the runs at one load. */
export interface Level {
  /** The label that names the loads, and this one's value of it. */
  readonly key: string;
  readonly label: string;
  readonly rate: number | null;
  readonly concurrency: number | null;
  readonly name: Text;
  readonly tick: Text;
  readonly requests: number;
  /** With those that had no first token. */
  readonly failed: number;
  /** Failures count as late. Null where the percentile falls on one. */
  readonly p50Ms: number | null;
  readonly p95Ms: number | null;
  /** Null without a first-token budget. */
  readonly holding: Holding | null;
}

export interface Sweep {
  /** The model or the tool, where the set has several. */
  readonly subject: string | null;
  /** The lightest first. */
  readonly levels: readonly Level[];
  readonly budget: (Budget & { readonly isGuideline: boolean }) | null;
  /** Places in `levels`: the lightest at which the budget is broken, and the heaviest below that at which it holds. */
  readonly brokenAt: number | null;
  readonly holdsAt: number | null;
  /** These two have no full stop. */
  readonly growth: Text;
  readonly verdict: Text | null;
  readonly toTry: Text | null;
  readonly notes: readonly Text[];
  /** Of the wait. The loads are evenly spaced, since a rate, a concurrency and no limit share no scale. */
  readonly axis: Axis;
}

const finite = (value: number | undefined) => (Number.isFinite(value) ? value! : null);

function levelOf(key: string, load: Load, requests: Requests, budget: Budget | null): Level {
  const [p50Ms, p95Ms] = percentilesWithFailures(requests, [50, 95]);
  return {
    key,
    label: loadLabelOf(load),
    rate: finite(load.rate),
    concurrency: load.concurrency ?? null,
    name: loadText(load),
    tick: loadTick(load),
    requests: requests.length,
    failed: requests.filter((request) => request.status === 'error' || neverAnswered(request)).length,
    p50Ms: finite(p50Ms),
    p95Ms: finite(p95Ms),
    holding: budget && holdingOf(requests, budget),
  };
}

export const levelWaitText = (ms: number | null): Text => (ms === null ? message('no answer') : formatMs(ms));

const HOLDING_NAMES = {
  met: translatable('holds'),
  broken: translatable('broken'),
  'few-requests': translatable('undecided: too few requests'),
  'too-close': translatable('undecided: too close to tell'),
  'not-recorded': translatable('undecided: not recorded'),
};

export const holdingText = ({ holding }: Level): Text =>
  holding ? message(HOLDING_NAMES[holding.doubt ?? (holding.result as 'met' | 'broken')]) : '';

export function budgetName({ limitMs, percentile, isGuideline: isOnlyGuide }: NonNullable<Sweep['budget']>): Text {
  return isOnlyGuide
    ? message('{limitMs} guideline at P{percentile}', { limitMs, percentile })
    : message('{limitMs} budget at P{percentile}', { limitMs, percentile });
}

export const sweepTitle = ({ subject }: Sweep): Text =>
  subject === null ? message('Wait against load') : message('Wait against load: {subject}', { subject });

function growthOf(levels: readonly Level[]): Text {
  const [lightest, heaviest] = [levels[0]!, levels.at(-1)!];
  return message('At P95 the wait goes from {from} at {lightest} to {to} at {heaviest}', {
    from: levelWaitText(lightest.p95Ms),
    to: levelWaitText(heaviest.p95Ms),
    lightest: lightest.name,
    heaviest: heaviest.name,
  });
}

type Turning = Pick<Sweep, 'levels' | 'holdsAt' | 'brokenAt'>;

function verdictOf({ levels, holdsAt, brokenAt }: Turning, budget: Text): Text {
  const args = { budget, holds: levels[holdsAt ?? 0]!.name, broken: levels[brokenAt ?? 0]!.name };
  if (brokenAt === null) {
    if (holdsAt === null) return message('These runs cannot show whether the {budget} holds', args);
    return holdsAt === levels.length - 1
      ? message('The {budget} still holds at {holds}, the heaviest load tried', args)
      : message('The {budget} holds at {holds}, and is undecided above that', args);
  }
  if (holdsAt !== null) return message('The {budget} stops holding between {holds} and {broken}', args);
  return brokenAt === 0
    ? message('The {budget} is broken already at {broken}, the lightest load tried', args)
    : message('The {budget} is broken at {broken}, and undecided below that', args);
}

const holdsAgain = ({ levels, brokenAt }: Turning) =>
  brokenAt === null ? undefined : levels.slice(brokenAt).find(({ holding }) => holding?.result === 'met');

function toTryOf(turning: Turning, { percentile }: Budget): Text | null {
  const { levels, holdsAt, brokenAt } = turning;
  const open = levels.slice((holdsAt ?? -1) + 1, brokenAt ?? undefined);
  if (holdsAgain(turning)) return message('Repeat the run at {load}.', { load: levels[brokenAt!]!.name });
  if (open[0]?.holding!.doubt === 'not-recorded') return null;
  const count = fewestToHold(percentile);
  if (open[0] && open[0].requests < count) return message('Send at least {count} requests at each load.', { count });
  if (open[0]) return message('Send more requests at {load}.', { load: open[0].name });
  if (brokenAt === null)
    return (levels.at(-1)!.rate ?? levels.at(-1)!.concurrency) ? message('Go on to heavier loads.') : null;
  if (holdsAt === null) return levels[0]!.concurrency === 1 ? null : message('Run it one request at a time.');
  const [holds, broken] = [levels[holdsAt]!, levels[brokenAt]!];
  const areNeighbours = holds.rate === broken.rate && broken.concurrency === holds.concurrency! + 1;
  return areNeighbours ? null : message('Run a load between those two, to narrow it down.');
}

/** Runs whose usual prompts differ by more than this are not one test at several loads. */
const PROMPT_RATIO = 1.5;

function notesOf(requests: Requests, turning: Turning): Text[] {
  const byRun = groupInto(requests, ({ loadTest, labels }) => loadTest?.run ?? labels[turning.levels[0]!.key]);
  const tokens = Array.from(byRun.values(), (own) =>
    median(own.flatMap(({ inputTokens }) => inputTokens ?? [])),
  ).filter(Boolean);
  const [least, most] = [Math.round(Math.min(...tokens)), Math.round(Math.max(...tokens))];
  const again = holdsAgain(turning);
  return present([
    again && message('It holds again at {load}, so load alone does not decide it.', { load: again.name }),
    most > PROMPT_RATIO * least &&
      message('The runs also differ in their prompts, from {least} to {most} tokens.', { least, most }),
    message('Failures count as late.'),
    byRun.size > turning.levels.length && message('Runs at the same load are taken together.'),
    runsOf(requests).some(({ load }) => load!.isObserved) &&
      message("The files state no load, so it was worked out from the requests' times."),
  ]);
}

function sweepOf(requests: Requests, subject: string | null, budget: Sweep['budget']): Sweep[] {
  const { key, loads } = setLoadsOf(requests);
  if (loads.size < 2) return [];
  const atLoad = groupInto(requests, ({ labels }) => labels[key]);
  const levels = Array.from(loads, ([label, load]) => levelOf(key, load, atLoad.get(label)!, budget));
  const found = (at: number) => (at < 0 ? null : at);
  const brokenAt = found(levels.findIndex(({ holding }) => holding?.result === 'broken'));
  const holdsAt = found(
    levels.slice(0, brokenAt ?? undefined).findLastIndex(({ holding }) => holding?.result === 'met'),
  );
  const turning = { levels, brokenAt, holdsAt };
  const waitsMs = levels.flatMap(({ p50Ms, p95Ms }) => [p50Ms ?? [], p95Ms ?? []].flat());
  return [
    {
      subject,
      budget,
      ...turning,
      growth: growthOf(levels),
      verdict: budget && verdictOf(turning, budgetName(budget)),
      toTry: budget && toTryOf(turning, budget),
      notes: notesOf(requests, turning),
      axis: magnitudeAxis(budget ? [...waitsMs, budget.limitMs] : waitsMs),
    },
  ];
}

/** One for each tool and model that was run at several loads. */
export function sweepsAgainst(all: Requests, budget: Sweep['budget']): Sweep[] {
  const requests = isMeasuredSweep(all) ? all : all.filter(({ loadTest }) => loadTest?.run.load);
  const hasTools = new Set(runsOf(requests).map(({ tool }) => tool)).size > 1;
  const groups = groupInto(requests, ({ loadTest, labels }) =>
    [hasTools && LOAD_TOOLS[loadTest!.run.tool], labels.model].filter(Boolean).join(', '),
  );
  return [...groups].flatMap(([subject, own]) => sweepOf(own, (groups.size > 1 && subject) || null, budget));
}

export const sweepsOf = perList((requests: Requests, config: Config): Sweep[] => {
  if (!isMeasuredSweep(requests) && !requests.some(({ loadTest }) => loadTest)) return [];
  const budget = sharedBudget(config, requests);
  return sweepsAgainst(requests, budget && { ...budget, isGuideline: isGuideline(config) });
});

/** What a sweep says in a sentence, with its subject where there are several. */
export const aboutSweep = ({ subject }: Sweep, text: Text): Text =>
  subject === null ? text : joined([subject, text], ': ');

export const CURVES = [
  { key: 'p50Ms', name: 'P50' },
  { key: 'p95Ms', name: 'P95' },
] as const;

/** An SVG path through one percentile's points. It breaks where there was no answer. */
export const sweepPath = (
  levels: readonly Level[],
  key: (typeof CURVES)[number]['key'],
  x: (at: number) => number,
  y: (ms: number) => number,
): string =>
  levels
    .map(({ [key]: ms }, at) => (ms === null ? '' : `${levels[at - 1]?.[key] == null ? 'M' : 'L'}${x(at)} ${y(ms)}`))
    .join('');
