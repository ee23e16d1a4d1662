/** The verdict in one sentence, and the line under it. */
import type { Headline } from '../diagnosis';
import { present } from '../diagnosis/finding';
import { formatCondition } from '../filter';
import { excerptNotes } from '../text/excerpt';
import { intervalAround } from '../stats/distributions';
import { message, translatable, type Text } from '../text/message';
import { METRIC_NAMES } from '../text/names';
import { phrase, type Phrase } from '../text/phrase';
import type { Study } from './study';
import type { BySide, Side } from './types';
import { isMeanSteady } from './verdict';
import { signedMs, signedRange, VERDICT_NAMES } from './wording';

function subjectOf({ pair, ground }: Study): Text {
  if (pair.scope === 'total') return message('request time');
  if (ground.lacksFirstContent) return message('the recorded part of the wait');
  if (pair.endsAtFirstChunk) return message('first-chunk time');
  const bounds = pair.requests.filter((request) => request.metric(pair.scope).ms === null);
  return bounds.length * 2 > pair.requests.length
    ? message('the recorded part of the wait')
    : message('first-token time');
}

function answerOf(study: Study): Phrase {
  const { verdict, reason, shift, likeForLike, totalMs, moreRequests: more = 0 } = study.firstToken;
  const args = {
    verdict: message(VERDICT_NAMES[verdict]),
    subject: subjectOf(study),
    change: signedMs(likeForLike.ms),
  };
  const id = `verdict.${verdict}.${reason}`;
  const levels = shift && { beforeMs: shift.means.before, afterMs: shift.means.after };
  switch (reason) {
    case 'mean':
    case 'typical':
      return verdict === 'regressed'
        ? phrase(id, 'Regressed: {subject} is up {ms} like for like', { ...args, ms: likeForLike.ms })
        : phrase(id, 'Improved: {subject} is down {ms} like for like', { ...args, ms: -likeForLike.ms });
    case 'tail':
      return phrase(id, '{verdict} in the tail: P{percentile} of {subject} moved by {change} like for like', {
        ...args,
        ...levels,
        change: signedMs(shift!.means.after - shift!.means.before),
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
      return isMeanSteady(study.firstToken)
        ? phrase(id, 'Unchanged: {subject} differs by {change} like for like', args)
        : phrase(
            id,
            'Unchanged for typical requests: {subject} differs by {change} like for like, but a few slow ones leave the mean uncertain',
            args,
          );
    case 'noise':
      return phrase(
        id,
        'Inconclusive: {subject} differs by {change}, within the noise; about {more} more requests a side would settle it',
        { ...args, more },
      );
    case 'too-few':
      return phrase(id, 'Inconclusive: too few like requests; record about {more} more a side', { more });
    case 'one-episode':
      return phrase(id, 'Inconclusive: the difference of {change} comes from one episode', args);
    case 'failures':
      return phrase(id, 'Inconclusive: more requests fail, and the timings count only those that got through');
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

export function headlineOf(study: Study, sides: BySide<Side>, counts: BySide<number>, isTotalWorse: boolean): Headline {
  const { pair, firstToken } = study;
  const detail = [
    ...sidesNote(sides, counts),
    pair.scope === 'total'
      ? phrase('verdict.no-model', 'no model call, so total duration')
      : phrase('verdict.scope', 'scope: {scope}', { scope: message(METRIC_NAMES[pair.scope].name) }),
    firstToken.reason !== 'too-few' &&
      phrase('verdict.like-for-like', 'mean like for like {change} (99%: {range})', {
        change: signedMs(firstToken.likeForLike.ms),
        range: signedRange(intervalAround(firstToken.likeForLike, 99)),
      }),
    study.grouping.keys.length > 0 &&
      phrase('verdict.mix', 'traffic mix {change}', { change: signedMs(firstToken.mix.ms) }),
  ];
  return { answer: withOthers(answerOf(study), study, isTotalWorse), detail: present(detail) };
}

export function headlineWithoutFigures(sides: BySide<Side>): Headline {
  const counts = { before: sides.before.requests.length, after: sides.after.requests.length };
  const answer =
    counts.before === 0 || counts.after === 0
      ? phrase('verdict.inconclusive.empty', 'Inconclusive: one side has no requests')
      : phrase('verdict.inconclusive.no-common-scope', 'Inconclusive: the sides have no first-token figure in common');
  return { answer, detail: sidesNote(sides, counts) };
}
