/** The `Comparison` of `diff --json`. It is a public contract: fields are added, never renamed or removed. */
import { bySide, CONFIDENCE, locate, type Compared } from '../compare';
import { roundMs } from '../model/measure';
import { english } from '../text/message';
import { phraseJson } from '../text/phrase';
import { diagnosisJson, inputJson } from './json';

export function comparisonJson(compared: Compared, filterText?: string) {
  const { sides, others } = compared;
  const means = ({ ms }: (typeof others)['total']) =>
    ms && { beforeMs: roundMs(ms.before), afterMs: roundMs(ms.after) };
  return {
    schemaVersion: 1,
    milestone: sides.after.set.milestone,
    verdict: compared.verdict,
    reason: compared.reason,
    headline: english(compared.headline.answer),
    otherVerdicts: { timePerOutputToken: others.timePerOutputToken.verdict, total: others.total.verdict },
    otherMeans: { timePerOutputToken: means(others.timePerOutputToken), total: means(others.total) },
    hasRegression: compared.hasRegression,
    moreRequests: compared.moreRequests,
    confidence: CONFIDENCE,
    effect: compared.effect,
    thresholdMs: compared.thresholdMs,
    steps: compared.steps.map(({ label, beside, ms, ...step }) => ({
      label: english(label),
      ...step,
      beside: beside && english(beside),
      beforeMs: ms.before,
      afterMs: ms.after,
    })),
    cautions: compared.cautions.map(phraseJson),
    isInterleaved: compared.isInterleaved,
    isWeighted: compared.isWeighted,
    leftOutValues: sides.after.leftOutValues ?? [],
    change: compared.change,
    isLowerBound: compared.isLowerBound,
    thresholds: compared.thresholds,
    filter: filterText || undefined,
    sides: bySide((side) => ({
      name: english(sides[side].name),
      requests: compared.counts[side],
      input: inputJson(sides[side].set),
    })),
    figures: compared.figures.map(({ statistic, ms, intervalMs }) => ({
      statistic,
      beforeMs: ms.before,
      afterMs: ms.after,
      intervalMs,
    })),
    parts: compared.parts.map(({ stepIds, ...part }) => ({ ...part, label: english(part.label) })),
    groupBy: compared.groupBy,
    groups: compared.groups.map((group) => ({ ...group, name: english(group.name) })),
    fairness: compared.fairness.map(({ id, title, status, values }) => ({
      id,
      title: english(title),
      status,
      ...bySide((side) => values[side] && english(values[side])),
    })),
    diagnosis: diagnosisJson(compared.diagnosis, (number) => locate(sides, number).request.id),
  };
}
