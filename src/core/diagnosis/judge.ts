/** Turns one suspect into a hypothesis: which rule speaks, what it explains, and how strong that is. */
import { type Maybe, present } from '../lists';
import { lowerMs, roundMs, upperMs } from '../model/measure';
import type { Interval } from '../stats/distributions';
import { countWeighted, mean, thinned, variance, weighted } from '../stats/moments';
import { percentileOfSorted, sorted } from '../stats/percentile';
import { message } from '../text/message';
import { phrase } from '../text/phrase';
import { episodeOf, type RankedHypothesis } from './assemble';
import { episodeSentence, titleWithin } from './cohorts/describe';
import { cohortEvidence } from './cohorts/evidence';
import { baselineMean, effectInterval, effectOf } from './contrast';
import { about, paragraph } from './finding';
import { hypothesisOf } from './hypothesis';
import { CAUSE_RULES, PART_RULES } from './rules';
import type { RuleInput, CauseRule, Explanation, RuleOutput } from './rules/rule';
import { seriesEvidence } from './series/evidence';
import { spreadEvidence } from './spread-evidence';
import type { Finding, Hypothesis } from './types';

export interface Replacement {
  readonly rule: CauseRule;
  readonly explanation: Explanation;
}

/** The first cause that accounts for over half of the suspect's effect. */
export function replacementFor(input: RuleInput): Replacement | null {
  const effectMs = effectOf(input.contrast, input.ms);
  for (const rule of CAUSE_RULES) {
    const explanation = rule.explain(input);
    if (explanation && effectOf(input.contrast, explanation.ms) > effectMs / 2) return { rule, explanation };
  }
  return null;
}

const FEW_REQUESTS = 5;
const ENOUGH_REQUESTS = 10;

/** Ordinary scatter seldom puts the slowest tenth this far above the typical requests. */
const FAR_ABOVE_RATIO = 2.5;
/** Of the wait or the difference. A tail with no cohort needs more, since it was picked for being slow. */
const MIN_SHARE = { plain: 0.15, ofTail: 0.25, strong: 0.5 };

function strengthOf(input: RuleInput, share: number, interval: Interval | null): Hypothesis['strength'] {
  const { contrast, sample, cohort, ms, focusMs, suspect } = input;
  const count = Math.max(countWeighted(contrast.focus), cohort?.count ?? 0);
  const isClear = interval !== null && interval[0] > 0;
  const isFarAbove = contrast.baseline !== null && focusMs >= FAR_ABOVE_RATIO * baselineMean(contrast, ms);
  // One request has no interval, but what it shows against its peers can be plain.
  if (count === 1 && isFarAbove && share >= MIN_SHARE.strong) return 'moderate';
  if (
    share < (cohort || !contrast.baseline ? MIN_SHARE.plain : MIN_SHARE.ofTail) ||
    count < FEW_REQUESTS ||
    !(isClear || cohort)
  )
    return 'weak';
  // The slowest tenth of any set is slower somewhere. That alone is no strong sign of a fault.
  const standsOut = contrast.question !== 'tail' || cohort !== null || isFarAbove;
  const isLimited = sample.lacksFirstContent || Boolean(cohort?.window) || suspect.part === 'server-wait';
  return share >= MIN_SHARE.strong && count >= ENOUGH_REQUESTS && standsOut && !isLimited ? 'strong' : 'moderate';
}

function hiddenTime({ sample, affected }: RuleInput, explainsMs: number): Maybe<Finding> {
  if (sample.endsAtFirstChunk) {
    const roomMs = mean(
      affected
        .map((request) => request.metric(sample.scope))
        .map((wait) => (upperMs(wait) ?? Infinity) - lowerMs(wait)!),
    );
    return (
      roomMs > explainsMs &&
      phrase('unresolved.larger', 'The first chunk may hold no text, so a larger wait could follow it unseen.')
    );
  }
  const ms = sample.lacksFirstContent ? mean(affected.map((request) => request.unresolvedMs)) : 0;
  return (
    ms > explainsMs &&
    phrase('unresolved.larger', 'The time in which first content is not recorded could hide a larger cause.')
  );
}

/** The width of the middle 80% of a normal distribution. */
const P10_TO_P90_SIGMAS = 2.56;

/** The standard deviation that the middle 80% imply, so that an outage does not size an experiment on usual requests. */
function usualSpreadMs(ms: Float64Array): number {
  const ascending = sorted(thinned(ms));
  return (percentileOfSorted(ascending, 90) - percentileOfSorted(ascending, 10)) / P10_TO_P90_SIGMAS;
}

