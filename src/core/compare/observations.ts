/** The facts of a comparison that its tables do not show. No causes. */
import { about } from '../diagnosis/finding';
import type { Finding } from '../diagnosis/types';
import { type Maybe, present } from '../lists';
import { estimateFirstToken } from '../stats/estimate';
import { listed, message } from '../text/message';
import { formatRange } from '../text/numbers';
import { phrase } from '../text/phrase';
import { INPUT_SIZE, nameOf } from './grouping';
import { releaseChanges } from './label-changes';
import type { Study } from './study';
import { otherSide, SIDE_KEYS, type Figure, type SideKey } from './types';
import { changesText, sideName } from './wording';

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

function loneGroups({ pair, grouping }: Study, side: SideKey): Maybe<Finding> {
  const lone = grouping.groups
    .filter(({ rows }) => rows[otherSide(side)].length === 0)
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

export const observationsOf = (study: Study, figures: readonly Figure[], cautions: readonly Finding[]): Finding[] =>
  present([
    percentiles(study, figures),
    ...cautions,
    estimates(study),
    changedLabels(study),
    ...sizes(study),
    ...SIDE_KEYS.flatMap((side) => [loneGroups(study, side), loneSteps(study, side)]),
  ]);
