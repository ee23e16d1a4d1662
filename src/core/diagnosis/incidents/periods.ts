/** The stretches of time in which the wait, or one of its steps, stood well above its earlier level. */
import { runsOf } from '../../model/load-test';
import { changePoints } from '../../stats/change-points';
import { column, mean, thinned, variance } from '../../stats/moments';
import { percentile } from '../../stats/percentile';
import type { Sample } from '../sample';
import { canBeBlamed, rankSuspects } from '../suspects';

/** Rows of a sample. `to` is exclusive, and the period before runs from `since` to `from`. */
export interface Period {
  readonly since: number;
  readonly from: number;
  readonly to: number;
}

/** Fewer slow requests in a row are a spike, which the tail's hypotheses explain. */
const FEWEST_REQUESTS = 8;
/** A longer series is searched as means of neighbouring requests, and the edges are then found among the requests. */
const MOST_POINTS = 1500;
const FEWEST_POINTS = 3;
/** The steps whose time varies most are searched beside the whole wait, among those with most time. */
const STEPS = { examined: 12, searched: 5 };
/** Shared by all the series that are searched. */
const FALSE_ALARM_RATE = 0.01;
/** Load drifts in healthy services too, so a rise must be large, both for its series and for the whole wait. */
const LEAST_RISE = { ratio: 1.4, ofWait: 0.25, ms: 20 };
/** A series that rises more often follows something that recurs, such as load. */
const MOST_PERIODS = 2;
const MOST_INCIDENTS = 3;
/** A few conversations in a row can be slow on their own account. */
const FEWEST_SESSIONS = 4;
/** A step's own series has sharper edges than the whole wait, so it wins where it holds most of the rise. */
const STEP_ADVANTAGE = 1.6;

/** A mean that a few outliers do not move, but a slow tenth does. */
function levelOf(ms: Float64Array, from: number, to: number): number {
  const values = thinned(ms.subarray(from, to));
  const capMs = percentile(values, 90);
  return mean(values.map((value) => Math.min(value, capMs)));
}

/** The row within `reach` of a rough edge that best parts the values into these two levels. */
function sharpened(ms: Float64Array, edge: number, reach: number, earlierMs: number, laterMs: number): number {
  const [middleMs, halfStepMs] = [(earlierMs + laterMs) / 2, (laterMs - earlierMs) / 2];
  let [best, total, least] = [edge - reach, 0, 0];
  for (let row = edge - reach; row < edge + reach; row++) {
    total += Math.max(-1, Math.min(1, (ms[row]! - middleMs) / halfStepMs));
    if (total < least) [best, least] = [row + 1, total];
  }
  return best;
}

function edgesOf(ms: Float64Array, falseAlarmRate: number): number[] {
  const size = Math.ceil(ms.length / MOST_POINTS);
  const points = column(Math.floor(ms.length / size), (at) => mean(ms.subarray(at * size, (at + 1) * size)));
  const minLength = Math.max(FEWEST_POINTS, Math.ceil(FEWEST_REQUESTS / size));
  const rough = [0, ...changePoints(points, { minLength, falseAlarmRate }).map((at) => at * size), ms.length];
  return rough.map((edge, at) => {
    const [previous, next] = [rough[at - 1], rough[at + 1]];
    if (previous === undefined || next === undefined) return edge;
    const reach = Math.min(2 * size + FEWEST_REQUESTS, Math.floor(Math.min(edge - previous, next - edge) / 3));
    const [earlierMs, laterMs] = [levelOf(ms, previous, edge), levelOf(ms, edge, next)];
    return earlierMs === laterMs ? edge : sharpened(ms, edge, reach, earlierMs, laterMs);
  });
}

/** What was slow from the first request on has no "before", and so is no incident. */
function risesIn({ waitMs }: Sample, ms: Float64Array, falseAlarmRate: number) {
  const edges = edgesOf(ms, falseAlarmRate);
  const rises: (Period & { excessMs: number })[] = [];
  for (let at = 1, since = 0; at < edges.length - 1; at++) {
    const from = edges[at]!;
    const beforeMs = levelOf(ms, since, from);
    const leastMs = Math.max(LEAST_RISE.ms, LEAST_RISE.ofWait * levelOf(waitMs, since, from));
    const isRaised = (level: number) =>
      level < edges.length - 1 &&
      levelOf(ms, edges[level]!, edges[level + 1]!) >= Math.max(LEAST_RISE.ratio * beforeMs, beforeMs + leastMs);
    if (!isRaised(at)) continue;
    while (isRaised(at)) at++;
    const to = edges[at]!;
    // Time that only moves from one step to another is no incident.
    if (levelOf(waitMs, from, to) - levelOf(waitMs, since, from) >= leastMs / 2)
      rises.push({ since, from, to, excessMs: (levelOf(ms, from, to) - beforeMs) * (to - from) });
    since = to;
  }
  return rises.length > MOST_PERIODS ? [] : rises;
}

function stepSeries({ table, weights }: Sample): Float64Array[] {
  return rankSuspects(table.steps, table.means(weights), () => false)
    .filter(canBeBlamed)
    .slice(0, STEPS.examined)
    .map(({ stepIds }) => table.column(stepIds))
    .map((ms) => ({ ms, spread: variance(ms) }))
    .sort((a, b) => b.spread - a.spread)
    .slice(0, STEPS.searched)
    .map(({ ms }) => ms);
}

function spansSessions({ requests }: Sample, { from, to }: Period): boolean {
  const during = thinned(requests.slice(from, to));
  return new Set(during.map(({ session, index }) => session ?? index)).size >= FEWEST_SESSIONS;
}

/** The largest first. No two overlap. */
export function slowPeriods(sample: Sample): Period[] {
  const { requests, waitMs } = sample;
  if (requests.length < 2 * FEWEST_REQUESTS || requests.some(({ startEpochMs }) => startEpochMs === null)) return [];
  // Between the runs of a load test things are changed on purpose.
  if (runsOf(requests).length > 1) return [];
  const series = [waitMs, ...stepSeries(sample)];
  const rises = series.flatMap((ms) =>
    risesIn(sample, ms, FALSE_ALARM_RATE / series.length).map((rise) => ({
      ...rise,
      merit: rise.excessMs * (ms === waitMs ? 1 : STEP_ADVANTAGE),
    })),
  );
  const kept: Period[] = [];
  for (const rise of rises.filter((one) => spansSessions(sample, one)).sort((a, b) => b.merit - a.merit))
    if (kept.every(({ from, to }) => rise.to <= from || to <= rise.from)) kept.push(rise);
  // The period before one incident must not take in an earlier one that another series found.
  return kept.slice(0, MOST_INCIDENTS).map(({ since, from, to }) => {
    const earlierEnds = kept.map((other) => other.to).filter((end) => end + FEWEST_REQUESTS <= from);
    return { since: Math.max(since, ...earlierEnds), from, to };
  });
}
