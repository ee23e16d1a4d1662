/** The first screen: what is going on, why, and what to try first. */
import { headline } from '../diagnosis';
import { clockTime, conditionsText } from '../diagnosis/cohorts/describe';
import type { Diagnosis, EngineQueue, Hypothesis, Incident } from '../diagnosis/types';
import { withLaterAnswer } from '../filter';
import { isMeasuredSweep } from '../measure/set-loads';
import { isLoadTest } from '../model/load-test';
import type { Milestone, RequestRecord } from '../model/request';
import type { TraceSet } from '../requests/trace-set';
import { weightedMean } from '../stats/moments';
import { joined, message, translatable, type Text } from '../text/message';
import { formatMs } from '../text/numbers';
import { stepCosts, type Change, type Recording, type StepCost } from '../what-if';
import { halving } from '../what-if/changes';
import { canBeChanged } from '../what-if/target';
import { cohortBars, meanBar, type Bar } from './bars';
import { loadTestSentences } from './load-test-answer';

export interface Answer {
  /** What is going on, without a full stop: the largest incident, or else the headline. */
  readonly title: Text;
  /** Short items for one line. Under an incident, the first is the headline. */
  readonly detail: readonly Text[];
  readonly otherMilestone: Milestone | null;
  readonly why: Text | null;
  readonly toTry: Text | null;
  /** The change that `toTry` estimates, where it is one that can be replayed. */
  readonly change: Change | null;
  /** Before and during the incident, or else typical and slowest. */
  readonly bars: readonly { readonly name: Text; readonly requests: number; readonly bar: Bar }[];
  /** The largest saving first. */
  readonly steps: readonly StepCost[];
}

/** A saving below this share of the wait is not worth trying first. */
const LEAST_SAVING_SHARE = 0.03;

function incidentTitle({ fromEpochMs, untilEpochMs, waitBeforeMs, waitDuringMs, isLowerBound }: Incident): Text {
  const args = {
    from: clockTime(fromEpochMs),
    until: clockTime(untilEpochMs ?? fromEpochMs),
    wait: message(isLowerBound ? 'the recorded wait' : 'the wait'),
    ms: waitDuringMs,
    beforeMs: waitBeforeMs,
  };
  return untilEpochMs === null
    ? message('Since {from} UTC {wait} averages {ms}, up from {beforeMs}, and it has not recovered', args)
    : message('From {from} to {until} UTC {wait} averaged {ms}, up from {beforeMs}, and then it recovered', args);
}

/** For a mark on a plot. */
export const incidentMark = ({ fromEpochMs, untilEpochMs }: Incident): Text =>
  untilEpochMs === null
    ? message('since {from}, ongoing', { from: clockTime(fromEpochMs) })
    : message('{from} to {until}', { from: clockTime(fromEpochMs), until: clockTime(untilEpochMs) });

/** Adds the engine's queue to a clause, where it matters. */
function withQueue(clause: Text, queue: EngineQueue | undefined): Text {
  if (!queue?.matters) return clause;
  return message("{clause}; over all requests, the engine's queue takes an estimated {meanMs} on average", {
    clause,
    meanMs: queue.meanMs,
  });
}

function incidentWhy({ name, subject, beforeMs, duringMs, where, alongside }: Incident, queue?: EngineQueue): Text {
  const what =
    subject === null ? message('The steps of {name} together', { name }) : message('The time in {name}', { name });
  const change = message('{what} went from {beforeMs} to {duringMs}', { what, beforeMs, duringMs });
  const whole =
    where.length > 0 ? message('{title}, where {cohort}', { title: change, cohort: conditionsText(where) }) : change;
  // The estimate says more than the gauge that it comes from.
  const beside = alongside.find(({ id }) => !queue?.matters || id !== 'series.waiting');
  return beside
    ? message('{change}; {alongside}', { change: withQueue(whole, queue), alongside: beside })
    : message('{change}.', { change: withQueue(whole, queue) });
}

function incidentBars(set: TraceSet, { scope }: Recording, incident: Incident): Answer['bars'] {
  const bar = (name: Text, indexes: readonly number[]) => {
    const requests = indexes.map((index) => set.requests[index]!);
    return { name, requests: requests.length, bar: meanBar(requests, scope) };
  };
  return [
    bar(message('Before {time}', { time: clockTime(incident.fromEpochMs) }), incident.before),
    bar(message(incident.untilEpochMs === null ? 'Since then' : 'During'), incident.during),
  ];
}

