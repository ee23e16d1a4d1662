/**
 * The mean time in an engine's queue, by Little's law: the area under its gauge of waiting requests, divided by the
 * requests that it served. This splits a model call that has no spans from the engine, but only as an estimate.
 */
import { bisectLeft, bisectRight } from 'd3-array';
import { roundMs } from '../../model/measure';
import type { RequestRecord } from '../../model/request';
import type { Series, Stretch } from '../../model/series';
import { isOfModel, ofTheirModels, withUse } from '../../series/choose';
import { cellsFor, finestStepMs, gatheredLine } from '../../series/grid';
import { overlaps } from '../../series/overlap';
import { column } from '../../stats/moments';
import { phrase, type Phrase } from '../../text/phrase';
import type { EngineQueue } from '../types';
import { callsOf, trafficOf, type Call, type EngineTraffic } from './calls';
import { present } from '../../lists';
import { shareOut, unqueuedMs } from './queue-shares';

/** Fewer points show no area. */
const FEWEST_POINTS = 4;
/** Of the time in which the calls waited. The rest is in gaps, or outside the series. */
const LEAST_COVERED = 0.5;
const NEARLY_COVERED = 0.9;
/** A gauge and a call do not begin and end quite together. On real runs of vLLM that makes up to 3%. */
const LEAST_DOUBT = 0.05;
const NORMAL_95 = 1.96;
/** What was seen in none of n looks may still be there in 3 of n, at 95%. */
const UNSEEN_POINTS = 3;
/** With fewer, a value may have stood for long by chance. */
const FEWEST_CHANGES = 6;
/** An engine refreshes its gauge only now and then, and its clock is another machine's. */
const SLACK_MS = 5000;
/** Of the waiting that the gauges show. */
const MOST_UNTRACED = 0.25;

/** Gives the area under a line between any two moments, in its unit times milliseconds. */
function areaUnder(line: Float64Array, [from, until]: Stretch): (stretch: Stretch) => number {
  const cellMs = (until - from) / line.length;
  const before = new Float64Array(line.length + 1);
  line.forEach((value, cell) => (before[cell + 1] = before[cell]! + value * cellMs));
  const upTo = (epochMs: number) => {
    const place = Math.max(0, Math.min(line.length, (epochMs - from) / cellMs));
    return before[Math.floor(place)]! + (line[Math.floor(place)] ?? 0) * (place % 1) * cellMs;
  };
  return ([start, end]) => upTo(end) - upTo(start);
}

/** A query that steps faster than the scrapes repeats each value, so the true step is the least time that one stands. */
function trueStepMs(gauge: Series): number {
  const { epochMs, values } = gauge.points();
  const changes = epochMs.filter((_, at) => Math.abs(values[at]! - values[at - 1]!) > 0);
  if (changes.length < FEWEST_CHANGES) return gauge.stepMs;
  const leastMs = changes.reduce((least, ms, at) => Math.min(least, ms - (changes[at - 1] ?? -Infinity)), Infinity);
  return Math.max(gauge.stepMs, leastMs);
}

/** The share of the waiting at the gauges' points for which no call was under way at about that time. */
function untracedShare(gauges: readonly Series[], calls: readonly Call[], [from, until]: Stretch): number {
  const starts = column(calls.length, (at) => calls[at]!.wait[0]).sort();
  const ends = column(calls.length, (at) => calls[at]!.wait[1]).sort();
  const underWayAt = (epochMs: number) => bisectRight(starts, epochMs) - bisectLeft(ends, epochMs);
  const peaks = starts.map(underWayAt);
  const mostNear = (epochMs: number, backMs: number) =>
    peaks
      .subarray(bisectLeft(starts, epochMs - backMs), bisectRight(starts, epochMs + SLACK_MS))
      .reduce((most, peak) => Math.max(most, peak), underWayAt(epochMs - backMs));
  let [waiting, untraced] = [0, 0];
  for (const gauge of gauges) {
    const { epochMs, values } = gauge.points();
    const backMs = SLACK_MS + trueStepMs(gauge) - gauge.stepMs;
    for (let at = bisectLeft(epochMs, from); epochMs[at]! <= until; at++) {
      if (!(values[at]! > 0)) continue;
      waiting += values[at]!;
      untraced += Math.max(0, values[at]! - mostNear(epochMs[at]!, backMs));
    }
  }
  return untraced / waiting || 0;
}

/** How many points the gauges have, and the doubt that comes of not looking between them, from how much they zigzag. */
function samplingOf(gauges: readonly Series[], [from, until]: Stretch) {
  let [points, variance] = [0, 0];
  for (const gauge of gauges) {
    const { epochMs, values } = gauge.points();
    const [first, end] = [bisectLeft(epochMs, from), bisectRight(epochMs, until)];
    points = Math.max(points, end - first);
    const stepMs = trueStepMs(gauge);
    for (let at = first; at < end; at++) {
      const bend = values[at - 1]! - 2 * values[at]! + values[at + 1]!;
      // The second difference of independent points has six times their variance.
      variance += (bend * stepMs) ** 2 / 6 || 0;
    }
  }
  return { points, errorMs: NORMAL_95 * Math.sqrt(variance) };
}

export interface QueueEstimate extends Pick<EngineQueue, 'meanMs' | 'intervalMs'> {
  readonly gaugeName: string;
  /** For each of the requests. It tells the slow from the typical, and is too rough for a figure of one request. */
  readonly queuedMs: Float64Array;
  readonly assumptions: readonly Phrase[];
}

/**
 * For the time in which `requests` waited. Null where the gauge does not cover that, or is too coarse for it, and
 * `untraced` where it shows more waiting than the calls can account for.
 */
