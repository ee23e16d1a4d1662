/** What the wait would be with some steps changed: an estimate, from replaying the recorded requests. */
import { revised } from '../compare/revised';
import type { Finding } from '../diagnosis/types';
import { bounded, derived, lowerMs, roundMs, upperMs, type Measure } from '../model/measure';
import type { RequestRecord, Scope } from '../model/request';
import { intervalAround, sampleSize } from '../stats/distributions';
import { meanOf } from '../stats/estimator';
import { column, variance } from '../stats/moments';
import { percentileOfMeasures, summarize, summarizeMetric, type Summary } from '../stats/summary';
import { weightsOf } from '../stats/weights';
import { message, UserError, type Text } from '../text/message';
import { phrase } from '../text/phrase';
import { assumptionsOf, risksOf } from './assumptions';
import { changeText, kindsNamed, type Change } from './changes';
import type { Recording } from './recording';
import { percentileMs, wayTo, type Target } from './target';

export { changeFlag, type Change } from './changes';
export { Recording } from './recording';
export { stepCosts, type StepCost } from './steps';
export type { Target } from './target';

export interface WhatIf {
  readonly scope: Scope;
  /** Bounded where the recorded figure is. */
  readonly before: Summary;
  readonly after: Summary;
  /** Of the mean. The interval is 95%, and null where the requests are too few for one. */
  readonly savedMs: number;
  readonly intervalMs: readonly [number, number] | null;
  /** The largest saving first. Each saves this much on top of those before it, so they add up to `savedMs`. */
  readonly changes: readonly { readonly change: Change; readonly text: Text; readonly savedMs: number }[];
  /** Judged on the recorded part of the wait. `floorMs` is the percentile if the application's steps took no time. */
  readonly target: (Target & { beforeMs: number; afterMs: number; floorMs: number | null; isReached: boolean }) | null;
  readonly assumptions: readonly Finding[];
  /** How to test the estimate. Null where nothing is saved. */
  readonly experiment: Finding | null;
  readonly risks: readonly Finding[];
}

const CONFIDENCE = 95;

function shifted(measure: Measure, byMs: number): Measure {
  if (measure.basis === 'unknown') return measure;
  const [minMs, maxMs] = [Math.max(0, lowerMs(measure)! + byMs), upperMs(measure)];
  return measure.basis === 'bounded'
    ? bounded(minMs, maxMs === null ? null : maxMs + byMs, 'replay', measure.missing)
    : derived(minMs, 'replay');
}

/** The whole set's figures, each moved by as much as the replayed sample's moves. */
function summaryAfter({ requests, counted, scope, weights, recordedMs }: Recording, waitsMs: Float64Array): Summary {
  const after = summarize(
    requests.map((request, row) => shifted(request.metric(scope), waitsMs[row]! - recordedMs[row]!)),
    weights,
  );
  if (requests.length === counted.length) return after;
  const [whole, before] = [summarizeMetric(counted, scope), summarizeMetric(requests, scope)];
  const moved = (key: Exclude<keyof Summary, 'n'>) => shifted(whole[key], lowerMs(after[key])! - lowerMs(before[key])!);
  return {
    n: whole.n,
    p50: moved('p50'),
    p90: moved('p90'),
    p95: moved('p95'),
    p99: moved('p99'),
    mean: moved('mean'),
  };
}

/** The doubt of the requests' own spread, and that of the fitted cost of a token where the prompt changes. */
function savingInterval(
  recording: Recording,
  changes: readonly Change[],
  waitsMs: Float64Array,
): [number, number] | null {
  const { requests, recordedMs, promptCost } = recording;
  const saving = meanOf(
    requests,
    column(waitsMs.length, (row) => recordedMs[row]! - waitsMs[row]!),
    recording.weights,
  );
  if (!saving) return null;
  const steeperMs =
    promptCost && changes.some(({ type }) => type === 'input-tokens')
      ? recording.waitsMs(changes, promptCost.slope + promptCost.slopeError)
      : waitsMs;
  const standardError = Math.hypot(
    saving.standardError,
    recording.meanSavedMs(steeperMs) - recording.meanSavedMs(waitsMs),
  );
  const [lowMs, highMs] = intervalAround({ ...saving, standardError }, CONFIDENCE);
  return [roundMs(lowMs), roundMs(highMs)];
}

