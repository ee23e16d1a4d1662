/**
 * The mean time in an engine's queue, by Little's law: the area under its gauge of waiting requests, divided by the
 * requests that it served. This splits a model call that has no spans from the engine, but only as an estimate.
 */
import { bisectLeft, bisectRight } from 'd3-array';
import { lowerMs, roundMs } from '../../model/measure';
import type { RequestRecord } from '../../model/request';
import type { Series, Stretch } from '../../model/series';
import { isOfModel, ofTheirModels, withUse } from '../../series/choose';
import { finestStepMs, gatheredLine } from '../../series/grid';
import { overlaps } from '../../series/overlap';
import { knownWaitMs, lacksFirstContent } from '../../stats/cohorts';
import { column } from '../../stats/moments';
import { median } from '../../stats/percentile';
import type { Input } from '../../store/types';
import { phrase, type Phrase } from '../../text/phrase';
import type { EngineQueue } from '../types';

/** All that the traces show of an engine's work, whatever the filter. */
export interface EngineTraffic {
  readonly requests: readonly RequestRecord[];
  readonly series: readonly Series[];
  readonly input: Pick<Input, 'excerpt' | 'hasPulledSample'>;
}

/** Fewer points show no area. */
const FEWEST_POINTS = 4;
/** Of the time in which the calls waited. The rest is in gaps, or outside the series. */
const LEAST_COVERED = 0.5;
const CELLS = { perStep: 4, most: 200_000 };
/** So many calls that met no queue show what a call takes without one. */
const FEWEST_UNQUEUED = 5;
/** A gauge and a call do not begin and end quite together. On real runs of vLLM that makes up to 3%. */
const LEAST_DOUBT = 0.05;
const NORMAL_95 = 1.96;
/** What was seen in none of n looks may still be there in 3 of n, at 95%. */
const UNSEEN_POINTS = 3;

/** From when the model was called to its first content, or to the call's end where that is not recorded. */
export function callWaitOf(request: RequestRecord): Stretch | null {
  const { call, startEpochMs, scope, llm } = request;
  const from = call?.startEpochMs ?? startEpochMs;
  if (!llm || from === null) return null;
  const isOpen = lacksFirstContent(request);
  const ownMs = isOpen ? call?.durationMs : lowerMs(request.metric('modelCall'));
  const restMs = () => (startEpochMs ?? from) + knownWaitMs(request, isOpen ? 'total' : scope) - from;
  return [from, from + Math.max(0, ownMs || restMs())];
}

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

/** How many points the gauges have, and the doubt that comes of not looking between them, from how much they zigzag. */
function samplingOf(gauges: readonly Series[], [from, until]: Stretch) {
  let [points, variance] = [0, 0];
  for (const gauge of gauges) {
    const { epochMs, values } = gauge.points();
    const [first, end] = [bisectLeft(epochMs, from), bisectRight(epochMs, until)];
    points = Math.max(points, end - first);
    for (let at = first; at < end; at++) {
      const bend = values[at - 1]! - 2 * values[at]! + values[at + 1]!;
      // The second difference of independent points has six times their variance.
      variance += (bend * gauge.stepMs) ** 2 / 6 || 0;
    }
  }
  return { points, errorMs: NORMAL_95 * Math.sqrt(variance) };
}

interface Call {
  readonly request: RequestRecord;
  readonly wait: Stretch;
}

/** How many requests the engine counted for each call of the traces, in the time that its counter covers. */
function countedPerCall(counters: readonly Series[], calls: readonly Call[], hull: Stretch): number | null {
  const stepMs = finestStepMs(counters);
  if (stepMs === Infinity) return null;
  const momentOf = ({ request, wait }: Call) =>
    counters[0]!.use === 'admitted' ? wait[1] : Math.max(wait[1], wait[0] + (request.call?.durationMs ?? 0));
  const [from, until] = [
    hull[0] - stepMs,
    calls.reduce((last, call) => Math.max(last, momentOf(call)), hull[1]) + stepMs,
  ];
  const perSecond = gatheredLine(counters, [from, until], cellsFor([from, until], stepMs));
  const cellMs = (until - from) / perSecond.length;
  const counted = perSecond.reduce((sum, rate) => sum + ((rate || 0) * cellMs) / 1000, 0);
  const traced = calls
    .filter((call) => perSecond[Math.floor((momentOf(call) - from) / cellMs)]! >= 0)
    .reduce((sum, { request }) => sum + request.weight, 0);
  return counted > 0 && traced > 0 ? counted / traced : null;
}

const cellsFor = ([from, until]: Stretch, stepMs: number) =>
  Math.min(CELLS.most, Math.ceil((CELLS.perStep * (until - from)) / stepMs));

