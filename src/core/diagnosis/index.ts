/** Where the wait went and what to try next, for a set, a selection or one request. */
import { PRESETS } from '../budgets';
import { present } from '../lists';
import type { RequestRecord, Requests } from '../model/request';
import { headlineScope } from '../model/scopes';
import type { TraceSet } from '../requests/trace-set';
import { comparable, lacksFirstContent, slowAndTypical } from '../stats/cohorts';
import { translatable } from '../text/message';
import { phrase } from '../text/phrase';
import { assemble, type RankedHypothesis } from './assemble';
import { effectOf, weightsFor, type Contrast } from './contrast';
import { approvals } from './conversations';
import { explain } from './explain';
import { about } from './finding';
import { incidentFact, incidentsOf } from './incidents';
import { missingMarks } from './missing/marks';
import { meanWaitMs, MIN_REQUESTS_FOR_TAIL, observe } from './observations';
import { independentSteps } from './rules/independent-steps';
import { streamingHypotheses } from './rules/streaming';
import { Sample } from './sample';
import { queueFact, queueOf } from './series/queue-fact';
import type { Diagnosis } from './types';

export { estimateFirstToken } from '../stats/estimate';
export { headline, type Headline } from './headline';

const STATEMENTS = {
  tail: translatable('The slowest requests spend {focusMs} in {place}, typical ones {baselineMs}.'),
  typical: translatable('A typical request spends {focusMs} of its {wholeMs} in {place}.'),
  typicalKnownPart: translatable('In a typical request, {place} takes {focusMs} of the {wholeMs} that was recorded.'),
  selection: translatable('The selected requests spend {focusMs} in {place}, the others {baselineMs}.'),
  selectionAlone: translatable('In the selected requests, {place} takes {focusMs} of the {wholeMs} that was recorded.'),
  request: translatable('This request spent {focusMs} in {place}; like requests spend {baselineMs}.'),
  requestAlone: translatable('In this request, {place} took {focusMs} of the {wholeMs} that was recorded.'),
};

/** For a step that the others do not have, or that ends beside a longer one in them. */
const IF_ABSENT: Readonly<Record<string, string>> = {
  [STATEMENTS.tail]: translatable('The slowest requests spend {focusMs} in {place}. Typical ones hardly wait for it.'),
  [STATEMENTS.selection]: translatable(
    'The selected requests spend {focusMs} in {place}. The others hardly wait for it.',
  ),
  [STATEMENTS.request]: translatable('This request spent {focusMs} in {place}. Like requests hardly wait for it.'),
};

/** A group that is slower by less than this share of the usual wait needs no explanation. */
const MIN_DIFFERENCE_SHARE = 0.1;
const MIN_PEERS = 5;
/** Those nearest in time, so that a click stays quick in a large file. */
const MAX_PEERS = 2000;

/** The same list where it is in order already, so that what is remembered of it is shared. */
const inTimeOrder = (requests: Requests): Requests =>
  requests.every(({ index }, at) => at === 0 || requests[at - 1]!.index < index)
    ? requests
    : requests.toSorted((a, b) => a.index - b.index);

function whySlower(sample: Sample, group: Requests, others: Requests, statement: string): RankedHypothesis[] {
  if (group.length === 0 || others.length === 0) return [];
  const [focus, baseline] = [weightsFor(sample, group), weightsFor(sample, others)];
  const contrast: Contrast = {
    sample,
    question: 'tail',
    focus,
    baseline,
    statement,
    statementIfAbsent: IF_ABSENT[statement],
  };
  return effectOf(contrast, sample.waitMs) > MIN_DIFFERENCE_SHARE * sample.usualMs ? explain(contrast) : [];
}

function whySoLong(sample: Sample, group: Requests, statement: string): RankedHypothesis[] {
  if (group.length === 0) return [];
  const contrast: Contrast = {
    sample,
    question: 'typical',
    focus: weightsFor(sample, group),
    baseline: null,
    statement,
  };
  return [...explain(contrast), ...independentSteps(contrast)].sort(
    (a, b) => b.hypothesis.explainsMs - a.hypothesis.explainsMs,
  );
}

/** An incident holds during against before, which says more than the slowest tenth of the same requests can. */
function withIncidents(told: RankedHypothesis[], tail: RankedHypothesis[]): RankedHypothesis[] {
  if (told.length === 0) return tail;
  const isNew = ({ hypothesis }: RankedHypothesis) =>
    hypothesis.strength !== 'weak' &&
    hypothesis.where.every(({ key }) => key !== 'time') &&
    told.every((other) => other.hypothesis.subject !== hypothesis.subject);
  return [...told, ...tail.filter(isNew)];
}