export function estimateQueue(
  requests: readonly RequestRecord[],
  traffic: EngineTraffic,
): QueueEstimate | 'untraced' | null {
  const allGauges = withUse(traffic.series, 'waiting');
  if (allGauges.length === 0) return null;
  // Where the gauges name a model that is asked for, calls to other models, such as hosted ones, are not this engine's.
  const asked = [...new Set(requests.map(({ labels }) => labels.model))];
  const named = asked.filter((model) => allGauges.some((gauge) => isOfModel(gauge, model)));
  const models = new Set(named.length > 0 ? named : asked);
  const isServed = ({ labels }: RequestRecord) => models.has(labels.model);
  const own = callsOf(requests.filter(isServed));
  const hull = own.reduce<Stretch>(
    ([from, until], { wait }) => [Math.min(from, wait[0]), Math.max(until, wait[1])],
    [Infinity, -Infinity],
  );
  const series = ofTheirModels(
    traffic.series.filter((one) => overlaps(one, hull)),
    requests,
  );
  const gauges = withUse(series, 'waiting');
  const { points, errorMs } = samplingOf(gauges, hull);
  if (points < FEWEST_POINTS) return null;

  const calls = callsOf(traffic.requests.filter(isServed)).filter(
    ({ wait }) => wait[0] <= hull[1] && wait[1] >= hull[0],
  );
  const share = trafficOf(traffic, series, calls, hull);
  if (!share) return null;
  // The calls should be all that waited. If others did, the engine has other traffic or its clock is off.
  const areAll = share.perCall === 1 && calls.every(({ request }) => request.weight === 1);
  if (areAll && untracedShare(gauges, calls, hull) > MOST_UNTRACED) return 'untraced';

  const stepMs = finestStepMs(gauges);
  const line = gatheredLine(gauges, hull, cellsFor(hull, stepMs));
  const waitingIn = areaUnder(
    line.map((count) => count || 0),
    hull,
  );
  const coveredIn = areaUnder(
    line.map((count) => Number(count >= 0)),
    hull,
  );
  const lengthOf = ([from, until]: Stretch) => Math.min(until, hull[1]) - Math.max(from, hull[0]);
  const totalOf = (some: readonly Call[], valueOf: (call: Call, at: number) => number) =>
    some.reduce((sum, call, at) => sum + call.request.weight * valueOf(call, at), 0);
  const ownMs = totalOf(own, ({ wait }) => lengthOf(wait));
  const ownCovered = totalOf(own, ({ wait }) => coveredIn(wait)) / ownMs;
  if (!(ownCovered >= LEAST_COVERED)) return null;

  const totalMs = waitingIn(hull) / share.perCall;
  const doubtMs = Math.hypot(errorMs / share.perCall, LEAST_DOUBT * totalMs);
  const coveredMs = totalOf(calls, ({ wait }) => coveredIn(wait));
  // More were waiting than these calls can account for, so the engine has other traffic, of unknown size.
  if (totalMs - doubtMs > coveredMs) return 'untraced';
  const columnOf = (valueOf: (call: Call) => number) => column(calls.length, (at) => valueOf(calls[at]!));
  const [waitsMs, areasMs] = [columnOf(({ wait }) => coveredIn(wait)), columnOf(({ wait }) => waitingIn(wait))];
  const sharesMs = shareOut(
    totalMs,
    waitsMs,
    areasMs,
    columnOf(({ request }) => request.weight),
  );
  // A comparison numbers its requests anew.
  const byId = new Map(calls.map(({ request }, at) => [request.id, sharesMs[at]!]));
  const queuedOf = ({ id }: RequestRecord) => byId.get(id) ?? 0;

  // These requests' part of all that waited: by the shares, or by their time where nothing was shared out.
  const sharedMs = totalOf(calls, (_, at) => sharesMs[at]!);
  const ownPart =
    sharedMs > 0 ? totalOf(own, ({ request }) => queuedOf(request)) / sharedMs : (ownMs * ownCovered) / coveredMs;
  const meanOf = (ms: number) => roundMs(Math.max(0, Math.min(ms, ownMs)) / totalOf(own, () => 1));
  // A few points on short bursts can overshoot, but no call was queued for the time that it takes anyway.
  const anywayMs = unqueuedMs(waitsMs, areasMs);
  const roomMs = totalOf(own, ({ wait }) => Math.max(0, lengthOf(wait) - anywayMs));
  const unseenMs = totalMs === 0 ? (UNSEEN_POINTS * stepMs) / share.perCall : 0;
  const gapsMs = (1 - ownCovered) * ownMs;
  const namesOtherModel = named.length === 0 && gauges.every(({ labels }) => labels.model !== undefined);
  return {
    meanMs: meanOf(Math.min(roomMs, (ownPart * totalMs) / ownCovered)),
    intervalMs: [
      meanOf(Math.min((1 - LEAST_DOUBT) * roomMs, ownPart * (totalMs - doubtMs))),
      meanOf(ownPart * (totalMs + doubtMs + unseenMs) + gapsMs),
    ],
    gaugeName: gauges[0]!.name,
    queuedMs: column(requests.length, (row) => queuedOf(requests[row]!)),
    assumptions: present([
      share.assumption,
      namesOtherModel &&
        phrase(
          'queue.other-model',
          'The metrics name another model than the traces, and are taken to be of the same engine.',
        ),
      ownCovered < NEARLY_COVERED &&
        phrase('queue.gaps', 'The gauge has no value for {share} of the time that the calls waited.', {
          share: 1 - ownCovered,
        }),
      traffic.input.loadRuns.some(({ hasRoughClock }) => hasRoughClock) &&
        phrase(
          'queue.rough-clock',
          "The load test's time of day is only approximate, so it may not line up with the metrics.",
        ),
    ]),
  };
}
