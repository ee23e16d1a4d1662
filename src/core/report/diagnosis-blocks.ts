/** The five lists as blocks of a report. */
import type { Diagnosis, Finding, Hypothesis } from '../diagnosis/types';
import { formatCondition } from '../filter';
import { message } from '../text/message';
import { QUESTION_NAMES, STRENGTH_NAMES, explainsText } from '../views/hypotheses';
import { sliceCode } from '../views/slices';
import { list, section, type Block, type Item, dotted } from './document';

const itemOf = (finding: Finding): Item => ({ title: finding.title, text: finding, snippet: finding.snippet });

function hypothesisItem(hypothesis: Hypothesis): Item {
  const { slices, strength, where, evidenceFor, evidenceAgainst } = hypothesis;
  return {
    ...itemOf(hypothesis),
    aside: dotted([sliceCode(slices), message(STRENGTH_NAMES[strength]), explainsText(hypothesis)]),
    details: [
      ...(where.length > 0 ? [message('Where: {filter}', { filter: where.map(formatCondition).join('  ') })] : []),
      ...evidenceFor.map((text) => message('For: {text}', { text })),
      ...evidenceAgainst.map((text) => message('Against: {text}', { text })),
    ],
  };
}

export function diagnosisBlocks({ observations, hypotheses, missingEvidence, experiments, risks }: Diagnosis): Block[] {
  const questions = [...new Set(hypotheses.map(({ question }) => question))];
  const ranked = questions.flatMap((question): Block[] => [
    { type: 'subheading', text: message(QUESTION_NAMES[question]) },
    ...list(hypotheses.filter((hypothesis) => hypothesis.question === question).map(hypothesisItem), true),
  ]);
  return [
    ...section(message('Observations'), list(observations.map(itemOf))),
    ...section(message('Hypotheses'), ranked),
    ...section(message('Missing evidence'), list(missingEvidence.map(itemOf))),
    ...section(message('Suggested experiments'), list(experiments.map(itemOf))),
    ...section(message('Operational risks'), list(risks.map(itemOf))),
  ];
}
