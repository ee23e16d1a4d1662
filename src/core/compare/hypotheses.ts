/** Puts the steps that moved to the diagnosis rules, and adds what only a comparison knows. */
import type { RankedHypothesis } from '../diagnosis/assemble';
import { mergeSharedCauses, ruleInputFor } from '../diagnosis/explain';
import { hypothesisOf } from '../diagnosis/hypothesis';
import { replacementFor } from '../diagnosis/judge';
import type { Finding, Hypothesis } from '../diagnosis/types';
import { ARM_LABEL } from '../measure/plan';
import { message } from '../text/message';
import { phrase } from '../text/phrase';
import { cohortOfChange } from './change-cohort';
import { driftCaveat } from './drift';
import { releaseChanges } from './label-changes';
import { intervalOf } from './shifts';
import { isInHostedCall } from './steps';
import type { Study } from './study';
import { stepsThatMoved, type Moved } from './suspects';
import { CONFIDENCE } from './types';
import { changesText, promptOrQuestions } from './wording';

/** What changed at the same time is a candidate, and no more than that. */
function releaseEvidence({ labels }: Study, cause: string): { pro: Finding | null; con: Finding | null } {
  const changed = releaseChanges(labels);
  if (changed.length > 0) {
    return {
      pro: phrase('change.came-with', 'It came with {changes}.', { changes: changesText(changed.slice(0, 3)) }),
      con:
        // An arm's name is no second change.
        changed.filter(({ key }) => key !== ARM_LABEL).length > 1
          ? phrase('change.confounded', 'Those changed together, so these traces cannot tell their effects apart.')
          : null,
    };
  }
  return { pro: null, con: cause === 'input-size' ? promptOrQuestions() : null };
}

/** The second is the level of the intervals shown. */
const P_VALUE = { weak: 0.05, strong: 1 - CONFIDENCE / 100 };

function strengthOf(
  { firstToken, ground }: Study,
  { explainsMs, where }: Hypothesis,
  moved: Moved,
  mayBeDrift: boolean,
): Hypothesis['strength'] {
  const isDecided = firstToken.shift !== undefined;
  if (firstToken.episode || (moved.pValue > P_VALUE.weak && !isDecided)) return 'weak';
  const isMost = explainsMs >= Math.abs(firstToken.likeForLike.ms) / 2;
  const isLimited =
    mayBeDrift ||
    ground.lacksFirstContent ||
    moved.suspect.part === 'server-wait' ||
    where.some(({ key }) => key === 'time');
  return isDecided && isMost && moved.pValue < P_VALUE.strong && !isLimited ? 'strong' : 'moderate';
}

/** Evidence written for one set's slow requests, which in a comparison repeats the statement. */
const isAboutSpread = ({ id }: Finding) => id === 'spread.below' || id === 'cohort.outsiders';

function asChange(
  study: Study,
  entry: RankedHypothesis,
  moved: Moved,
  isFaster: boolean,
  isFirst: boolean,
): RankedHypothesis {
  const { hypothesis } = entry;
  const { pro, con } = isFirst ? releaseEvidence(study, hypothesis.cause) : { pro: null, con: null };
  const scale = hypothesis.explainsMs / Math.abs(moved.difference.ms);
  const [low, high] = intervalOf({ ...moved.difference, ms: Math.abs(moved.difference.ms) });
  const isOfTheMean = Math.abs(Math.abs(moved.difference.ms) - moved.suspect.effectMs) < 1e-3;
  const noise =
    moved.pValue > P_VALUE.strong &&
    low <= 0 &&
    isOfTheMean &&
    phrase('change.within-noise', 'A change of this size is within the noise.');
  const { part } = moved.suspect;
  // A cause, such as longer prompts, would tie the change to the release. So would a call that is new.
  const isHosted =
    isInHostedCall(part) || (part === 'prior-model-call' && Math.min(...Object.values(moved.difference.means)) > 0);
  const drift = isHosted && hypothesis.cause === part ? driftCaveat(study) : null;
  const own = (findings: readonly Finding[]) => (isFaster ? [] : findings.filter((one) => !isAboutSpread(one)));
  return {
    ...entry,
    ...(isFaster && { missingEvidence: [] }),
    hypothesis: hypothesisOf(hypothesis, {
      ...hypothesis,
      ...(isFaster && { title: message('Less time in {place}', { place: hypothesis.args.place ?? '' }) }),
      intervalMs: isOfTheMean ? [low * scale, high * scale] : null,
      confidence: CONFIDENCE,
      strength: strengthOf(study, hypothesis, moved, drift !== null),
      evidenceFor: [...own(hypothesis.evidenceFor), pro],
      evidenceAgainst: [drift, ...own(hypothesis.evidenceAgainst), con, noise],
    }),
  };
}

/** By the milliseconds that they explain. `isFaster` where they explain why the earlier side was the slower. */
export function stepHypotheses(study: Study): { ranked: RankedHypothesis[]; isFaster: boolean } {
  const { contrast, moved } = stepsThatMoved(study);
  const isFaster = study.matching.rows.before.some((row) => contrast.focus[row]! > 0);
  const examined = moved.map(({ suspect }) => {
    const input = ruleInputFor(contrast, suspect, (_contrast, _suspect, ms) =>
      isFaster ? null : cohortOfChange(study, ms),
    );
    return { input, replacement: replacementFor(input) };
  });
  const movedFor = ({ hypothesis: { subject, service } }: RankedHypothesis) =>
    moved.find(({ suspect }) => suspect.subject === subject && suspect.service === service) ?? moved[0]!;
  const ranked = mergeSharedCauses(examined)
    .sort((a, b) => b.hypothesis.explainsMs - a.hypothesis.explainsMs)
    .map((entry, rank) => asChange(study, entry, movedFor(entry), isFaster, rank === 0));
  return { ranked, isFaster };
}
