/** What ran or changed together with an incident. Each is a coincidence in time, and so only a suspect. */
import { distinctBy, groupInto } from '../../lists';
import type { RequestRecord } from '../../model/request';
import { knownWaitMs } from '../../stats/cohorts';
import { message } from '../../text/message';
import { phrase } from '../../text/phrase';
import type { LabelColumn } from '../cohorts/label-columns';
import { about } from '../finding';
import { HOLD_TRAFFIC, type Advice } from '../rules/rule';
import type { Sample } from '../sample';
import type { Finding } from '../types';
import { movedSeries } from './moved-series';
import type { Period } from './periods';

export interface Coincidence {
  readonly finding: Finding;
  /** How to find out whether it is the cause. */
  readonly advice?: Advice;
}

/** Another route must be running for this share of the incident, and this many times as much as before. */
const BUSY = { share: 0.1, ratio: 3 };
/** A value must gain this share of the requests. */
const LEAST_GAIN = 0.5;
const LEAST_RATE_RATIO = 2;
const MOST_COINCIDENCES = 5;

/** The mean number of these requests that were running between two moments. */
function meanRunning(requests: readonly RequestRecord[], fromEpochMs: number, toEpochMs: number): number {
  let runningMs = 0;
  for (const request of requests) {
    const startMs = request.startEpochMs ?? Infinity;
    runningMs += Math.max(
      0,
      Math.min(toEpochMs, startMs + knownWaitMs(request, 'total')) - Math.max(fromEpochMs, startMs),
    );
  }
  return runningMs / (toEpochMs - fromEpochMs || 1);
}

const pausing = (route: string): Advice => ({
  experiment: {
    title: message('With and without {route}', { route }),
    vary: message('Pause {route}, or give it instances and connections of its own.', { route }),
    hold: HOLD_TRAFFIC,
  },
  risk: phrase('risk.pause-route', 'Whoever needs {route} waits while it is paused or limited.', { route }),
});

function otherRoutes(sample: Sample, { since, from, to }: Period): Coincidence[] {
  const { requests, traffic } = sample;
  const epochMs = (row: number) => requests[row]!.startEpochMs!;
  const during = requests.slice(from, to);
  const ownNames = new Set(requests.map(({ name }) => name));
  const instanceKeys = sample.labels.filter(({ topic }) => topic === 'instance').map(({ key }) => key);
  const placeOf = ({ labels }: RequestRecord) => [labels.service, ...instanceKeys.map((key) => labels[key])].join('\n');
  const places = new Set(during.map(placeOf));
  const others = traffic.requests.filter((request) => !ownNames.has(request.name) && places.has(placeOf(request)));
  // A cause starts a little before its effect shows, so that stretch does not count as "before".
  const beforeEndMs = epochMs(from - Math.ceil(Math.min(from - since, to - from) / 4));
  return Array.from(
    groupInto(others, ({ name }) => name),
    ([route, calls]) => ({
      route,
      calls,
      before: meanRunning(calls, epochMs(since), beforeEndMs),
      running: meanRunning(calls, epochMs(from), epochMs(to - 1)),
    }),
  )
    .filter(({ before, running }) => running >= Math.max(BUSY.share, BUSY.ratio * before))
    .sort((a, b) => b.running - b.before - (a.running - a.before))
    .map(({ route, calls, before, running }) => {
      const near = calls.filter(({ startEpochMs: ms }) => ms! >= beforeEndMs && ms! <= epochMs(to - 1));
      const args = { route, count: near.length, times: running / before };
      const sentence =
        before === 0
          ? phrase('alongside.route', '{route} began running in the same service then ({count} requests).', args)
          : phrase('alongside.route', '{route} kept the same service {times} times as busy as before.', args);
      return { finding: about(near, sentence), advice: pausing(route) };
    });
}

/** The share of these rows that each code has. */
function sharesOf({ codes, values }: LabelColumn, from: number, to: number): Float64Array {
  const shares = new Float64Array(values.length + 1);
  for (let row = from; row < to; row++) shares[codes[row]!]! += 1 / (to - from);
  return shares;
}

const largestAt = (values: Float64Array) => values.indexOf(Math.max(...values));

const goingBack = (key: string, old: string): Advice => ({
  experiment: {
    title: message('The old {key} against the new', { key }),
    vary: message('Send part of the traffic to {key} = {old} again.', { key, old }),
  },
  risk: phrase('risk.rollback', 'Going back also takes away whatever the change fixed.'),
});

function changedLabels(sample: Sample, { since, from, to }: Period) {
  const changes = sample.labels.flatMap((label) => {
    const [before, during] = [sharesOf(label, since, from), sharesOf(label, from, to)];
    const gains = during.map((share, code) => share - before[code]!);
    const code = largestAt(gains);
    const [value, old] = [label.values[code - 1], label.values[largestAt(gains.map((gain) => -gain)) - 1]];
    if (value === undefined || gains[code]! < LEAST_GAIN) return [];
    const { key, role, topic } = label;
    const isRelease = old !== undefined && (role === 'release' || topic === 'model' || topic === 'provider');
    const args = { key, value, old: old ?? '', beforeShare: before[code]!, share: during[code]! };
    const sentence = isRelease
      ? phrase('alongside.release', '{key} changed from {old} to {value} then.', args)
      : phrase('alongside.label', '{key} = {value} went from {beforeShare} to {share} of the requests.', args);
    const members = sample.where((row) => row >= from && row < to && label.codes[row] === code);
    return [
      {
        value,
        gain: gains[code]!,
        finding: about(members, sentence),
        advice: isRelease ? goingBack(key, old) : undefined,
      },
    ];
  });
  // The same value under another key is one fact.
  return distinctBy(
    changes.sort((a, b) => b.gain - a.gain),
    ({ value }) => value,
  );
}

function moreTraffic({ requests, weights }: Sample, { since, from, to }: Period): Coincidence[] {
  const perMs = (first: number, end: number) =>
    weights.subarray(first + 1, end).reduce((a, b) => a + b, 0) /
    (requests[end - 1]!.startEpochMs! - requests[first]!.startEpochMs!);
  const times = perMs(from, to) / perMs(since, from);
  if (!Number.isFinite(times) || times < LEAST_RATE_RATIO) return [];
  return [{ finding: phrase('alongside.traffic', 'Requests arrived {times} times as fast as before.', { times }) }];
}

/** The likeliest first: a release, other work in the same service, a known metric, more traffic, any metric, other traffic. */
export function coincidences(sample: Sample, period: Period): Coincidence[] {
  const labels = changedLabels(sample, period);
  const moved = movedSeries(sample, period);
  return [
    ...labels.filter(({ advice }) => advice),
    ...otherRoutes(sample, period),
    ...moved.known.map((finding) => ({ finding })),
    ...moreTraffic(sample, period),
    ...moved.others.map((finding) => ({ finding })),
    ...labels.filter(({ advice }) => !advice),
  ].slice(0, MOST_COINCIDENCES);
}
