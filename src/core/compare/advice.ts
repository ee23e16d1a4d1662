/** The five lists of a comparison. */
import { assemble } from '../diagnosis/assemble';
import { paragraph } from '../diagnosis/finding';
import { missingMarks } from '../diagnosis/missing/marks';
import type { MissingEvidence } from '../diagnosis/rules/rule';
import type { Diagnosis, Finding } from '../diagnosis/types';
import { type Maybe, present, distinctBy } from '../lists';
import type { Requests } from '../model/request';
import { sampleSize } from '../stats/distributions';
import { english, message } from '../text/message';
import { phrase } from '../text/phrase';
import { stepHypotheses } from './hypotheses';
import { areMeasuredArms, bearsOnAnswers, releaseChanges } from './label-changes';
import { mixHypothesis } from './mix';
import { paceHypothesis } from './pace';
import type { Study } from './study';
import { bySide, type BySide } from './types';

function missingQuality({ pair, labels, firstToken }: Study): Maybe<MissingEvidence> {
  const answersMayDiffer = releaseChanges(labels).some(bearsOnAnswers);
  if (!answersMayDiffer || !firstToken.shift || pair.requests.some(({ qualityScore }) => qualityScore !== null))
    return null;
  const sentence = phrase(
    'missing.quality',
    'No answer-quality scores are recorded, so the slower side may be worth its cost.',
  );
  return { ...sentence, title: message('Answer quality'), resolvesMs: null };
}

/** Two recordings differ in more than what was changed on purpose. Only a run of both at once rules the rest out. */
function matchedLoad({ pair, labels, matching, firstToken }: Study): Maybe<Finding> {
  const { verdict, reason, likeForLike, leastMs, moreRequests } = firstToken;
  if (
    verdict === 'unchanged' ||
    verdict === 'mix-shift' ||
    reason === 'not-recorded' ||
    reason === 'unseen-step' ||
    reason === 'one-episode'
  )
    return null;
  // These have already run in alternation, as the arms of a measured experiment do.
  if ((matching.isInterleaved && firstToken.shift) || areMeasuredArms(labels)) return null;
  const [changed] = releaseChanges(labels);
  const values = changed && bySide((side) => changed.tally.valuesOn(side).find(({ value }) => value !== null)!.value!);
  const changeMs = Math.max(leastMs, Math.abs(likeForLike.ms) / 2);
  const count = moreRequests
    ? matching.size + moreRequests
    : sampleSize(likeForLike.standardError * Math.sqrt(matching.size / 2), changeMs);
  const sentences = [
    phrase('experiment.alternate', 'Send the same requests to both, in alternation and in the same hour.'),
    pair.scope !== 'total' &&
      phrase('experiment.hold', 'Hold fixed: questions, model, output cap, concurrency and cache state.'),
    phrase('experiment.size', 'Run {count} requests a side.', { count }),
    reason === 'tail' || reason === 'cohort'
      ? phrase('experiment.refuted-tail', 'Refuted if the slowest requests of the two sides then agree.')
      : phrase('experiment.refuted', 'Refuted if the sides differ by less than {changeMs}.', { changeMs }),
  ];
  const title =
    values && values.before !== values.after
      ? message('{before} against {after} under matched load', values)
      : message('Both sides under matched load');
  return { ...paragraph('experiment.matched-load', sentences), title };
}

const MAX_EXPERIMENTS = 3;

/** `recorded` is each side as it was recorded, before it was cut to what both have. */
export function diagnosisOf(study: Study, recorded: BySide<Requests>, observations: readonly Finding[]): Diagnosis {
  const { ranked: steps, isFaster } = stepHypotheses(study);
  const [mix, pace] = [mixHypothesis(study), paceHypothesis(study)];
  const changes = study.firstToken.verdict === 'mix-shift' ? [mix, ...steps] : [...steps, mix];
  const ranked = present([...changes, pace]);
  // What would widen the comparison is what its poorer side lacks.
  const poorer = study.ground.advantages[0]?.side === 'after' ? 'before' : 'after';
  const marks = missingMarks(recorded[poorer]).filter(({ id }) => id !== 'missing.client' && id !== 'missing.paint');
  const unrecorded = present([missingQuality(study), ...marks]);
  const all = assemble(observations, ranked, unrecorded);
  // There is nothing to mend in a step that got faster.
  const advice = isFaster ? assemble(observations, present([pace]), unrecorded) : all;
  return {
    ...advice,
    hypotheses: all.hypotheses,
    missingEvidence: distinctBy(advice.missingEvidence, ({ id, title }) => english(title ?? id)),
    experiments: present([matchedLoad(study), ...advice.experiments]).slice(0, MAX_EXPERIMENTS),
  };
}
