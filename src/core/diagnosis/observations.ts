/** Facts about a set, with figures and sample sizes. No causes. */
import { isGuideline, leastWaitMs, overBudget, PERCEIVED_LIMITS_MS, sharedBudget, type Budget } from '../budgets';
import type { Config } from '../config/schema';
import { present, pushAll, type Maybe } from '../lists';
import { onAnswerRoutes } from '../model/answer-routes';
import { isLoadTest, neverAnswered } from '../model/load-test';
import type { RequestRecord } from '../model/request';
import { knownWaitMs, type Cohorts } from '../stats/cohorts';
import { estimateFirstToken } from '../stats/estimate';
import { byHour } from '../stats/hours';
import { weightedMean } from '../stats/moments';
import { median, percentile, weightedPercentiles } from '../stats/percentile';
import { fitLine, rises } from '../stats/regression';
import { shareAmong, weightsOf } from '../stats/weights';
import { message } from '../text/message';
import { METRIC_NAMES } from '../text/names';
import { formatRange } from '../text/numbers';
import { phrase } from '../text/phrase';
import { conditionsText, dayAndTime } from './cohorts/describe';
import { findCohorts } from './cohorts/search';
import { approvals, growthByTurn } from './conversations';
import { about } from './finding';
import { loadTestFacts } from './load-test';
import type { Sample } from './sample';
import type { Finding } from './types';

type Requests = readonly RequestRecord[];

/** With fewer, the slowest tenth is one request. */
export const MIN_REQUESTS_FOR_TAIL = 15;
const MIN_REQUESTS_AN_HOUR = 20;
/** A spike is this many times the median. */
const SPIKE_FACTOR = 3;

export const meanWaitMs = ({ scope }: Sample, requests: Requests): number =>
  weightedMean(
    requests.map((request) => knownWaitMs(request, scope)),
    weightsOf(requests),
  );

function tail(sample: Sample, { slow, typical }: Cohorts): Maybe<Finding> {
  const total = sample.requests.length;
  if (total < MIN_REQUESTS_FOR_TAIL) {
    return phrase('too-few-requests', 'Too few requests ({total}) to say why some are slower than others.', { total });
  }
  const [slowMs, typicalMs] = [meanWaitMs(sample, slow), meanWaitMs(sample, typical)];
  const args = { count: slow.length, total, slowMs, typicalMs, scope: message(METRIC_NAMES[sample.scope].name) };
  if (slow.length === total)
    return phrase('all-alike', 'All {total} requests have the same known wait, {typicalMs}.', args);
  const sentence = sample.isLowerBound
    ? phrase(
        'tail.known-part',
        'The slowest {count} of {total} requests are known to wait {slowMs}, typical ones {typicalMs}. The rest is not recorded.',
        args,
      )
    : phrase(
        'tail',
        'The slowest {count} of {total} requests average {slowMs}, typical ones {typicalMs} (scope: {scope}).',
        args,
      );
  return about(slow, sentence);
}

function spikes(sample: Sample): Maybe<Finding> {
  const { waitMs, usualMs } = sample;
  const rows = sample.rowsWhere((row) => waitMs[row]! > SPIKE_FACTOR * usualMs);
  if (rows.length < Math.max(3, waitMs.length / 100) || sample.lacksFirstContent || usualMs === 0) return null;
  const args = {
    meanMs: sample.meanWhere(waitMs),
    count: rows.length,
    limitMs: SPIKE_FACTOR * usualMs,
    maxMs: percentile(waitMs, 100),
  };
  const sentence = phrase(
    'spikes',
    'The mean of {meanMs} hides spikes: {count} requests take over {limitMs}, up to {maxMs}.',
    args,
  );
  return about(sample.at(rows), sentence);
}

/** Worth a line: enough to break a budget at P95, or to lose one user in a hundred. */
const MIN_SHARE = { brokenEarly: 0.05, givenUp: 0.01 };

