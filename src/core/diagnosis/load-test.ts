/** What to know before trusting a load test's figures, and where they differ from those that its tool printed. */
import { groupInto, present, type Maybe } from '../lists';
import { LOAD_TOOLS, type LoadRun, type LoadTool } from '../model/load-run';
import { neverAnswered, runsOf } from '../model/load-test';
import type { RequestRecord, Requests } from '../model/request';
import { knownWaitMs } from '../stats/cohorts';
import { sum } from '../stats/moments';
import { median, percentile, sorted } from '../stats/percentile';
import { shareAmong } from '../stats/weights';
import { failureText, loadText } from '../text/load-test';
import { joined, message, translatable } from '../text/message';
import { phrase, type Phrase } from '../text/phrase';
import { about, paragraph } from './finding';
import type { Finding } from './types';

const FIRST_TOKEN: Record<LoadTool, string> = {
  'vllm-bench': translatable(
    "vLLM's benchmark times the first chunk, which in a chat may hold only a role or reasoning, so text can come later.",
  ),
  'sglang-bench': translatable(
    "SGLang's benchmark times the first text, or the whole answer if streaming was off. Its native backend evens out the gaps between tokens, which hides stalls.",
  ),
  aiperf: translatable(
    'AIPerf times the first token, reasoning included. Where it also times the first text, the wait here runs to that.',
  ),
  guidellm: translatable(
    'GuideLLM times the first token, reasoning included. Where it also times the first text, the wait here runs to that.',
  ),
  llmperf: translatable(
    'llmperf times the first text. It has no warm-up, and opens a new connection for each request, so the wait includes TLS.',
  ),
};

/** These enter a success without a first token as 0 ms. The others leave it out. */
const COUNTS_EMPTY_AS_ZERO: readonly LoadTool[] = ['vllm-bench', 'sglang-bench', 'llmperf'];
/** Medians this close read the same. */
const SAME_SHARE = 0.01;
const KINDS_NAMED = 3;
/** A delay in sending matters once it is this much of the wait. */
const LATE_SHARE = 0.1;

const withStatus = (requests: Requests, status: RequestRecord['status']) =>
  requests.filter((request) => request.status === status);

const emptyAmong = (requests: Requests) => requests.filter(({ loadTest }) => loadTest?.lacks === 'output');

/** The median time to first token of one run's requests, as its tool works it out. */
function toolMedianMs(requests: Requests, tool: LoadTool): number {
  const waitsMs = withStatus(requests, 'ok').flatMap(
    ({ loadTest }) => loadTest!.firstTokenMs ?? (COUNTS_EMPTY_AS_ZERO.includes(tool) ? 0 : []),
  );
  // Of two middle values GuideLLM takes the lower, and the others their mean.
  return tool === 'guidellm' ? (sorted(waitsMs)[(waitsMs.length - 1) >> 1] ?? NaN) : median(waitsMs);
}

function ownMedian(requests: Requests, runs: readonly LoadRun[]): Phrase | null {
  const ms = toolMedianMs(requests, runs[0]!.tool);
  const waitMs = median(withStatus(requests, 'ok').map((request) => knownWaitMs(request, 'client')));
  // The tool's figure is of one whole run.
  const { listed, made = listed } = runs[0]!;
  if (runs.length > 1 || withStatus(requests, 'ok').length < made.ok) return null;
  if (!(Math.abs(ms - waitMs) > SAME_SHARE * waitMs)) return null;
  const args = { tool: LOAD_TOOLS[runs[0]!.tool], ms, waitMs };
  return phrase('load-test.own-median', 'By the rule of {tool} the median is {ms}, against {waitMs} here.', args);
}

function failures(requests: Requests): Maybe<Finding> {
  const failed = withStatus(requests, 'error');
  const kinds = [...groupInto(failed, ({ loadTest }) => loadTest!.failure ?? 'other')]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, KINDS_NAMED)
    .map(([kind, { length }]) => message('{count} with {failure}', { count: length, failure: failureText(kind) }));
  const args = { count: failed.length, total: requests.length, kinds: joined(kinds, ', ') };
  const sentence = phrase(
    'failed',
    '{count} of {total} requests failed ({kinds}). They are in no median, and never count as on time.',
    args,
  );
  return failed.length > 0 && about(failed, sentence);
}

function stopped(requests: Requests): Maybe<Finding> {
  const cancelled = withStatus(requests, 'cancelled');
  const sentence = phrase(
    'cancelled',
    'Stopped by the load generator, as at the end of a run, and so in no median: {count}.',
    { count: cancelled.length },
  );
  return cancelled.length > 0 && about(cancelled, sentence);
}

function empties(requests: Requests): Maybe<Finding> {
  const empty = emptyAmong(requests);
  const sentences = [
    phrase('load-test.empty', 'Counted as a success, as the tool does, but empty: {count}.', { count: empty.length }),
    empty.some(neverAnswered) &&
      phrase('load-test.no-token', 'Without a first token the wait has no maximum, so it cannot meet a budget.'),
  ];
  return empty.length > 0 && about(empty, paragraph('load-test.empty', sentences));
}

function onlyReasoning(requests: Requests): Maybe<Finding> {
  const textless = requests.filter(({ loadTest }) => loadTest!.lacks === 'text');
  const sentence = phrase(
    'load-test.only-reasoning',
    'Ended while still reasoning, and so timed only to their first token: {count}. Allow more output tokens to reach the text.',
    { count: textless.length },
  );
  return textless.length > 0 && about(textless, sentence);
}

