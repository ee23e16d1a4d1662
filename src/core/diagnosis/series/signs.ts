/** What each kind of series shows of the times in which some requests were slow, against other times. */
import { cached } from '../../lists';
import type { Series, Stretch, Use } from '../../model/series';
import { ofService, withUse } from '../../series/choose';
import { finestStepMs } from '../../series/grid';
import { levelOf, Times, type Level } from '../../series/reading';
import { USES } from '../../series/uses';
import { formatLevel, namesAmong, withOwner } from '../../series/words';
import { knownWaitMs } from '../../stats/cohorts';
import { message, translatable } from '../../text/message';
import { phrase } from '../../text/phrase';
import { effectOf } from '../contrast';
import type { RuleInput } from '../rules/rule';
import type { Sample } from '../sample';
import type { Finding } from '../types';

export interface Sign {
  /** The series shows trouble of its kind. Otherwise it shows that there was none, or no more than at other times. */
  readonly isSeen: boolean;
  readonly finding: Finding;
  /** How much longer than at other times, for a series of durations. */
  readonly extraMs: number;
}

interface Test {
  /** `others` is missing where there are no other times to compare with. `slowMs` is the time to be explained. */
  isSeen(then: Level, others: Level | undefined, slowMs: number): boolean;
  /** With `{name}`, `{mean}` and `{max}`. */
  readonly seen: string;
  readonly unseen: string;
}

/** Against other times. Load drifts by less. */
const LEAST_RATIO = 1.5;
/** An engine keeps a little of its cache free, so one that is short of it hovers just below full. */
const FULL_CACHE = 0.9;
/** Half a request on average: someone was waiting for about half of the time. */
const LEAST_WAITING = 0.5;
/** The hit share must fall by this much; with nothing to compare, it must be below it. */
const HIT_SHARE = 0.15;
/** An idle Node process reads 10 ms, its default resolution. */
const LEAST_DELAY_MS = 50;
const LEAST_GC_SHARE = 0.05;
/** A wait that is a smaller part of the time in question does not explain it. */
const LEAST_PART = 0.1;

const rose = (then: Level, others: Level | undefined) => !others || then.mean > LEAST_RATIO * others.mean;
const isLong = (then: Level, others: Level | undefined, slowMs: number) =>
  rose(then, others) && 1000 * (then.mean - (others?.mean ?? 0)) > LEAST_PART * slowMs;

const TESTS = {
  waiting: {
    isSeen: (then, others) => then.mean >= LEAST_WAITING && rose(then, others),
    seen: translatable('{name} shows {mean} requests waiting in the engine then, and up to {max}.'),
    unseen: translatable('{name} shows {mean} requests waiting in the engine then, so they do not explain it.'),
  },
  'kv-cache': {
    isSeen: (then) => then.mean >= FULL_CACHE,
    seen: translatable('{name} shows the KV cache {mean} full then.'),
    unseen: translatable('{name} shows the KV cache only {mean} full then, so memory does not explain it.'),
  },
  preemptions: {
    isSeen: (then, others) => then.mean > 0 && rose(then, others),
    seen: translatable('{name} shows the engine preempting requests then, at {mean}.'),
    unseen: translatable('{name} shows {mean} preemptions then, so they do not explain it.'),
  },
  'prefix-cache': {
    isSeen: (then, others) => (others ? others.mean - then.mean > HIT_SHARE : then.mean < HIT_SHARE),
    seen: translatable('{name} shows only {mean} of the prompt tokens found in the prefix cache then.'),
    unseen: translatable(
      '{name} shows {mean} of the prompt tokens found in the prefix cache then, so misses do not explain it.',
    ),
  },
  'event-loop-delay': {
    isSeen: (then, others, slowMs) => 1000 * then.mean >= LEAST_DELAY_MS && isLong(then, others, slowMs),
    seen: translatable('{name} shows the event loop delayed by {mean} then.'),
    unseen: translatable('{name} shows the event loop delayed by {mean} then, which does not explain it.'),
  },
  'gc-pause': {
    isSeen: (then, others) => then.mean >= LEAST_GC_SHARE && rose(then, others),
    seen: translatable('{name} shows {mean} of the time spent collecting garbage then.'),
    unseen: translatable('{name} shows {mean} of the time spent collecting garbage then, which does not explain it.'),
  },
  'pool-wait': {
    isSeen: isLong,
    seen: translatable('{name} shows a wait of {mean} for a database connection then.'),
    unseen: translatable('{name} shows a wait of {mean} for a database connection then, which does not explain it.'),
  },
  'pool-pending': {
    isSeen: (then, others) => then.mean >= LEAST_WAITING && rose(then, others),
    seen: translatable('{name} shows {mean} requests waiting for a database connection then.'),
    unseen: translatable(
      '{name} shows {mean} requests waiting for a database connection then, so the pool does not explain it.',
    ),
  },
} satisfies Partial<Record<Use, Test>>;

export type TestedUse = keyof typeof TESTS;

