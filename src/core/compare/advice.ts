/** The five lists of a comparison. */
import { distinctBy, paragraph, present, type Maybe } from '../diagnosis/finding';
import { assemble, sampleSize } from '../diagnosis/lead';
import { missingMarks } from '../diagnosis/missing/marks';
import type { Gap } from '../diagnosis/rules/rule';
import type { Diagnosis, Finding } from '../diagnosis/types';
import { ARM_LABEL } from '../measure/plan';
import { english, message } from '../text/message';
import { phrase } from '../text/phrase';
import { stepLeads } from './hypotheses';
import { releaseChanges } from './labels';
import { mixLead } from './mix';
import { paceLead } from './pace';
import type { Study } from './study';
import { bySide, type BySide, type Requests } from './types';

function qualityGap({ pair, labels, firstToken }: Study): Maybe<Gap> {
  const bearsOnAnswers = releaseChanges(labels).some(({ key }) => /template|prompt|index|model/i.test(key));
  if (!bearsOnAnswers || !firstToken.shift || pair.requests.some(({ qualityScore }) => qualityScore !== null))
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
  if (verdict === 'unchanged' || verdict === 'mix-shift' || reason === 'not-recorded' || reason === 'one-episode')
    return null;
  // The arms of a measured experiment have already run in alternation.
  if (labels.some(({ key, isChanged }) => key === ARM_LABEL && isChanged)) return null;
  const [changed] = releaseChanges(labels);
  const values = changed && bySide((side) => changed.tally.valuesOn(side).find(({ value }) => value !== null)!.value!);
  const changeMs = Math.max(leastMs, Math.abs(likeForLike.ms) / 2);
  const count = moreRequests
    ? matching.size + moreRequests
    : sampleSize(likeForLike.error * Math.sqrt(matching.size / 2), changeMs);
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
  const { leads: steps, isFaster } = stepLeads(study);
  const [mix, pace] = [mixLead(study), paceLead(study)];
  const changes = study.firstToken.verdict === 'mix-shift' ? [mix, ...steps] : [...steps, mix];
  const leads = present([...changes, pace]);
  // What would widen the comparison is what its poorer side lacks.
  const poorer = study.ground.advantages[0]?.side === 'after' ? 'before' : 'after';
  const marks = missingMarks(recorded[poorer]).filter(({ id }) => id !== 'missing.client' && id !== 'missing.paint');
  const gaps = present([qualityGap(study), ...marks]);
  const all = assemble(observations, leads, gaps);
  // There is nothing to mend in a step that got faster.
  const advice = isFaster ? assemble(observations, present([pace]), gaps) : all;
  return {
    ...advice,
    hypotheses: all.hypotheses,
    missingEvidence: distinctBy(advice.missingEvidence, ({ id, title }) => english(title ?? id)),
    experiments: present([matchedLoad(study), ...advice.experiments]).slice(0, MAX_EXPERIMENTS),
  };
}