function notStreamed(requests: Requests): Maybe<Finding> {
  const whole = requests.filter(({ signal }) => signal === 'not-streamed');
  const sentence = phrase(
    'load-test.not-streamed',
    'Not streamed, and so timed to the end of the answer: {count}. Turn streaming on to time the first token.',
    { count: whole.length },
  );
  return whole.length > 0 && about(whole, sentence);
}

function lateSending(requests: Requests): Maybe<Finding> {
  const timed = withStatus(requests, 'ok').filter(({ loadTest }) => loadTest!.sentLateMs !== null);
  const at95 = (read: (request: RequestRecord) => number) => percentile(timed.map(read), 95);
  const ms = at95(({ loadTest }) => loadTest!.sentLateMs!);
  return (
    ms > LATE_SHARE * at95((request) => knownWaitMs(request, 'client')) &&
    phrase(
      'load-test.sent-late',
      'The load generator fell behind its schedule, by {ms} at P95. That is not part of the wait here, though a user would have waited it.',
      { ms },
    )
  );
}

function conditions(requests: Requests, runs: readonly LoadRun[]): Maybe<Finding>[] {
  const total = (counts: LoadRun['listed']) => sum(Object.values(counts));
  const listed = sum(runs.map((run) => total(run.listed)));
  const made = sum(runs.map((run) => total(run.made ?? run.listed)));
  const warmUps = sum(runs.map((run) => run.warmUps));
  return [
    made > listed &&
      phrase(
        'load-test.sampled',
        "Only {listed} of the {made} requests that were made are listed, so the figures are a sample's, and may differ from the tool's.",
        { listed, made },
      ),
    runs.some(({ load }) => load?.concurrency && Number.isFinite(load.rate)) &&
      phrase(
        'load-test.capped',
        'A request that waited in the load generator for a free slot is timed from when it got one, so overload can look milder than it is.',
      ),
    warmUps > 0 && phrase('load-test.warm-up', 'Warm-up requests left out: {count}.', { count: warmUps }),
    runs.some(({ hasRoughClock }) => hasRoughClock) &&
      phrase(
        'load-test.rough-clock',
        'The file dates only the end of the run, in local time, which was read as UTC. Times within a run are exact, but the time of day is not.',
      ),
    requests.every(({ startEpochMs }) => startEpochMs === null) &&
      phrase(
        'load-test.no-clock',
        'There are no start times, so nothing can be said of changes over time or of requests in flight.',
      ),
  ];
}

/** The weightiest first, since a screen has room for only a few. */
export function loadTestFacts(all: Requests): Finding[] {
  const requests = all.filter(({ loadTest }) => loadTest);
  if (requests.length === 0) return [];
  const runs = runsOf(requests);
  const difference = ownMedian(requests, runs);
  const meanings = [...new Set(runs.map(({ tool }) => tool))].map((tool) =>
    paragraph('load-test.first-token', [phrase('load-test.first-token', FIRST_TOKEN[tool]), difference]),
  );
  const [sampled, ...minor] = conditions(requests, runs);
  return present([
    failures(requests),
    ...(difference ? meanings : []),
    empties(requests),
    onlyReasoning(requests),
    notStreamed(requests),
    lateSending(requests),
    sampled,
    ...(difference ? [] : meanings),
    stopped(requests),
    ...minor,
  ]);
}

/** More failures than this belong in the headline: they decide a P95. */
const HEADLINE_FAILED_SHARE = 0.05;

export const hasManyFailures = (requests: Requests): boolean =>
  shareAmong(withStatus(requests, 'error'), requests) > HEADLINE_FAILED_SHARE;

/** The headline, with what the figure leaves out. `answer` is null where hardly a request has a figure. */
export function loadTestHeadline(requests: Requests, answer: Phrase | null): Phrase {
  const [failed, total] = [withStatus(requests, 'error').length, requests.length];
  if (!answer) {
    const args = { failed, total, empty: emptyAmong(requests).length };
    return phrase('headline.no-figure', 'Of {total} requests, {failed} failed and {empty} came back empty', args);
  }
  if (!hasManyFailures(requests)) return answer;
  return phrase(answer.id, '{answer}, but {failed} of {total} requests failed', {
    ...answer.args,
    answer,
    failed,
    total,
  });
}

function runsNote(runs: readonly LoadRun[]): Phrase {
  const tools = [...new Set(runs.map(({ tool }) => LOAD_TOOLS[tool]))].join(', ');
  if (runs.length > 1) return phrase('headline.load-test', '{count} runs of {tools}', { count: runs.length, tools });
  const load = runs[0]?.load;
  return load
    ? phrase('headline.load-test', '{tools} at {load}', { tools, load: loadText(load) })
    : phrase('headline.load-test', 'timed by {tools}', { tools });
}

/** Short items for the line under the headline. */
export function loadTestNotes(requests: Requests): Phrase[] {
  const runs = runsOf(requests);
  const empty = emptyAmong(requests).length;
  return present([
    runsNote(runs),
    runs.length > 2 &&
      new Set(requests.map(({ labels }) => labels.load)).size === 1 &&
      phrase('headline.rank-runs', 'group by "run" to rank them'),
    empty > 0 && phrase('headline.empty-answers', '{count} empty', { count: empty }),
  ]);
}