/** How many of the engine's requests each traced call stands for, and the sentence that says how that is known. */
function trafficOf(traffic: EngineTraffic, series: readonly Series[], calls: readonly Call[], hull: Stretch) {
  for (const use of ['admitted', 'finished'] as const) {
    const counters = withUse(series, use);
    const perCall = countedPerCall(counters, calls, hull);
    if (perCall === null) continue;
    const args = { counter: counters[0]!.name };
    return {
      perCall,
      assumption: phrase('queue.counted', 'It assumes that these calls waited like all that {counter} counts.', args),
    };
  }
  if (traffic.input.hasPulledSample) return null;
  const rounds = calls.reduce((sum, { request }) => sum + Math.max(1, request.rounds), 0) / calls.length;
  return {
    perCall: rounds / (traffic.input.excerpt.sample ?? 1),
    assumption: phrase(
      'queue.all-traffic',
      "It assumes that these traces are all of that engine's traffic; with more, the wait is shorter.",
    ),
  };
}

/**
 * Shares the queue's time out among the calls. Each gets what it took beyond one common time, which stands for the
 * network and the prefill, but no more than the area under the gauge while it waited.
 */
function shareOut(totalMs: number, waitsMs: Float64Array, mostMs: Float64Array, weights: Float64Array): Float64Array {
  const beyond = (commonMs: number) => waitsMs.map((ms, at) => Math.max(0, Math.min(ms - commonMs, mostMs[at]!)));
  const unqueued = waitsMs.filter((ms, at) => ms > 0 && mostMs[at] === 0);
  let low = unqueued.length >= FEWEST_UNQUEUED ? median(unqueued) : 0;
  let high = waitsMs.reduce((longest, ms) => Math.max(longest, ms), low);
  while (high - low > 0.5) {
    const middle = (low + high) / 2;
    if (beyond(middle).reduce((sum, ms, at) => sum + ms * weights[at]!, 0) > totalMs) low = middle;
    else high = middle;
  }
  return beyond(high);
}

export interface QueueEstimate extends Pick<EngineQueue, 'meanMs' | 'intervalMs'> {
  readonly gaugeName: string;
  /** For each of the requests. It tells the slow from the typical, and is too rough for a figure of one request. */
  readonly queuedMs: Float64Array;
  readonly assumptions: readonly Phrase[];
}

/** For the time in which `requests` waited. Null where the gauge does not cover that, or is too coarse for it. */
export function estimateQueue(requests: readonly RequestRecord[], traffic: EngineTraffic): QueueEstimate | null {
  if (!traffic.series.some(({ use }) => use === 'waiting')) return null;
  const callsOf = (some: readonly RequestRecord[]) =>
    some.flatMap((request): Call[] => {
      const wait = callWaitOf(request);
      return wait ? [{ request, wait }] : [];
    });
  const own = callsOf(requests);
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

  // Calls to other models, such as hosted ones, are no traffic of this engine.
  const models = new Set(requests.map(({ labels }) => labels.model));
  const isServed = ({ labels: { model } }: RequestRecord) =>
    models.has(model) || gauges.some((one) => isOfModel(one, model));
  const calls = callsOf(traffic.requests.filter(isServed)).filter(
    ({ wait }) => wait[0] <= hull[1] && wait[1] >= hull[0],
  );
  const share = trafficOf(traffic, series, calls, hull);
  if (!share) return null;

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
  if (totalMs - doubtMs > coveredMs) return null;
  const columnOf = (valueOf: (call: Call) => number) => column(calls.length, (at) => valueOf(calls[at]!));
  const sharesMs = shareOut(
    totalMs,
    columnOf(({ wait }) => coveredIn(wait)),
    columnOf(({ wait }) => waitingIn(wait)),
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
  const unseenMs = totalMs === 0 ? (UNSEEN_POINTS * stepMs) / share.perCall : 0;
  const gapsMs = (1 - ownCovered) * ownMs;
  const namesOtherModel = gauges.every(
    (one) => one.labels.model && ![...models].some((model) => isOfModel(one, model)),
  );
  return {
    meanMs: meanOf((ownPart * totalMs) / ownCovered),
    intervalMs: [meanOf(ownPart * (totalMs - doubtMs)), meanOf(ownPart * (totalMs + doubtMs + unseenMs) + gapsMs)],
    gaugeName: gauges[0]!.name,
    queuedMs: column(requests.length, (row) => queuedOf(requests[row]!)),
    assumptions: [
      share.assumption,
      ...(namesOtherModel
        ? [
            phrase(
              'queue.other-model',
              'The metrics name another model than the traces, and are taken to be of the same engine.',
            ),
          ]
        : []),
      ...(ownCovered < 0.9
        ? [
            phrase('queue.gaps', 'The gauge has no value for {share} of the time that the calls waited.', {
              share: 1 - ownCovered,
            }),
          ]
        : []),
    ],
  };
}
