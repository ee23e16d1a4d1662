/** Facts about how a set's waits stand against its budget, and against people's patience. */
import { isGuideline, leastWaitMs, overBudget, PERCEIVED_LIMITS_MS, sharedBudget, type Budget } from '../budgets';
import type { Config } from '../config/schema';
import { present, pushAll, type Maybe } from '../lists';
import type { RequestRecord } from '../model/request';
import { knownWaitMs } from '../stats/cohorts';
import { byHour } from '../stats/hours';
import { weightedPercentiles } from '../stats/percentile';
import { shareAmong, weightsOf } from '../stats/weights';
import { message } from '../text/message';
import { METRIC_NAMES } from '../text/names';
import { phrase } from '../text/phrase';
import { dayAndTime } from './cohorts/describe';
import { about } from './finding';
import type { Sample } from './sample';
import type { Finding } from './types';

const MIN_REQUESTS_AN_HOUR = 20;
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

function againstBudget(config: Config, sample: Sample): Maybe<Finding>[] {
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

export const budgetFacts = (config: Config, sample: Sample): Finding[] =>
  present(againstBudget(config, sample)).map((fact) => (isGuideline(config) ? asGuideline(fact) : fact));

export function givenUp({ requests, scope }: Sample): Maybe<Finding> {
  if (scope !== 'perceived' && scope !== 'client') return null;
  const limitMs = PERCEIVED_LIMITS_MS.givenUp;
  const late = requests.filter((request) => knownWaitMs(request, scope) > limitMs);
  const share = shareAmong(late, requests);
  const sentence = requests.every((request) => request.metric(scope).ms !== null)
    ? phrase('given-up', '{share} wait over {limitMs}, by when many people give up.', { share, limitMs })
    : phrase('given-up', 'At least {share} wait over {limitMs}, by when many people give up.', { share, limitMs });
  return share >= MIN_SHARE.givenUp && about(late, sentence);
}
