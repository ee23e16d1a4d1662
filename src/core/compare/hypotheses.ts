/** Puts the steps that moved to the diagnosis rules, and adds what only a comparison knows. */
import { caseFor, mergeSharedCauses } from '../diagnosis/explain';
import { present } from '../diagnosis/finding';
import { replacementFor } from '../diagnosis/judge';
import type { Lead } from '../diagnosis/lead';
import type { Finding, Hypothesis } from '../diagnosis/types';
import { ARM_LABEL } from '../measure/plan';
import { roundMs } from '../model/measure';
import { message } from '../text/message';
import { phrase } from '../text/phrase';
import { cohortOfChange } from './change-cohort';
import { releaseChanges } from './labels';
import { intervalAround } from './student';
import type { Study } from './study';
import { stepsThatMoved, type Moved } from './suspects';
import { changesText, promptOrQuestions } from './wording';

/** What changed at the same time is a candidate, and no more than that. */
function companyOf({ labels }: Study, cause: string): { pro: Finding | null; con: Finding | null } {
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

function strengthOf(
  { firstToken, ground }: Study,
  { explainsMs, where }: Hypothesis,
  moved: Moved,
): Hypothesis['strength'] {
  const isDecided = firstToken.shift !== undefined;
  if (firstToken.episode || (moved.chance > 0.05 && !isDecided)) return 'weak';
  const isMost = explainsMs >= Math.abs(firstToken.likeForLike.ms) / 2;
  const isLimited = ground.isBlind || moved.suspect.part === 'server-wait' || where.some(({ key }) => key === 'time');
  return isDecided && isMost && moved.chance < 0.01 && !isLimited ? 'strong' : 'moderate';
}

/** Evidence written for one set's slow requests, which in a comparison repeats the statement. */
const isAboutSpread = ({ id }: Finding) => id === 'spread.below' || id === 'cohort.outsiders';

function asChange(study: Study, lead: Lead, moved: Moved, isFaster: boolean, isFirst: boolean): Lead {
  const { hypothesis } = lead;
  const { pro, con } = isFirst ? companyOf(study, hypothesis.cause) : { pro: null, con: null };
  const scale = hypothesis.explainsMs / Math.abs(moved.difference.ms);
  const [low, high] = intervalAround({ ...moved.difference, ms: Math.abs(moved.difference.ms) }, 95);
  const isOfTheMean = Math.abs(Math.abs(moved.difference.ms) - moved.suspect.effectMs) < 1e-3;
  const noise =
    moved.chance > 0.05 && isOfTheMean && phrase('change.within-noise', 'A change of this size is within the noise.');
  const own = (findings: readonly Finding[]) => (isFaster ? [] : findings.filter((one) => !isAboutSpread(one)));
  return {
    ...lead,
    ...(isFaster && { gaps: [] }),
    hypothesis: {
      ...hypothesis,
      ...(isFaster && { title: message('Less time in {place}', { place: hypothesis.args.place ?? '' }) }),
      intervalMs: isOfTheMean ? [roundMs(low * scale), roundMs(high * scale)] : hypothesis.intervalMs,
      strength: strengthOf(study, hypothesis, moved),
      evidenceFor: present([...own(hypothesis.evidenceFor), pro]),
      evidenceAgainst: present([...own(hypothesis.evidenceAgainst), con, noise]),
    },
  };
}

/** By the milliseconds that they explain. `isFaster` where they explain why the earlier side was the slower. */
export function stepLeads(study: Study): { leads: Lead[]; isFaster: boolean } {
  const { contrast, moved } = stepsThatMoved(study);
  const isFaster = study.matching.rows.before.some((row) => contrast.focus[row]! > 0);
  const examined = moved.map(({ suspect }) => {
    const found = caseFor(contrast, suspect, (_contrast, _suspect, ms) =>
      isFaster ? null : cohortOfChange(study, ms),
    );
    return { found, replacement: replacementFor(found) };
  });
  const movedFor = ({ hypothesis: { subject, service } }: Lead) =>
    moved.find(({ suspect }) => suspect.subject === subject && suspect.service === service) ?? moved[0]!;
  const leads = mergeSharedCauses(examined)
    .sort((a, b) => b.hypothesis.explainsMs - a.hypothesis.explainsMs)
    .map((lead, rank) => asChange(study, lead, movedFor(lead), isFaster, rank === 0));
  return { leads, isFaster };
}
