/** The verdict in one sentence, and the line under it. */
import type { Headline } from '../diagnosis';
import { formatCondition } from '../filter';
import { isMost, present } from '../lists';
import { excerptNotes } from '../text/excerpt';
import { listed, message, translatable, type Text } from '../text/message';
import { METRIC_NAMES } from '../text/names';
import { signedMs, signedRange } from '../text/numbers';
import { phrase, type Phrase } from '../text/phrase';
import { causesText, sidesAllFailed, type Failures } from './failures';
import { mayDelayContent } from './later-steps';
import type { Study } from './study';
import { CONFIDENCE, SIDE_KEYS, type BySide, type Comparison, type Effect, type Side } from './types';
import { sideName, VERDICT_NAMES } from './wording';

function subjectOf({ pair, ground }: Study): Text {
  if (pair.scope === 'total') return message('request time');
  if (ground.lacksFirstContent) return message('the recorded part of the wait');
  if (pair.endsAtFirstChunk) return message('first-chunk time');
  return isMost(pair.requests, (request) => request.metric(pair.scope).ms === null)
    ? message('the recorded part of the wait')
    : message('first-token time');
}

function allFailed(failures: Failures): Phrase | null {
  const sides = sidesAllFailed(failures);
  const id = 'verdict.inconclusive.all-failed';
  const causes = causesText(failures, sides);
  if (sides.length === 2) return phrase(id, 'Inconclusive: every request failed ({causes})', { causes });
  return sides[0]
    ? phrase(id, 'Inconclusive: every request in "{side}" failed ({causes})', {
        side: sideName(sides[0]),
        causes,
      })
    : null;
}

type Decided = Pick<Comparison, 'reason' | 'effect' | 'counts'>;

function answerOf(study: Study, { reason, effect }: Decided): Phrase {
  const { verdict, shift, likeForLike, totalMs, leastMs, moreRequests: more = 0 } = study.firstToken;
  const ms = effect?.ms ?? likeForLike.ms;
  const args = {
    verdict: message(VERDICT_NAMES[verdict]),
    subject: subjectOf(study),
    change: signedMs(ms),
    thresholdMs: leastMs,
  };
  const id = `verdict.${verdict}.${reason}`;
  const levels = shift && { beforeMs: shift.means.before, afterMs: shift.means.after };
  switch (reason) {
    case 'mean':
      return verdict === 'regressed'
        ? phrase(id, 'Regressed: the same kind of request is {ms} slower', { ...args, ms })
        : phrase(id, 'Improved: the same kind of request is {ms} faster', { ...args, ms: -ms });
    case 'typical':
      return verdict === 'regressed'
        ? phrase(id, 'Regressed: a typical request is {ms} slower', { ...args, ms })
        : phrase(id, 'Improved: a typical request is {ms} faster', { ...args, ms: -ms });
    case 'steps':
      return verdict === 'regressed'
        ? phrase(id, 'Regressed: the steps that changed add {ms} to a request', { ...args, ms })
        : phrase(id, 'Improved: the steps that changed save a request {ms}', { ...args, ms: -ms });
    case 'tail':
      return phrase(id, '{verdict} in the tail: P{percentile} of {subject} moved by {change}', {
        ...args,
        ...levels,
        percentile: shift!.percentile!,
      });
    case 'cohort':
      return phrase(id, '{verdict} where {cohort}: {subject} went from {beforeMs} to {afterMs}', {
        ...args,
        ...levels,
        cohort: formatCondition(shift!.where!),
      });
    case 'mix':
      return phrase(id, 'Mix shift: {subject} moved by {total} because the traffic changed', {
        ...args,
        total: signedMs(totalMs),
      });
    case 'steady':
      return effect?.of === 'typical'
        ? phrase(
            id,
            'Unchanged for typical requests: {subject} differs by {change}, under the threshold of {thresholdMs}, but a few slow ones leave the mean uncertain',
            args,
          )
        : phrase(id, 'Unchanged: {subject} differs by {change}, under the threshold of {thresholdMs}', args);
    case 'noise':
      return phrase(
        id,
        'Inconclusive: {subject} differs by {change}, within the noise; about {more} more requests a side would settle it',
        { ...args, more },
      );
    case 'borderline':
      return phrase(
        id,
        'Inconclusive: {subject} differs by {change}, and a change past the threshold of {thresholdMs} is neither shown nor ruled out; about {more} more requests a side would settle it',
        { ...args, more },
      );
    case 'unseen-step':
      return phrase(id, 'Inconclusive: {steps} may hold the answer back, and nothing records whether it does', {
        ...args,
        steps: listed(study.laterSteps.filter(mayDelayContent).map(({ label }) => label)),
      });
    case 'too-few':
      return phrase(id, 'Inconclusive: too few like requests; record about {more} more a side', { more });
    case 'one-episode':
      return phrase(id, 'Inconclusive: the difference of {change} comes from one episode', args);
    case 'failures':
      return (
        allFailed(study.failures) ??
        phrase(id, 'Inconclusive: more requests fail, and the timings count only those that got through')
      );
    case 'left-out':
      return phrase(
        id,
        'Inconclusive: more requests lack the marks that the rest have, and the timings leave them out',
      );
    case 'not-recorded':
      return study.ground.endsEarly || study.ground.advantages.some(({ what }) => what === 'first-content')
        ? phrase(
            id,
            'Inconclusive: the sides do not mark first content alike; the known wait differs by {change}',
            args,
          )
        : phrase(id, 'Inconclusive: first content is not recorded; the known wait differs by {change}', args);
  }
}

