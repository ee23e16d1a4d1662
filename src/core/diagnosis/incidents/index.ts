/** Changes over time: when each began, whether it goes on, and why the requests during it are slower than before. */
import { roundMs } from '../../model/measure';
import { Splitter } from '../../stats/group-split';
import { weightedMean } from '../../stats/moments';
import { message, translatable, type Text } from '../../text/message';
import { phrase } from '../../text/phrase';
import type { RankedHypothesis } from '../assemble';
import { confiningCohort } from '../cohorts/confine';
import { clockTime, labelConditions } from '../cohorts/describe';
import { windowConditions, type Window } from '../cohorts/search';
import { baselineMean, focusMean, type Contrast } from '../contrast';
import { explain, type CohortFinder } from '../explain';
import { about } from '../finding';
import type { Advice } from '../rules/rule';
import type { Sample } from '../sample';
import type { Hypothesis, Incident } from '../types';
import { coincidences, type Coincidence } from './alongside';
import { slowPeriods, type Period } from './periods';

export interface Explained {
  readonly incident: Incident;
  readonly ranked: readonly RankedHypothesis[];
}

const STATEMENT = translatable('The time in {place} went from {baselineMs} to {focusMs}.');

/** The incident's own window, unless labels say better whom it touches. */
const cohortWithin =
  ({ from, to }: Period, window: Window): CohortFinder =>
  (contrast, suspect, ms) => {
    const found = confiningCohort(contrast, suspect, ms);
    if (found && labelConditions(found).length > 0) return found;
    const { requests, usualMs } = contrast.sample;
    const split = new Splitter(requests, ms, usualMs).split(new Uint8Array(ms.length).fill(1, from, to));
    return { ...split, where: windowConditions(window), window, twins: [], alsoSlow: [] };
  };

/** For a step that was quick before, the question is what happened to it, and not how to do without it. */
const lookingBehind = (step: Text, { fromEpochMs }: Window): Advice => ({
  experiment: {
    title: message('What changed behind {step}', { step }),
    vary: message('Look for a deployment, new data or other load behind {step} at {time} UTC, and undo it.', {
      step,
      time: clockTime(fromEpochMs),
    }),
  },
  risk: phrase('risk.rollback', 'Going back also takes away whatever the change fixed.'),
});

/** What coincided with the incident is evidence for its first hypothesis, and the first thing to try. */
function withCoincidences(
  first: RankedHypothesis,
  alongside: readonly Coincidence[],
  window: Window,
): RankedHypothesis {
  const { hypothesis } = first;
  const advice =
    alongside[0]?.advice ??
    (first.isAnyStepAdvice && hypothesis.subject
      ? lookingBehind(first.suspect?.name ?? hypothesis.subject, window)
      : null);
  // What a series says for or against it has been said.
  const said = new Set([...hypothesis.evidenceFor, ...hypothesis.evidenceAgainst].map(({ id }) => id));
  const fresh = alongside.map(({ finding }) => finding).filter(({ id }) => !said.has(id));
  const evidenceFor = [...fresh.slice(0, 2), ...hypothesis.evidenceFor];
  return { ...first, ...advice, hypothesis: { ...hypothesis, evidenceFor } };
}

/** The request in the middle of those that show it, and the span in which that one spent most of the subject's time. */
function exampleOf(
  sample: Sample,
  rows: readonly number[],
  { subject, service }: Pick<Hypothesis, 'subject' | 'service'>,
) {
  const row = rows.toSorted((a, b) => sample.waitMs[a]! - sample.waitMs[b]!)[rows.length >> 1]!;
  const request = sample.requests[row]!;
  const [longest] = request
    .ledger(sample.scope)
    .filter((segment) => (subject === null ? segment.service === service : segment.label === subject))
    .sort((a, b) => b.ms - a.ms);
  return { request: request.index, row: longest && longest.row >= 0 ? longest.row : null };
}

function explained(sample: Sample, period: Period): Explained[] {
  const { since, from, to } = period;
  const { requests, weights, waitMs } = sample;
  const window: Window = {
    fromEpochMs: requests[from]!.startEpochMs!,
    toEpochMs: requests[to - 1]!.startEpochMs!,
    isOngoing: to === requests.length,
  };
  const between = (first: number, end: number) =>
    weights.map((weight, row) => (row >= first && row < end ? weight : 0));
  const [focus, baseline] = [between(from, to), between(since, from)];
  const contrast: Contrast = { sample, question: 'tail', focus, baseline, statement: STATEMENT };
  const [first, ...others] = explain(contrast, cohortWithin(period, window));
  if (!first?.suspect) return [];
  const { subject, service, where } = first.hypothesis;
  const { ms, name, members } = first.suspect;
  const isTouched = (row: number) => focus[row] && (!members || members[row]);
  const touched = focus.map((weight, row) => (isTouched(row) ? weight : 0));
  const rows = sample.rowsWhere(isTouched);
  if (rows.length === 0) return [];
  const alongside = coincidences(sample, period);
  const incident: Incident = {
    fromEpochMs: window.fromEpochMs,
    untilEpochMs: window.isOngoing ? null : window.toEpochMs,
    subject,
    service,
    name,
    where: where.filter(({ key }) => key !== 'time'),
    beforeMs: roundMs(baselineMean(contrast, ms)),
    duringMs: roundMs(weightedMean(ms, touched)),
    waitBeforeMs: roundMs(baselineMean(contrast, waitMs)),
    waitDuringMs: roundMs(focusMean(contrast, waitMs)),
    isLowerBound: sample.isLowerBound,
    alongside: alongside.map(({ finding }) => finding),
    before: requests.slice(since, from).map(({ index }) => index),
    during: requests.slice(from, to).map(({ index }) => index),
    example: exampleOf(sample, rows, first.hypothesis),
  };
  const clearOthers = others.filter(({ hypothesis }) => hypothesis.strength !== 'weak');
  return [{ incident, ranked: [withCoincidences(first, alongside, window), ...clearOthers] }];
}

/** The largest first. */
export const incidentsOf = (sample: Sample): Explained[] =>
  slowPeriods(sample).flatMap((period) => explained(sample, period));

export function incidentFact(sample: Sample, { fromEpochMs, untilEpochMs, during, alongside }: Incident) {
  const args = { from: clockTime(fromEpochMs), until: clockTime(untilEpochMs ?? fromEpochMs), count: during.length };
  const sentence =
    untilEpochMs === null
      ? phrase('incident.lasting', 'A lasting change at {from} UTC, with {count} requests since.', args)
      : phrase('incident.ended', 'An incident from {from} to {until} UTC, with {count} requests.', args);
  const nothing = message('No version, label or other route in these traces changed then.');
  const requests = during.map((index) => sample.traffic.requests[index]!);
  return about(requests, { ...sentence, followedBy: alongside.length > 0 ? alongside : [nothing] });
}
