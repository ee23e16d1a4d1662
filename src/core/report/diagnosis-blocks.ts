/** The five lists as blocks of a report. */
import type { Diagnosis, Finding, Hypothesis } from '../diagnosis/types';
import { formatCondition } from '../filter';
import { formatMs, formatRange } from '../text/numbers';
import { QUESTION_NAMES, STRENGTH_NAMES } from '../text/names';
import { t } from '../text/translate';
import { list, section, type Block, type Item } from './document';

const itemOf = ({ title, text, snippet }: Finding): Item => ({ title, text, snippet });

function hypothesisItem(hypothesis: Hypothesis): Item {
  const { slices, strength, explainsMs, intervalMs, where, evidenceFor, evidenceAgainst } = hypothesis;
  const ms = formatMs(explainsMs);
  const explains = intervalMs
    ? t('explains {ms} (95%: {range})', { ms, range: formatRange(...intervalMs) })
    : t('explains {ms}', { ms });
  return {
    ...itemOf(hypothesis),
    aside: [slices.join('/'), t(STRENGTH_NAMES[strength]), explains].filter(Boolean).join(' · '),
    details: [
      ...(where.length > 0 ? [t('Where: {filter}', { filter: where.map(formatCondition).join('  ') })] : []),
      ...evidenceFor.map(({ text }) => t('For: {text}', { text })),
      ...evidenceAgainst.map(({ text }) => t('Against: {text}', { text })),
    ],
  };
}

export function diagnosisBlocks({ observations, hypotheses, missingEvidence, experiments, risks }: Diagnosis): Block[] {
  const questions = [...new Set(hypotheses.map(({ question }) => question))];
  const ranked = questions.flatMap((question): Block[] => [
    { type: 'subheading', text: t(QUESTION_NAMES[question]) },
    ...list(hypotheses.filter((hypothesis) => hypothesis.question === question).map(hypothesisItem), true),
  ]);
  return [
    ...section(t('Observations'), list(observations.map(itemOf))),
    ...section(t('Hypotheses'), ranked),
    ...section(t('Missing evidence'), list(missingEvidence.map(itemOf))),
    ...section(t('Suggested experiments'), list(experiments.map(itemOf))),
    ...section(t('Operational risks'), list(risks.map(itemOf))),
  ];
}
