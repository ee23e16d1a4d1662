/** Facts about a set, with figures and sample sizes. No causes. */
import type { Config } from '../config/schema';
import { present, type Maybe } from '../lists';
import { neverAnswered } from '../model/load-test';
import type { Requests } from '../model/request';
import { knownWaitMs, type Cohorts } from '../stats/cohorts';
import { estimateFirstToken } from '../stats/estimate';
import { weightedMean } from '../stats/moments';
import { median, percentile } from '../stats/percentile';
import { fitLine, rises } from '../stats/regression';
import { weightsOf } from '../stats/weights';
import { message } from '../text/message';
import { METRIC_NAMES } from '../text/names';
import { formatRange } from '../text/numbers';
import { phrase } from '../text/phrase';
import { givenUp, budgetFacts } from './budget-facts';
import { conditionsText } from './cohorts/describe';
import { findCohorts } from './cohorts/search';
import { approvals, growthByTurn } from './conversations';
import { about } from './finding';
import { leftOutFacts } from './left-out';
import { loadTestFacts } from './load-test';
import type { Sample } from './sample';
import type { Finding } from './types';

/** With fewer, the slowest tenth is one request. */
export const MIN_REQUESTS_FOR_TAIL = 15;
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

/** `all` also has the requests that the sample leaves out. */
export function observe(config: Config, sample: Sample, cohorts: Cohorts, all: Requests): Finding[] {
  if (sample.requests.every(neverAnswered)) {
    return present([
      ...loadTestFacts(all),
      phrase('nothing-to-time', 'No request here can be timed.'),
      ...leftOutFacts(sample, all),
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
    ...leftOutFacts(sample, all),
    ...budgetFacts(config, sample),
  ]);
}