export const ENGINE_USES: readonly TestedUse[] = ['waiting', 'kv-cache', 'preemptions', 'prefix-cache'];
export const RUNTIME_USES: readonly TestedUse[] = ['pool-wait', 'pool-pending', 'event-loop-delay', 'gc-pause'];

/** With fewer points in an episode, a series is too coarse to say anything of it. To rule something out takes more. */
export const FEWEST_POINTS = { seen: 2, unseen: 3 };

const servicesOf = ({ table }: Sample) => new Set(table.steps.map(({ service }) => service));

/** The name of what a group of series reads, for a sentence. */
export function nameIn(sample: Sample, group: readonly Series[], { highest }: Level): string {
  // The figure is one process's where it is the worst of several, and their sum or mean otherwise.
  const name = USES[highest.use].gathered === 'max' ? namesAmong(group)(highest) : highest.name;
  return ENGINE_USES.includes(highest.use as TestedUse) ? name : withOwner(name, highest, servicesOf(sample));
}

/** Null where the series have too few points in those times. `others` is what they read at other times. */
export function signIn(
  sample: Sample,
  group: readonly Series[],
  then: Level | null,
  others: Level | null,
  slowMs: number,
): Sign | null {
  if (!then) return null;
  const { use, unit } = then.highest;
  const test: Test = TESTS[use as TestedUse];
  const usual = others && others.points >= FEWEST_POINTS.seen ? others : undefined;
  const isSeen = test.isSeen(then, usual, slowMs);
  if (then.points < FEWEST_POINTS[isSeen ? 'seen' : 'unseen']) return null;
  const args = {
    name: nameIn(sample, group, then),
    mean: formatLevel(unit, then.mean),
    max: formatLevel(unit, Math.max(then.max, then.mean)),
  };
  const followedBy = usual && [message('At other times it reads {mean}.', { mean: formatLevel(unit, usual.mean) })];
  return {
    isSeen,
    finding: { ...phrase(`series.${use}`, isSeen ? test.seen : test.unseen, args), followedBy },
    extraMs: unit === 'seconds' ? 1000 * (then.mean - (usual?.mean ?? 0)) : 0,
  };
}

/** Neighbouring requests of a group are one episode, unless they are further apart than this many of a series' steps. */
const EPISODE_STEPS = 4;

/** When the requests that pass were waiting, with the short pauses between neighbours. */
function timesOf(sample: Sample, passes: (row: number) => unknown, stepMs: number): Times {
  const stretches: Stretch[] = [];
  let lastRow = -2;
  sample.requests.forEach((request, row) => {
    const from = request.startEpochMs;
    if (from === null || !passes(row)) return;
    const until = from + knownWaitMs(request, sample.lacksFirstContent ? 'total' : sample.scope);
    const [lastFrom = NaN] = stretches.at(-1) ?? [];
    const continues = lastRow === row - 1 && from >= lastFrom && from - lastFrom <= EPISODE_STEPS * stepMs;
    stretches.push([from, until]);
    if (continues) stretches.splice(-1, 0, [lastFrom, from]);
    lastRow = row;
  });
  return new Times(stretches);
}

/** The series of one use that describe the suspect's engine, or its service. */
export function seriesFor({ sample, suspect }: RuleInput, use: TestedUse): readonly Series[] {
  const group = withUse(sample.series, use);
  if (group.length === 0 || ENGINE_USES.includes(use)) return group;
  return ofService(group, suspect.service, servicesOf(sample));
}

function workOutSign(input: RuleInput, use: TestedUse): Sign | null {
  const { sample, contrast, ms } = input;
  const { focus, baseline } = contrast;
  const group = seriesFor(input, use);
  if (group.length === 0) return null;
  const stepMs = finestStepMs(group);
  // The typical requests are spread among all the others, so a series of intervals can only speak for all of them.
  const isSpread = !baseline && group[0]!.isOfInterval;
  const then = timesOf(sample, (row) => isSpread || focus[row], stepMs);
  const others = baseline && levelOf(group, new Times([timesOf(sample, (row) => baseline[row], stepMs).hull]), then);
  // With nothing to hold them against, slow requests are no different from the rest.
  if (baseline && (others?.points ?? 0) < FEWEST_POINTS.seen && (levelOf(group, then)?.max ?? 1) > 0) return null;
  return signIn(sample, group, levelOf(group, then), others, effectOf(contrast, ms));
}

const signs = new WeakMap<RuleInput, Map<TestedUse, Sign | null>>();

/** What the series of one use say of a suspect. Null where there are none, or they are too coarse. */
export function signOf(input: RuleInput, use: TestedUse): Sign | null {
  if (input.sample.series.length === 0) return null;
  return cached(
    cached(signs, input, () => new Map<TestedUse, Sign | null>()),
    use,
    () => workOutSign(input, use),
  );
}

export const isMemoryShort = (input: RuleInput): boolean =>
  Boolean(signOf(input, 'kv-cache')?.isSeen || signOf(input, 'preemptions')?.isSeen);
