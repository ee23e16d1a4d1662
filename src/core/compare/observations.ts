/** The facts of a comparison that its tables do not show. No causes. */
import { clockTime, dayAndTime } from '../diagnosis/cohorts/describe';
import { about, present, type Maybe } from '../diagnosis/finding';
import type { Finding } from '../diagnosis/types';
import { textOf } from '../filter';
import { estimateFirstToken } from '../stats/estimate';
import { isWeighted } from '../stats/weights';
import { message, translatable } from '../text/message';
import { METRIC_NAMES } from '../text/names';
import { formatRange } from '../text/numbers';
import { phrase } from '../text/phrase';
import type { Advantage } from './common-ground';
import { failureObservations } from './failures';
import { partName } from './figures';
import { INPUT_SIZE, nameOf } from './grouping';
import { releaseChanges } from './label-changes';
import type { Study } from './study';
import { SIDE_KEYS, type BySide, type Figure, type Side, type SideKey } from './types';
import { changesText, listed, SIDE_NAMES } from './wording';

const sideName = (side: SideKey) => message(SIDE_NAMES[side]);

function percentiles({ pair }: Study, [, p50, p95]: readonly Figure[]): Finding {
  const args = {
    p50BeforeMs: p50!.ms.before,
    p50AfterMs: p50!.ms.after,
    p95BeforeMs: p95!.ms.before,
    p95AfterMs: p95!.ms.after,
  };
  const sentence = pair.isLowerBound
    ? phrase(
        'change.known-percentiles',
        'The known part of the wait went from {p50BeforeMs} to {p50AfterMs} at P50, and from {p95BeforeMs} to {p95AfterMs} at P95.',
        args,
      )
    : phrase(
        'change.percentiles',
        'P50 went from {p50BeforeMs} to {p50AfterMs}, and P95 from {p95BeforeMs} to {p95AfterMs}.',
        args,
      );
  return about(pair.requests, sentence);
}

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

function changedLabels({ labels, firstToken }: Study): Maybe<Finding> {
  const changed = releaseChanges(labels);
  if (changed.length === 0) return null;
  const changes = changesText(changed.slice(0, 4));
  return firstToken.verdict === 'unchanged'
    ? phrase('change.labels-without-effect', 'Changed, with no clear effect on the wait: {changes}.', { changes })
    : phrase('change.labels', 'Changed between the sides: {changes}.', { changes });
}

function sizes({ pair, matching, grouping }: Study): Maybe<Finding>[] {
  const counts = (read: 'inputTokens' | 'outputTokens') => {
    const means = matching.clearChange(pair.column((request) => request[read]))?.means;
    return means && { before: Math.round(means.before), after: Math.round(means.after) };
  };
  const [input, output] = [!grouping.keys.includes(INPUT_SIZE) && counts('inputTokens'), counts('outputTokens')];
  return [
    input &&
      about(
        pair.requests,
        phrase('change.input-tokens', 'Like for like, the mean prompt went from {before} to {after} tokens.', input),
      ),
    output &&
      about(
        pair.requests,
        phrase(
          'change.output-tokens',
          'The mean answer went from {before} to {after} tokens. That moves total time, not the first token.',
          output,
        ),
      ),
  ];
}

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

function loneGroups({ pair, grouping }: Study, side: SideKey): Maybe<Finding> {
  const lone = grouping.groups
    .filter(({ rows }) => rows[side === 'after' ? 'before' : 'after'].length === 0)
    .sort((a, b) => b.rows[side].length - a.rows[side].length);
  const rows = lone.flatMap((group) => group.rows[side]).sort((a, b) => a - b);
  const args = { side: sideName(side), groups: listed(lone.map(nameOf)), share: rows.length / pair.rows[side].length };
  return (
    lone.length > 0 &&
    about(
      pair.at(rows),
      phrase(
        'change.lone-groups',
        'Only in "{side}", and so counted as mix: {groups} ({share} of its requests).',
        args,
      ),
    )
  );
}

function loneSteps({ loneSteps: all }: Study, side: SideKey): Maybe<Finding> {
  const steps = all.filter((step) => step.side === side);
  if (!steps[0]) return null;
  const { inPlaceOf } = steps[0];
  const args = {
    side: sideName(side),
    steps: listed(steps.map(({ name }) => name)),
    ms: steps.reduce((ms, step) => ms + step.ms, 0),
  };
  if (!inPlaceOf) return phrase('change.lone-steps', 'Steps only in "{side}": {steps} ({ms} a request).', args);
  const other = inPlaceOf.part === 'uninstrumented-gap' ? message('untraced code') : inPlaceOf.name;
  return phrase(
    'change.new-spans',
    'Steps only in "{side}": {steps}. The other side has their time in {other}, so they are compared as one.',
    { ...args, other },
  );
}

function estimates({ pair, ground }: Study): Maybe<Finding> {
  const [before, after] = SIDE_KEYS.map(
    (side) => ground.lacksFirstContent && ground.advantages.length === 0 && estimateFirstToken(pair.sides[side]),
  );
  if (!before || !after) return null;
  return phrase(
    'change.estimate',
    "An estimate, not a measurement: the model call's first token took {before} before and {after} after (95%), from how its duration varies with output tokens.",
    { before: formatRange(...before.intervalMs), after: formatRange(...after.intervalMs) },
  );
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
  const [epochMs, splitEpochMs] = [row, pair.rows.before.length].map((at) => pair.requests[at]!.startEpochMs!) as [
    number,
    number,
  ];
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
    .filter(({ mayHoldContent, changeMs }) => mayHoldContent && changeMs > 0)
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

const VALUES_NAMED = 10;

export function leftOutValues({ after: { leftOutValues: values = [] } }: BySide<Side>): Maybe<Finding> {
  const named = [...values.slice(0, VALUES_NAMED), ...(values.length > VALUES_NAMED ? ['…'] : [])].join(', ');
  return values.length > 0 && phrase('change.other-values', 'Other values are left out: {values}.', { values: named });
}

/** What a reader must know before trusting the verdict. */
export const cautionsOf = (study: Study, sides: BySide<Side>, groupBy?: readonly string[]): Finding[] =>
  present([
    ...failureObservations(study.failures),
    ...unseenSteps(study),
    lastingChange(study),
    ...SIDE_KEYS.map((side) => leftOut(study, side)),
    episode(study),
    ...instrumentation(study),
    weights(study),
    ...ignoredKeys(study, groupBy),
    leftOutValues(sides),
  ]);

export const observationsOf = (study: Study, figures: readonly Figure[], cautions: readonly Finding[]): Finding[] =>
  present([
    percentiles(study, figures),
    ...cautions,
    estimates(study),
    changedLabels(study),
    ...sizes(study),
    ...SIDE_KEYS.flatMap((side) => [loneGroups(study, side), loneSteps(study, side)]),
  ]);