const MAX_EVIDENCE = 3;
/** A step that usually ends beside a longer one has next to no time in the usual ledger, though it does run. */
const ABSENT_SHARE = 0.02;
/** Every wait has a longest step. Only with this much of the wait does that say something about the set. */
const NOTABLE_SHARE = { step: 1 / 3, model: 0.7 };

function singlesOut(input: RuleInput, output: RuleOutput, { strength, explainsMs }: Hypothesis, share: number) {
  const { contrast, sample, suspect, cohort } = input;
  if (cohort || (strength === 'strong' && contrast.baseline)) return true;
  if (!output.isAnyStepAdvice) return strength !== 'weak' || (!contrast.baseline && share >= NOTABLE_SHARE.step);
  // The slowest tenth of any set is slower somewhere.
  if (contrast.baseline)
    return strength !== 'weak' && (contrast.question !== 'tail' || explainsMs > sample.usualMs / 2);
  return share >= NOTABLE_SHARE[suspect.part === 'app-step' ? 'step' : 'model'];
}

export function judge(input: RuleInput, replacement: Replacement | null): RankedHypothesis {
  const { contrast, sample, suspect, ms, focusMs, cohort, affected } = input;
  const part = PART_RULES[suspect.part](input);
  const explanation = replacement?.explanation;
  const output = explanation ?? part;
  const cause = replacement?.rule.cause ?? suspect.part;
  const effectMs = effectOf(contrast, ms);
  const explained = explanation && effectOf(contrast, explanation.ms) < effectMs ? explanation.ms : ms;
  const explainsMs = effectOf(contrast, explained);
  const wholeMs = Math.max(effectOf(contrast, sample.waitMs), effectMs) || 1;
  // One episode cannot be resampled. A cause's share is a fitted figure, so it takes the part's relative uncertainty.
  const partInterval = cohort?.window && contrast.baseline ? null : effectInterval(contrast, ms);
  const scale = effectMs > 0 ? explainsMs / effectMs : 1;
  const interval = partInterval && ([roundMs(partInterval[0] * scale), roundMs(partInterval[1] * scale)] as const);
  const place = input.otherSteps
    ? message('{place} and the steps that slow with it', { place: part.place })
    : part.place;
  const figures = { place, focusMs, baselineMs: baselineMean(contrast, ms), wholeMs, share: effectMs / wholeMs };
  const isAbsent = figures.baselineMs < ABSENT_SHARE * focusMs;
  const sentences = [
    phrase(cause, (isAbsent && contrast.statementIfAbsent) || contrast.statement, figures),
    explanation?.relation,
    cohort && episodeSentence(sample, cohort),
  ];
  const confined = cohort ? cohortEvidence(sample, ms, cohort) : { pro: [], con: [] };
  const spread = spreadEvidence(input);
  const metrics = seriesEvidence(input, cause);
  const pro = present([...confined.pro, ...(output.evidenceFor ?? [])]);
  const con = present([...confined.con, ...(output.evidenceAgainst ?? []), hiddenTime(input, explainsMs), spread.con]);
  const strength = strengthOf(input, explainsMs / wholeMs, interval);
  // The text of an episode counts all its requests.
  const behind = cohort?.window ? sample.where((row) => cohort.members[row]) : affected;
  const hypothesis = hypothesisOf(about(behind, paragraph(cause, sentences)), {
    title: cohort?.where.every(({ key }) => replacement?.rule.labels?.includes(key))
      ? output.title
      : titleWithin(output.title, sample, cohort),
    question: contrast.question,
    cause,
    subject: suspect.subject,
    service: suspect.service,
    slices: suspect.slices,
    where: cohort?.where,
    explainsMs,
    intervalMs: interval,
    strength,
    evidenceFor: [...metrics.pro, ...present([...pro, pro.length < 2 && spread.pro]).slice(0, MAX_EVIDENCE)],
    evidenceAgainst: [...metrics.con, ...con.slice(0, MAX_EVIDENCE)],
  });
  return {
    hypothesis,
    experiment: output.experiment,
    risk: output.risk,
    isAnyStepAdvice: output.isAnyStepAdvice,
    singlesOut: singlesOut(input, output, hypothesis, explainsMs / wholeMs),
    suspect: { name: suspect.kind === 'step' ? part.place : (suspect.service ?? place), ms, members: cohort?.members },
    missingEvidence: present([
      explanation && 'missing' in explanation ? explanation.missing : part.missing,
      metrics.missing,
    ]),
    spreadMs: contrast.baseline
      ? Math.sqrt(variance(weighted(ms, cohort?.members ?? contrast.focus)))
      : usualSpreadMs(ms),
    episode: episodeOf(cohort, output.title, paragraph(cause, sentences.slice(0, -1))),
  };
}