/** A halved token rate must not hide behind an unchanged first token. */
function withOthers(answer: Phrase, { firstToken, pace, total }: Study, isTotalWorse: boolean): Phrase {
  if (firstToken.verdict === 'regressed') return answer;
  if (pace?.verdict === 'regressed')
    return phrase(answer.id, '{answer}. But output speed regressed', { ...answer.args, answer });
  return total && isTotalWorse
    ? phrase(answer.id, '{answer}. But total time regressed', { ...answer.args, answer })
    : answer;
}

const SIDES = {
  one: translatable('{before} (1 request) → {after} ({afterCount})'),
  many: translatable('{before} ({beforeCount} requests) → {after} ({afterCount})'),
};

function sidesNote(sides: BySide<Side>, counts: BySide<number>): Phrase[] {
  return present([
    (sides.before.set.simulated || sides.after.set.simulated) && phrase('headline.simulated', 'simulated data'),
    // Both sides are read alike.
    ...excerptNotes(sides.before.set.input.excerpt),
    phrase('verdict.sides', counts.before === 1 ? SIDES.one : SIDES.many, {
      before: sides.before.name,
      after: sides.after.name,
      beforeCount: counts.before,
      afterCount: counts.after,
    }),
  ]);
}

const EFFECTS: Record<Effect['of'], string> = {
  mean: translatable('{subject} {change} ({confidence}%: {range})'),
  steps: translatable('net of those steps {change} ({confidence}%: {range}); the whole wait is too noisy to show it'),
  typical: translatable('{subject} of typical requests {change} ({confidence}%: {range})'),
  tail: translatable('that percentile {change} ({confidence}%: {range})'),
  cohort: translatable('those requests {change} ({confidence}%: {range})'),
};

export function headlineOf(study: Study, sides: BySide<Side>, decided: Decided, isTotalWorse: boolean): Headline {
  const { pair, firstToken, matching } = study;
  const { effect, counts } = decided;
  const detail = [
    effect &&
      phrase('verdict.like-for-like', EFFECTS[effect.of], {
        subject: subjectOf(study),
        change: signedMs(effect.ms),
        confidence: CONFIDENCE,
        range: signedRange(effect.intervalMs),
      }),
    study.grouping.keys.length > 0 &&
      phrase('verdict.mix', 'traffic mix {change}', { change: signedMs(firstToken.mix.ms) }),
    ...sidesNote(sides, counts),
    matching.isInterleaved && phrase('verdict.interleaved', 'run at the same time'),
    pair.scope === 'total'
      ? phrase('verdict.no-model', 'no model call, so total duration')
      : phrase('verdict.scope', 'scope: {scope}', { scope: message(METRIC_NAMES[pair.scope].name) }),
  ];
  return { answer: withOthers(answerOf(study, decided), study, isTotalWorse), detail: present(detail) };
}

export function headlineWithoutFigures(sides: BySide<Side>, failures: Failures): Headline {
  const counts = { before: sides.before.requests.length, after: sides.after.requests.length };
  const empty = SIDE_KEYS.find((side) => counts[side] === 0);
  const answer = empty
    ? phrase('verdict.inconclusive.empty', 'Inconclusive: "{side}" has no requests', {
        side: sideName(empty),
      })
    : (allFailed(failures) ??
      phrase('verdict.inconclusive.no-common-scope', 'Inconclusive: the sides have no first-token figure in common'));
  return { answer, detail: sidesNote(sides, counts) };
}
