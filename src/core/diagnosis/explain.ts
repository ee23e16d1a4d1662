/** Answers one question: ranks the suspects, finds who is affected, and lets the rules speak. */
import { column, sum, variance } from '../stats/moments';
import type { RankedHypothesis } from './assemble';
import { confiningCohort } from './cohorts/confine';
import { baselineMean, effectOf, focusMean, stepEffects, type Contrast } from './contrast';
import { judge, replacementFor, type Replacement } from './judge';
import type { RuleInput } from './rules/rule';
import { canBeBlamed, rankSuspects, type Suspect } from './suspects';
import type { Hypothesis } from './types';

const MAX_SUSPECTS = 6;
const MAX_HYPOTHESES = 3;
/** Of the wait or of the difference. Below the first a suspect is not examined; below the second it needs a cohort. */
const MIN_EXAMINED_SHARE = 0.02;
const MIN_SHARE = 0.12;
const MIN_SHARE_OF_USUAL = 0.05;

/** The variance of the steps' sum over the sum of their variances: 1 if unrelated, 2 for two in lockstep. */
const MIN_VARIANCE_RATIO = 1.7;

/**
 * In one set, every step of the slowest requests is a little slow, just because those were picked. A service's steps
 * are one problem only if they rise and fall together.
 */
function slowTogether({ sample }: Contrast, { stepIds }: Suspect): boolean {
  const columns = stepIds.slice(0, 8).map((id) => variance(sample.table.column([id])));
  return variance(sample.table.column(stepIds.slice(0, 8))) > MIN_VARIANCE_RATIO * sum(columns);
}

export function suspectsOf(contrast: Contrast): Suspect[] {
  const { sample, question } = contrast;
  const effectsMs = stepEffects(contrast);
  const isOneProblem = (service: Suspect) => {
    if (sample.scope === 'total') return true;
    // The steps of one application have remedies of their own, so it takes three to speak of the service.
    const isSpread = service.stepIds.filter((id) => effectsMs[id]! >= service.effectMs / 10).length >= 3;
    return isSpread && (question === 'change' || (question === 'tail' && slowTogether(contrast, service)));
  };
  return rankSuspects(sample.table.steps, effectsMs, isOneProblem);
}

export type CohortFinder = typeof confiningCohort;

export function ruleInputFor(contrast: Contrast, suspect: Suspect, cohortOf = confiningCohort): RuleInput {
  const { sample, focus } = contrast;
  const ms = sample.table.column(suspect.stepIds);
  const focusMs = focusMean(contrast, ms);
  const baselineMs = baselineMean(contrast, ms);
  const limitMs = contrast.baseline ? baselineMs + (focusMs - baselineMs) / 4 : 0;
  const affected = sample.where((row) => focus[row] && ms[row]! >= limitMs && ms[row]! > 0);
  return { contrast, sample, suspect, ms, focusMs, cohort: cohortOf(contrast, suspect, ms), affected };
}

interface Examined {
  readonly input: RuleInput;
  readonly replacement: Replacement | null;
}

/** A cold start or a cache miss slows several steps at once: the largest speaks for all of them. */
export function mergeSharedCauses(examined: readonly Examined[]): RankedHypothesis[] {
  return examined.flatMap(({ input, replacement }) => {
    if (!replacement?.rule.spansParts) return [judge(input, replacement)];
    const sharing = examined.filter((other) => other.replacement?.rule === replacement.rule);
    if (sharing[0]!.input !== input) return [];
    const total = (of: (one: Examined) => Float64Array) =>
      column(input.ms.length, (row) => sharing.reduce((ms, one) => ms + of(one)[row]!, 0));
    const ms = total((one) => one.input.ms);
    const merged = { ...input, ms, focusMs: focusMean(input.contrast, ms), otherSteps: sharing.length - 1 };
    return [judge(merged, sharing.length === 1 ? replacement : replacementFor(merged))];
  });
}

function isWorthListing(
  { baseline, sample }: Contrast,
  hypothesis: Hypothesis,
  rank: number,
  wholeMs: number,
): boolean {
  const { explainsMs, where, intervalMs } = hypothesis;
  // A cohort's trouble is worth a line even where ordinary scatter explains more of the tail.
  if (baseline && where.length > 0) return rank <= MAX_HYPOTHESES;
  if (rank >= MAX_HYPOTHESES || explainsMs < MIN_SHARE * wholeMs) return false;
  if (!baseline) return true;
  const isClear = intervalMs !== null && intervalMs[0] > 0;
  return explainsMs >= MIN_SHARE_OF_USUAL * sample.usualMs && (isClear || explainsMs >= 2 * MIN_SHARE * wholeMs);
}

/** The contrast's hypotheses, by the milliseconds that they explain. */
export function explain(contrast: Contrast, cohortOf?: CohortFinder): RankedHypothesis[] {
  const wholeMs = effectOf(contrast, contrast.sample.waitMs);
  // Only against a baseline does a cohort earn a small suspect its line.
  const leastMs = (contrast.baseline ? MIN_EXAMINED_SHARE : MIN_SHARE / 2) * wholeMs;
  const examined = suspectsOf(contrast)
    .filter(canBeBlamed)
    .filter(({ effectMs }, rank) => effectMs > 0 && (rank === 0 || effectMs >= leastMs))
    .slice(0, MAX_SUSPECTS)
    .map((suspect) => ruleInputFor(contrast, suspect, cohortOf))
    .filter(({ cohort, suspect }, rank) => rank === 0 || cohort || suspect.effectMs >= (MIN_SHARE / 2) * wholeMs)
    .map((input) => ({ input, replacement: replacementFor(input) }));
  const ranked = mergeSharedCauses(examined).sort((a, b) => b.hypothesis.explainsMs - a.hypothesis.explainsMs);
  return ranked.filter(({ hypothesis }, rank) => rank === 0 || isWorthListing(contrast, hypothesis, rank, wholeMs));
}