function brokenEarly({ requests }: Sample, { limitMs, metric }: Budget): Maybe<Finding> {
  if (metric === 'modelCall' || metric === 'engine') return null;
  const early = requests.filter((request) => (request.metric('beforeModelCall').ms ?? 0) > limitMs);
  const args = { limitMs, share: shareAmong(early, requests) };
  // An agent has called the model before, in an earlier round.
  const sentence = early.some(({ rounds }) => rounds > 1)
    ? phrase(
        'budget.before-call',
        'The {limitMs} budget is already broken before the answering call is sent in {share} of the requests.',
        args,
      )
    : phrase(
        'budget.before-call',
        'The {limitMs} budget is already broken before the model is called in {share} of the requests.',
        args,
      );
  return args.share >= MIN_SHARE.brokenEarly && about(early, sentence);
}

function brokenHours({ requests }: Sample, budget: Budget): Maybe<Finding> {
  const hours = byHour(requests)
    .filter((hour) => hour.requests.length >= MIN_REQUESTS_AN_HOUR)
    .map((hour) => {
      const waitsMs = Float64Array.from(hour.requests, (request) => leastWaitMs(request, budget.metric) ?? 0);
      const at = (percent: number) => weightedPercentiles(waitsMs, weightsOf(hour.requests), [percent])[0]!;
      return { ...hour, p50Ms: at(50), tailMs: at(budget.percentile) };
    });
  const broken = hours.filter((hour) => hour.tailMs > budget.limitMs).sort((a, b) => b.tailMs - a.tailMs);
  if (hours.length < 2 || broken.length === 0) return null;
  const { startEpochMs, p50Ms, tailMs } = broken[0]!;
  const { percentile: rank, limitMs } = budget;
  const counts = { count: broken.length, total: hours.length };
  const args = {
    rank,
    limitMs,
    ...counts,
    hour: dayAndTime(startEpochMs),
    p50Ms,
    tailMs,
    scope: message(METRIC_NAMES[budget.metric].name),
  };
  const sentence = requests.every((request) => request.metric(budget.metric).ms !== null)
    ? phrase(
        'budget.hours',
        'P{rank} breaks the {limitMs} budget in {count} of {total} hours (scope: {scope}). The worst starts at {hour} UTC: P50 {p50Ms}, P{rank} {tailMs}.',
        args,
      )
    : phrase(
        'budget.hours',
        'P{rank} is known to break the {limitMs} budget in {count} of {total} hours (scope: {scope}). The worst starts at {hour} UTC: P50 ≥ {p50Ms}, P{rank} ≥ {tailMs}.',
        args,
      );
  return about(
    broken.reduce<RequestRecord[]>((all, hour) => pushAll(all, hour.requests), []),
    sentence,
  );
}

function budgetFacts(config: Config, sample: Sample): Maybe<Finding>[] {
  if (sample.scope === 'total') return [];
  const budget = sharedBudget(config, sample.requests);
  const facts = budget ? present([brokenEarly(sample, budget), brokenHours(sample, budget)]) : [];
  if (facts.length > 0) return facts;
  const over = overBudget(config, sample.requests);
  const args = { count: over.length, total: sample.requests.length };
  return [
    over.length > 0 &&
      about(over, phrase('budget.over', 'Known to be over budget: {count} of {total} requests.', args)),
  ];
}

const asGuideline = (fact: Finding): Finding => ({
  ...fact,
  followedBy: [message('That budget is only a guideline: set your own in ttft-lens.json.')],
  isGeneral: true,
});

function givenUp({ requests, scope }: Sample): Maybe<Finding> {
  if (scope !== 'perceived' && scope !== 'client') return null;
  const limitMs = PERCEIVED_LIMITS_MS.givenUp;
  const late = requests.filter((request) => knownWaitMs(request, scope) > limitMs);
  const share = shareAmong(late, requests);
  const sentence = requests.every((request) => request.metric(scope).ms !== null)
    ? phrase('given-up', '{share} wait over {limitMs}, by when many people give up.', { share, limitMs })
    : phrase('given-up', 'At least {share} wait over {limitMs}, by when many people give up.', { share, limitMs });
  return share >= MIN_SHARE.givenUp && about(late, sentence);
}

function estimate({ requests, lacksFirstContent }: Sample): Maybe<Finding> {
  const fit = lacksFirstContent && estimateFirstToken(requests);
  if (!fit) return null;
  const [lowMs, highMs] = fit.intervalMs;
  return phrase(
    'estimate',
    'Estimated, not measured: the model call takes about {ms} to its first token (95%: {range}), going by how {count} calls lengthen with their output.',
    { ms: fit.ms, range: formatRange(lowMs, highMs), lowMs, highMs, count: fit.n },
  );
}