function savingsOf(recording: Recording, changes: readonly Change[]): WhatIf['changes'] {
  const savedBy = (made: readonly Change[]) => recording.meanSavedMs(recording.waitsMs(made));
  const nameOf = (step: string) => kindsNamed(step, recording.kinds).find(({ label }) => label === step)?.name ?? step;
  const ordered = changes
    .map((change) => ({ change, aloneMs: savedBy([change]) }))
    .sort((a, b) => b.aloneMs - a.aloneMs);
  let reachedMs = 0;
  return ordered.map(({ change, aloneMs }, at) => {
    // In the order given, since two changes of one step do not commute.
    const made = changes.filter((one) => ordered.findIndex((other) => other.change === one) <= at);
    const savedMs = (at === 0 ? aloneMs : savedBy(made)) - reachedMs;
    reachedMs += savedMs;
    return { change, text: changeText(change, nameOf), savedMs: roundMs(savedMs) };
  });
}

function experimentFor({ recordedMs }: Recording, savedMs: number): Finding | null {
  if (savedMs < 1) return null;
  const count = sampleSize(Math.sqrt(variance(recordedMs)), savedMs / 2);
  const sentence = phrase(
    'experiment.what-if',
    'Run {count} requests a side, and compare them with "ttft-lens diff". Expect the mean to fall by about {savedMs}. Refuted if it falls by less than {halfMs}.',
    { count, savedMs, halfMs: savedMs / 2 },
  );
  return { ...sentence, title: message('Make the changes, and alternate old and new') };
}

/** With a target and no changes, it looks for the changes. Throws a `UserError` for a name that no step has. */
export function whatIf(recording: Recording, given: readonly Change[], target?: Target): WhatIf {
  const { scope, counted, recordedMs } = recording;
  if (counted.length === 0) throw new UserError(message('No request here has a wait that can be replayed.'));
  const wholeMs = (percent: number) =>
    lowerMs(
      percentileOfMeasures(
        counted.map((one) => one.metric(scope)),
        percent,
        weightsOf(counted),
      ),
    )!;
  const aim = target && { ...target, beforeMs: wholeMs(target.percentile) };
  // The sample's percentile may differ a little from the whole set's.
  const offsetMs = aim ? aim.beforeMs - percentileMs(recording, recordedMs, aim.percentile) : 0;
  const way = target && given.length === 0 ? wayTo(recording, { ...target, ms: target.ms - offsetMs }) : undefined;
  const changes = way?.changes ?? given;
  const waitsMs = recording.waitsMs(changes);
  const savedMs = roundMs(recording.meanSavedMs(waitsMs));
  const floorMs = way ? roundMs(way.floorMs + offsetMs) : null;
  const outcomeOf = ({ ms, percentile }: Target) => {
    const afterMs = roundMs(percentileMs(recording, waitsMs, percentile) + offsetMs);
    return { afterMs, floorMs, isReached: afterMs <= ms };
  };
  return {
    scope,
    before: summarizeMetric(counted, scope),
    after: summaryAfter(recording, waitsMs),
    savedMs,
    intervalMs: savingInterval(recording, changes, waitsMs),
    changes: savingsOf(recording, changes),
    target: aim ? { ...aim, ...outcomeOf(aim) } : null,
    assumptions: assumptionsOf(recording, changes),
    experiment: experimentFor(recording, savedMs),
    risks: risksOf(recording, changes),
  };
}

/** The replayed requests as they would be, for anything that draws a set. */
export function replayedRequests(recording: Recording, changes: readonly Change[]): RequestRecord[] {
  const { requests, scope, recordedMs } = recording;
  const edits = recording.editsOf(changes);
  return requests.map((request, row) => {
    const replay = recording.replay(row, edits);
    return revised(request, {
      scope,
      ledger: replay.ledger(),
      wait: shifted(request.metric(scope), replay.totalMs - recordedMs[row]!),
    });
  });
}
