/** Kinds of traffic on which a careless test goes wrong. They are built as records, so that thousands of runs are quick. */
import { bySide, type BySide, type Side, type SideKey } from '../../src/core/compare';
import type { TraceSet } from '../../src/core/requests/trace-set';
import { seededRandom, type Random } from '../../src/core/stats/random';
import { segment, setOf } from '../../test/core/diagnosis/records';

/** One request, before it becomes a record. */
interface Turn {
  atMs: number;
  searchMs: number;
  modelMs: number;
  addedMs: number;
  inputTokens: number;
  labels: Record<string, string>;
  session: string | null;
  weight: number;
}

/** Where a release adds its 200 ms. The model call is by far the noisiest place. */
export const PLACES = ['new step', 'search', 'model call'] as const;
export type Place = (typeof PLACES)[number];
export const ADDED_MS = 200;

const REQUESTS = 300;
const MEAN_GAP_MS = 2000;
const DAY_MS = 86_400_000;
const TURNS = 8;

const normal = (random: Random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const around = (random: Random, median: number, sigma: number) => median * Math.exp(sigma * normal(random));
const gapMs = (random: Random, meanMs: number) => -meanMs * Math.log(1 - random());
const oneOf = (random: Random, count: number) => String(Math.floor(random() * count));

const labelsOf = (random: Random) => ({
  route: '/ask',
  'tenant.id': `t${oneOf(random, 8)}`,
  plan: `p${oneOf(random, 3)}`,
  locale: `l${oneOf(random, 5)}`,
});

/** The wait is about 850 ms, with a standard deviation of 270. */
const turnAt = (random: Random, atMs: number): Turn => ({
  atMs,
  searchMs: around(random, 150, 0.4),
  modelMs: around(random, 500, 0.45),
  addedMs: 0,
  inputTokens: around(random, 1000, 0.3),
  labels: labelsOf(random),
  session: null,
  weight: 1,
});

function arrivals(random: Random, count = REQUESTS): Turn[] {
  let atMs = 0;
  return Array.from({ length: count }, () => turnAt(random, (atMs += gapMs(random, MEAN_GAP_MS))));
}

function slowBy(turn: Turn, factor: number): Turn {
  return { ...turn, searchMs: turn.searchMs * factor, modelMs: turn.modelMs * factor };
}

/** 50 conversations. `shape` is made once for each, and then shapes its turns. */
function conversations(random: Random, shape: () => (turn: Turn, at: number) => Turn): Turn[] {
  return arrivals(random, 50).flatMap(({ atMs, labels }, id) => {
    const shaped = shape();
    const session = `${id} ${random()}`;
    let nextMs = atMs * TURNS;
    return Array.from({ length: TURNS }, (_, at) =>
      shaped({ ...turnAt(random, (nextMs += gapMs(random, 20_000))), labels, session }, at),
    );
  });
}

const ownSpeeds = (random: Random) =>
  conversations(random, () => {
    const speed = around(random, 1, 0.35);
    return (turn) => slowBy(turn, speed);
  });

const growingPrompts = (random: Random) =>
  conversations(random, () => {
    const [first, growth] = [around(random, 1000, 0.7), around(random, 400, 0.5)];
    return (turn, at) => ({ ...turn, inputTokens: first + at * growth });
  });

/** One to five bursts of 15 to 40 requests within a second, which queue for the search and for the model. */
function bursts(random: Random): Turn[] {
  const calm = arrivals(random, 220);
  const crowds = Array.from({ length: 1 + Math.floor(5 * random()) }, () => {
    const [fromMs, size] = [random() * calm.at(-1)!.atMs, 15 + Math.floor(25 * random())];
    return Array.from({ length: size }, (_, place) => {
      const turn = turnAt(random, fromMs + (1000 * place) / size);
      return { ...turn, searchMs: turn.searchMs + 8 * place, modelMs: turn.modelMs + 50 * place };
    });
  });
  return [...calm, ...crowds.flat()];
}

/** One search and one model call in 20 is far out, by a Pareto factor that has no variance. */
function heavyTails(random: Random): Turn[] {
  const outlier = () => (random() < 0.05 ? 2 / (1 - random()) ** (1 / 1.5) : 1);
  return arrivals(random).map((turn) => ({
    ...turn,
    searchMs: turn.searchMs * outlier(),
    modelMs: turn.modelMs * outlier(),
  }));
}

/** A busy machine: everything is slow or quick for some 40 requests at a time, by a factor of 1.6 either way. */
function drifting(random: Random): Turn[] {
  const carry = 1 - 1 / 40;
  let level = normal(random);
  return arrivals(random, 2 * REQUESTS).map((turn) => {
    level = carry * level + Math.sqrt(1 - carry ** 2) * normal(random);
    return slowBy(turn, Math.exp(0.5 * level));
  });
}

const waitMs = ({ searchMs, modelMs, addedMs, inputTokens }: Turn) =>
  20 + searchMs + modelMs + addedMs + 0.1 * inputTokens;

/** Every slow trace, and a tenth of the rest. */
const tailSampled = (random: Random, turns: Turn[]) =>
  turns.flatMap((turn) => (waitMs(turn) > 1400 ? [turn] : random() < 0.1 ? [{ ...turn, weight: 10 }] : []));

type Release = (turn: Turn) => Turn;
type Traffic = (random: Random, release: Release) => BySide<Turn[]>;

const nextDay = (turns: Turn[]) => turns.map((turn) => ({ ...turn, atMs: turn.atMs + DAY_MS }));

const twoDays =
  (day: (random: Random) => Turn[]): Traffic =>
  (random, release) => ({ before: day(random), after: nextDay(day(random)).map(release) });

export const TRAFFICS: Record<string, Traffic> = {
  'independent requests': twoDays(arrivals),
  'conversations with their own speed': twoDays(ownSpeeds),
  'conversations with growing prompts': twoDays(growingPrompts),
  'alternating arms under shared drift': (random, release) => {
    const turns = drifting(random);
    return { before: turns.filter((_, at) => at % 2 === 0), after: turns.filter((_, at) => at % 2 === 1).map(release) };
  },
  'a lasting change near the split': (random, release) => {
    const changedAt = REQUESTS * (0.8 + 0.4 * random());
    const turns = arrivals(random, 2 * REQUESTS).map((turn, at) => (at < changedAt ? turn : release(turn)));
    return { before: turns.slice(0, REQUESTS), after: turns.slice(REQUESTS) };
  },
  'weighted tail sampling': (random, release) => ({
    before: arrivals(random),
    after: tailSampled(random, nextDay(arrivals(random, 6 * REQUESTS)).map(release)),
  }),
  bursts: twoDays(bursts),
  'heavy tails': twoDays(heavyTails),
};

export const CONVERSATIONS = { 'with their own speed': ownSpeeds, 'with growing prompts': growingPrompts };

export function setFrom(turns: readonly Turn[]): TraceSet {
  const inOrder = turns.toSorted((a, b) => a.atMs - b.atMs);
  const set = setOf(inOrder.length, (index: number) => {
    const { atMs, searchMs, modelMs, addedMs, inputTokens, labels, session, weight } = inOrder[index]!;
    const ledger = [
      segment('app-step', 'authenticate', 20),
      segment('app-step', 'search', searchMs),
      ...(addedMs > 0 ? [segment('app-step', 'rerank', addedMs)] : []),
      segment('model-call', 'model call', modelMs + 0.1 * inputTokens, { scope: 'modelCall' }),
    ];
    return { ledger, atMs, labels, session, weight, inputTokens: Math.round(inputTokens) };
  });
  return set as unknown as TraceSet;
}

const FIELDS = { 'new step': 'addedMs', search: 'searchMs', 'model call': 'modelMs' } as const;

/** Without a `place`, nothing changed. */
export function sidesOf(kind: string, seed: number, place?: Place, addedMs = ADDED_MS): BySide<Side> {
  const random = seededRandom(seed);
  const release: Release = (turn) =>
    place ? { ...turn, [FIELDS[place]]: turn[FIELDS[place]] + addedMs * (0.5 + random()) } : turn;
  const turns = TRAFFICS[kind]!(random, release);
  return bySide((side: SideKey) => {
    const set = setFrom(turns[side]);
    return { name: side, set, requests: set.requests };
  });
}