/** Without a first-content mark, whole calls can still be compared once their output is allowed for. */
function longerCalls(sample: Sample): Maybe<Finding> {
  if (!sample.lacksFirstContent) return null;
  const callMs = sample.column((request) => request.call?.durationMs);
  const tokens = sample.column(({ call }) => (call?.durationMs == null ? null : call.outputTokens));
  const line = fitLine(tokens, callMs);
  if (!line || line.n < 0.9 * callMs.length || !rises(line)) return null;
  const beyondOutputMs = callMs.map((ms, row) => ms - line.slope * tokens[row]!);
  const usualMs = median(beyondOutputMs.filter(Number.isFinite));
  const ms = beyondOutputMs.map((value) => (Number.isFinite(value) ? value : usualMs));
  const { requests, labels } = sample;
  const [cohort] = findCohorts({ requests, labels, ms, usualMs: sample.usualMs + Math.max(0, usualMs) });
  if (!cohort) return null;
  const sentence = phrase(
    'longer-calls',
    'At equal output length, the model call takes {extraMs} longer where {cohort}. Whether before or after its first token is not recorded.',
    { extraMs: cohort.insideMs - cohort.outsideMs, cohort: conditionsText(cohort.where) },
  );
  return about(
    sample.where((row) => cohort.members[row]),
    sentence,
  );
}

/** Requests that the figures leave out or that went wrong: failing fast must not look like being fast. */
function exceptions(sample: Sample, all: Requests): Maybe<Finding>[] {
  if (all.length === sample.requests.length && all.every((request) => request.status === 'ok')) return [];
  if (isLoadTest(all)) return [];
  const isOnRoute = onAnswerRoutes(all);
  const isTurn = (request: RequestRecord) => request.llm || (request.status !== 'ok' && isOnRoute(request));
  const turns = sample.scope === 'total' ? all : all.filter(isTurn);
  const counted = new Set(sample.requests);
  const failed = turns.filter((request) => request.status !== 'ok');
  const gaveUp = failed.filter((request) => request.status === 'cancelled' && !counted.has(request));
  const gaveUpMs = gaveUp.flatMap((request) => request.metric('total').ms ?? []);
  const unlike = turns.filter((request) => request.status === 'ok' && !counted.has(request));
  const cached =
    sample.scope === 'total' ? [] : all.filter((request) => !request.llm && request.labels.cache === 'hit');
  const total = turns.length;
  return [
    failed.length > 0 &&
      about(
        failed,
        phrase('failed', 'Failed or cancelled: {count} of {total} requests.', { count: failed.length, total }),
      ),
    gaveUpMs.length > 0 &&
      about(
        gaveUp,
        phrase(
          'cancelled',
          'Cancelled with no first content recorded, and so not timed: {count}, typically after {ms}.',
          {
            count: gaveUp.length,
            ms: median(gaveUpMs),
          },
        ),
      ),
    unlike.length > 0 &&
      about(
        unlike,
        phrase('left-out', 'Left out because they record other marks than the rest: {count} of {total} requests.', {
          count: unlike.length,
          total,
        }),
      ),
    cached.length > 0 &&
      about(
        cached,
        phrase('cached', 'Answered from a cache with no model call, and so not counted: {count}.', {
          count: cached.length,
        }),
      ),
  ];
}

/** `all` also has the requests that the sample leaves out. */
export function observe(config: Config, sample: Sample, cohorts: Cohorts, all: Requests): Finding[] {
  if (sample.requests.every(neverAnswered)) {
    return present([
      ...loadTestFacts(all),
      phrase('nothing-to-time', 'No request here can be timed.'),
      ...exceptions(sample, all),
    ]);
  }
  return present([
    sample.scope === 'total' && phrase('no-model-call', 'No model call was found, so this is about total duration.'),
    ...loadTestFacts(all),
    tail(sample, cohorts),
    approvals(sample),
    growthByTurn(sample),
    estimate(sample),
    longerCalls(sample),
    spikes(sample) || givenUp(sample),
    ...exceptions(sample, all),
    ...present(budgetFacts(config, sample)).map((fact) => (isGuideline(config) ? asGuideline(fact) : fact)),
  ]);
}