export function diagnose(set: TraceSet, requests: Requests = set.requests): Diagnosis {
  const scope = headlineScope(requests);
  const cohorts = slowAndTypical(inTimeOrder(requests), scope);
  const { ranked, slow, typical } = cohorts;
  const sample = new Sample(ranked, scope, set);
  const incidents = incidentsOf(sample);
  const tail = withIncidents(
    incidents.flatMap((one) => one.ranked),
    ranked.length < MIN_REQUESTS_FOR_TAIL ? [] : whySlower(sample, slow, typical, STATEMENTS.tail),
  );
  const usual = whySoLong(sample, typical, sample.isLowerBound ? STATEMENTS.typicalKnownPart : STATEMENTS.typical);
  // A tail that is only ordinary scatter matters less than what everyone waits for.
  const first = tail[0]?.hypothesis;
  const isTailFirst =
    first &&
    (first.where.length > 0 ||
      first.strength === 'strong' ||
      (first.strength === 'moderate' && first.explainsMs > sample.usualMs / 2));
  const hypotheses = [
    ...(isTailFirst ? [...tail, ...usual] : [...usual, ...tail]),
    ...streamingHypotheses(sample, PRESETS[set.config.preset]),
  ];
  const facts = [
    ...incidents.map(({ incident }) => incidentFact(sample, incident)),
    ...present([queueFact(sample)]),
    ...observe(set.config, sample, cohorts, requests),
  ];
  return {
    ...assemble(facts, hypotheses, missingMarks(requests)),
    incidents: incidents.map(({ incident }) => incident),
    engineQueue: queueOf(sample),
  };
}

/** Why the selected requests are slower than the rest; if they are not, where their own wait goes. */
export function diagnoseSelection(set: TraceSet, selected: Requests, rest: Requests): Diagnosis {
  const scope = headlineScope(selected);
  const group = inTimeOrder(comparable(selected, scope));
  if (group.length === 0) return diagnose(set, selected);
  const chosen = new Set(selected);
  const isAlike = (request: RequestRecord) =>
    !chosen.has(request) && lacksFirstContent(request) === lacksFirstContent(group[0]!);
  const others = comparable(rest.filter(isAlike), scope);
  if (others.length === 0) return diagnose(set, selected);
  const sample = new Sample(inTimeOrder([...group, ...others]), scope, set);
  const slower = whySlower(sample, group, others, STATEMENTS.selection);
  const fact = phrase(
    'selection',
    'The selection ({count}) averages a known wait of {ms}, the other requests ({others}) {othersMs}.',
    {
      count: group.length,
      ms: meanWaitMs(sample, group),
      others: others.length,
      othersMs: meanWaitMs(sample, others),
    },
  );
  const hypotheses = slower.length > 0 ? slower : whySoLong(sample, group, STATEMENTS.selectionAlone);
  const alone = new Sample(group, scope, set);
  const streaming = streamingHypotheses(alone, PRESETS[set.config.preset]);
  const facts = present([about(group, fact), queueFact(alone)]);
  return { ...assemble(facts, [...hypotheses, ...streaming], missingMarks(selected)), engineQueue: queueOf(alone) };
}

/** Requests with the same marks, and the same route, model and load where there are enough of those. */
export function likeRequests(request: RequestRecord, peers: Requests): Requests {
  const isAlike = (peer: RequestRecord) => peer !== request && lacksFirstContent(peer) === lacksFirstContent(request);
  let like = comparable(peers.filter(isAlike), request.scope);
  for (const key of ['route', 'model', 'load', 'run']) {
    const same = like.filter((peer) => peer.labels[key] === request.labels[key]);
    if (same.length >= MIN_PEERS) like = same;
  }
  const distance = (peer: RequestRecord) => Math.abs(peer.index - request.index);
  return like.length < MIN_PEERS ? [] : like.toSorted((a, b) => distance(a) - distance(b)).slice(0, MAX_PEERS);
}

/** One request against those of `peers` that are like it; if it is no slower than they are, where its wait went. */
export function diagnoseRequest(set: TraceSet, request: RequestRecord, peers: Requests): Diagnosis {
  const { scope } = request;
  if (comparable([request], scope).length === 0) return diagnose(set, [request]);
  const like = likeRequests(request, peers);
  const { typical } = slowAndTypical(like, scope);
  const sample = new Sample(inTimeOrder([request, ...like]), scope, set);
  const slower = whySlower(sample, [request], typical, STATEMENTS.request);
  const ms = meanWaitMs(sample, [request]);
  const fact =
    like.length === 0
      ? phrase('request.alone', 'Its known wait is {ms}. There are too few like requests to compare it with.', { ms })
      : about(
          like,
          phrase(
            'request.rank',
            'Its known wait of {ms} is longer than that of {faster} of {count} like requests, whose typical wait is {typicalMs}.',
            {
              ms,
              faster: sample.waitMs.filter((otherMs) => otherMs < ms).length,
              count: like.length,
              typicalMs: meanWaitMs(sample, typical),
            },
          ),
        );
  const hypotheses = slower.length > 0 ? slower : whySoLong(sample, [request], STATEMENTS.requestAlone);
  const streaming = streamingHypotheses(new Sample([request], scope, set), PRESETS[set.config.preset]);
  return assemble(
    present([fact, approvals(new Sample([request], scope, set))]),
    [...hypotheses, ...streaming],
    missingMarks([request]),
  );
}
