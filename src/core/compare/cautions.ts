/** What a reader must know before trusting a comparison's verdict. */
import { clockTime, dayAndTime } from '../diagnosis/cohorts/describe';
import { about } from '../diagnosis/finding';
import type { Finding } from '../diagnosis/types';
import { textOf } from '../filter';
import { type Maybe, present } from '../lists';
import { isWeighted } from '../stats/weights';
import { listed, message, translatable } from '../text/message';
import { METRIC_NAMES } from '../text/names';
import { phrase } from '../text/phrase';
import type { Advantage } from './common-ground';
import { failureObservations } from './failures';
import { partName } from './figures';
import { INPUT_SIZE } from './grouping';
import { mayDelayContent } from './later-steps';
import type { Study } from './study';
import { SIDE_KEYS, type BySide, type Side, type SideKey } from './types';
import { sideName } from './wording';

function leftOut({ ground, pair }: Study, side: SideKey): Maybe<Finding> {
  const requests = ground.leftOut[side];
  const args = { side: sideName(side), count: requests.length, total: requests.length + pair.rows[side].length };
  const sentence = phrase(
    'change.left-out',
    'In "{side}", {count} of {total} requests record other marks than the rest. They count for total time only.',
    args,
  );
  return requests.length > 0 && about(requests, sentence);
}

const ADVANTAGES: Record<Advantage['what'], string> = {
  scope: translatable(
    '"{side}" is better instrumented: it sees more of the way. Both are compared at the scope "{scope}".',
  ),
  'first-content': translatable(
    '"{side}" is better instrumented: it records a later mark of the first content. Both are compared up to the model call.',
  ),
  forwarding: translatable(
    '"{side}" is better instrumented: only it records forwarding (t5), which is therefore not compared by itself.',
  ),
  engine: translatable(
    '"{side}" is better instrumented: only it has engine data, so the model call is compared as one piece.',
  ),
};

const instrumentation = ({ ground }: Study) =>
  ground.advantages.map(({ what, side }) =>
    phrase(`change.instrumentation.${what}`, ADVANTAGES[what], {
      side: sideName(side),
      scope: message(METRIC_NAMES[ground.scope].name),
    }),
  );

function episode({ pair, firstToken }: Study): Maybe<Finding> {
  if (!firstToken.episode) return null;
  const { side, rows, window, restMs } = firstToken.episode;
  const sentence = phrase(
    'change.one-episode',
    '"{side}" has one slow episode: {count} requests that arrived within {spanMs}, at {from} UTC. Without it the sides differ by {restMs}.',
    {
      side: sideName(side),
      count: rows.length,
      spanMs: window.toEpochMs - window.fromEpochMs,
      from: dayAndTime(window.fromEpochMs),
      restMs: Math.abs(restMs),
    },
  );
  return about(pair.at(rows), sentence);
}

function ignoredKeys({ pair, grouping, labels }: Study, asked: readonly string[] = []): Maybe<Finding>[] {
  const ignored = asked.filter((key) => !grouping.keys.includes(key));
  const unshared = ignored.filter((key) => labels.some((label) => label.key === key && label.tally.isTreatment));
  const isAbsent = (key: string) =>
    pair.requests.every((request) => (key === INPUT_SIZE ? request.inputTokens : textOf(request, key)) === null);
  const absent = ignored.filter(isAbsent);
  return [
    absent.length > 0 &&
      phrase('change.no-such-group', 'Not grouped by {keys}: no request has that label.', { keys: absent.join(', ') }),
    unshared.length > 0 &&
      phrase('change.not-a-group', 'Not grouped by {keys}: the sides share too few of its values.', {
        keys: unshared.join(', '),
      }),
  ];
}

function lastingChange({ pair, lastingChange: change }: Study): Maybe<Finding> {
  if (!change) return null;
  const { side, row, step, fromMs, toMs } = change;
  if (pair.requests.some(({ startEpochMs }) => startEpochMs === null)) {
    const sentence = phrase(
      'change.lasting.untimed',
      'Within one side, in the order of its requests, {what} went from {fromMs} to {toMs} and stayed there.',
      { what: step ? partName(step) : message('the wait'), fromMs, toMs },
    );
    return about(pair.requests.slice(row), sentence);
  }
  const epochMs = pair.requests[row]!.startEpochMs!;
  const splitEpochMs = pair.sides.after[0]!.startEpochMs!;
  const args = {
    what: step ? partName(step) : message('the wait'),
    fromMs,
    toMs,
    time: clockTime(epochMs),
    offsetMs: Math.abs(epochMs - splitEpochMs),
  };
  const sentence =
    side === 'before'
      ? phrase(
          'change.lasting.before',
          'At {time} UTC, {offsetMs} before the later side begins, {what} went from {fromMs} to {toMs} and stayed there. Split at that moment to see the whole change.',
          args,
        )
      : phrase(
          'change.lasting.after',
          'At {time} UTC, {offsetMs} into the later side, {what} went from {fromMs} to {toMs} and stayed there. Split at that moment to see the whole change.',
          args,
        );
  return about(pair.requests.slice(row), sentence);
}

const unseenSteps = ({ laterSteps }: Study): Finding[] =>
  laterSteps
    .filter(mayDelayContent)
    .map(({ label, changeMs }) =>
      phrase(
        'change.unseen-step',
        '{step} runs {changeMs} more a request while the answer streams, and may hold it back. Record when the first content is forwarded (t5) to find out.',
        { step: label, changeMs },
      ),
    );

const weights = ({ pair }: Study): Maybe<Finding> =>
  isWeighted(pair.requests) &&
  phrase(
    'change.weighted',
    'The traces were sampled unevenly. Each counts for as many requests as its sampler recorded.',
  );

const unusedMetrics = ({ pair }: Study): Maybe<Finding> =>
  pair.hasUnusedSeries &&
  phrase(
    'change.unused-metrics',
    'The metrics are not used here. That takes metrics for both sides, from times that do not overlap.',
  );

const VALUES_NAMED = 10;

export function leftOutValues({ after: { leftOutValues: values = [] } }: BySide<Side>): Maybe<Finding> {
  return (
    values.length > 0 &&
    phrase('change.other-values', 'Other values are left out: {values}.', { values: listed(values, VALUES_NAMED) })
  );
}

export const cautionsOf = (study: Study, sides: BySide<Side>, groupBy?: readonly string[]): Finding[] =>
  present([
    ...failureObservations(study.failures),
    ...unseenSteps(study),
    lastingChange(study),
    ...SIDE_KEYS.map((side) => leftOut(study, side)),
    episode(study),
    ...instrumentation(study),
    weights(study),
    unusedMetrics(study),
    ...ignoredKeys(study, groupBy),
    leftOutValues(sides),
  ]);