const LIKELY: Record<Hypothesis['question'], string> = {
  tail: translatable('Likeliest cause of the slow ones: {title} ({size}).'),
  typical: translatable('What stands out: {title} ({size}).'),
  change: translatable('What stands out: {title} ({size}).'),
  streaming: translatable('After the first token: {title} ({size}).'),
};

function whyOf(lead: Hypothesis | undefined, steps: readonly StepCost[], queue?: EngineQueue): Text | null {
  const [largest] = steps;
  if (lead) {
    const step = steps.find(({ label, part }) => label === lead.subject && part === 'app-step');
    const size = step ? message('{ms} in {name}', { ms: lead.explainsMs, name: step.name }) : formatMs(lead.explainsMs);
    return message(LIKELY[lead.question], { title: lead.title ?? lead, size: withQueue(size, queue) });
  }
  if (!largest) return null;
  const args = { name: largest.name, ms: largest.savedMsIfFree };
  if (queue?.matters)
    return message('{change}.', { change: withQueue(message('The largest part is {name} ({ms})', args), queue) });
  return message('Nothing stands out as a fault; the largest part is {name} ({ms}).', args);
}

/** Halving the step that the lead is about, or else the largest that the application can change. */
function savingByHalving(recording: Recording, steps: readonly StepCost[], lead: Hypothesis | undefined) {
  const step = steps.find((one) => canBeChanged(one) && (!lead || one.label === lead.subject));
  if (!step) return null;
  const change = halving(step.label);
  const savedMs = recording.meanSavedMs(recording.waitsMs([change]));
  const meanMs = weightedMean(recording.recordedMs, recording.weights);
  return savedMs < LEAST_SAVING_SHARE * meanMs ? null : { change, name: step.name, savedMs };
}

/** One span is the whole wait, so to name it, or to halve it, says nothing. */
const withoutSteps = (name: Text) => ({
  why: message('No step is recorded inside {name}.', { name }),
  toTry: message('Try first: put spans around its work, or open the traces of what it calls together with these.'),
  change: null,
});

export function answerOf(
  set: TraceSet,
  requests: readonly RequestRecord[],
  diagnosis: Diagnosis,
  recording: Recording,
  steps: readonly StepCost[] = stepCosts(recording),
): Answer {
  const { answer, detail, otherMilestone } = headline(set, requests);
  const incident = diagnosis.incidents?.[0];
  const lead = diagnosis.hypotheses.find(({ toTry }) => toTry);
  const isAboutAll = !lead || (lead.question === 'typical' && lead.cause === 'app-step');
  const half = isAboutAll && !incident ? savingByHalving(recording, steps, lead) : null;
  const estimate =
    half &&
    message('Halving {name} would save an estimated {savedMs} a request.', { name: half.name, savedMs: half.savedMs });
  const advice = lead?.toTry && message('Try first: {advice}', { advice: lead.toTry });
  // An agent's first words are a plain model call, and what can be changed comes after them.
  const isLaterLonger =
    otherMilestone === 'final-answer' &&
    !incident &&
    (!lead || lead.cause === 'model-call') &&
    withLaterAnswer(set, requests).length * 2 > recording.counted.length;
  const later = isLaterLonger
    ? message('Try first: look at the wait for the final answer, which holds the tools and the later rounds.')
    : null;
  const usual: Answer = {
    title: incident ? incidentTitle(incident) : answer,
    detail: incident ? [answer, ...detail] : detail,
    otherMilestone,
    why: incident ? incidentWhy(incident, diagnosis.engineQueue) : whyOf(lead, steps, diagnosis.engineQueue),
    toTry: later ?? estimate ?? advice ?? null,
    change: later ? null : (half?.change ?? null),
    bars: incident ? incidentBars(set, recording, incident) : cohortBars(requests, recording.scope),
    steps,
  };
  const [only, ...others] = steps;
  if (only?.part === 'app-step' && others.length === 0 && !incident && lead?.question === 'typical')
    return { ...usual, ...withoutSteps(only.name) };
  return isLoadTest(requests) || isMeasuredSweep(requests)
    ? { ...usual, ...loadTestSentences(usual, requests, diagnosis, set.config) }
    : usual;
}

export const summaryOf = ({ title, why, toTry }: Answer): Text =>
  joined([message('{change}.', { change: title }), why, toTry].filter((sentence) => sentence !== null));

/** The lists without what would fit any set. */
export const withoutGeneralAdvice = (diagnosis: Diagnosis): Diagnosis => ({
  ...diagnosis,
  observations: diagnosis.observations.filter(({ isGeneral }) => !isGeneral),
  experiments: diagnosis.experiments.filter(({ isGeneral }) => !isGeneral),
  risks: diagnosis.risks.filter(({ isGeneral }) => !isGeneral),
});
