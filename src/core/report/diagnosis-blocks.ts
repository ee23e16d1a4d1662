/** The five lists as blocks of a report. */
import type { Diagnosis, Finding, Hypothesis } from '../diagnosis/types';
import { formatCondition } from '../filter';
import { distinctBy } from '../lists';
import { message, type Text } from '../text/message';
import { withoutGeneralAdvice } from '../views/answer';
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

/** How many of each list fit on a screen with the rest. */
const BRIEF = { observations: 2, hypotheses: 2, missing: 3 };

/** What the bars or a title say already, and what holds for every experiment. */
const KNOWN = ['tail', 'tail.known-part', 'cohort.period', 'cohort.ongoing', 'experiment.hold', 'experiment.command'];
const isNews = (sentence: Text) =>
  !(typeof sentence === 'object' && 'id' in sentence && KNOWN.includes(String(sentence.id)));
const withoutKnown = (finding: Finding): Finding => ({ ...finding, followedBy: finding.followedBy?.filter(isNews) });

/** The best of each question first, so that a short list is not all about one. */
function leading(hypotheses: readonly Hypothesis[]): Hypothesis[] {
  const notable = hypotheses.filter(({ toTry }) => toTry);
  const best = [...notable.slice(0, 1), ...distinctBy(notable, ({ question }) => question), ...notable, ...hypotheses];
  return distinctBy(best, ({ cause, subject }) => `${cause} ${subject}`).slice(0, BRIEF.hypotheses);
}

export function briefDiagnosisBlocks(diagnosis: Diagnosis): Block[] {
  const { observations, hypotheses, missingEvidence, experiments, risks } = withoutGeneralAdvice(diagnosis);
  const titles = missingEvidence.slice(0, BRIEF.missing).map((finding) => finding.title ?? finding);
  const hypothesisItems = leading(hypotheses).map((hypothesis): Item => {
    const { title, strength } = hypothesis;
    return { title: dotted([title, message(STRENGTH_NAMES[strength])]), text: withoutKnown(hypothesis) };
  });
  return [
    ...section(message('Observations'), list(observations.filter(isNews).slice(0, BRIEF.observations).map(itemOf))),
    ...section(message('Hypotheses'), list(hypothesisItems, true)),
    ...section(message('Missing evidence'), list(titles.length > 0 ? [{ text: dotted(titles) }] : [])),
    ...section(message('Suggested experiments'), list(experiments.slice(0, 1).map((one) => itemOf(withoutKnown(one))))),
    ...section(message('Operational risks'), list(risks.slice(0, 1).map(itemOf))),
    {
      type: 'note',
      text: message('--full adds the figures, the evidence and all advice. "ttft-lens what-if" tries changes.'),
    },
  ];
}
