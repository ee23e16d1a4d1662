import type { ComponentChildren } from 'preact';
import { formatCount } from '../../src/core/text/numbers';
import { QUESTION_NAMES, STRENGTH_NAMES, explainsText } from '../../src/core/views/hypotheses';
import { sliceFill, sliceCode, sliceTitle } from '../../src/core/views/slices';
import type { DiagnosisView, FindingView, HypothesisView } from '../../src/protocol/replies';
import type { Landmark, Selection } from '../../src/protocol/view-state';
import { tell } from '../host';
import { t, words } from '../language';
import { unbroken } from '../text';
import { Button, Icon, Link } from './controls';
import { Note, Section } from './section';

type Question = HypothesisView['question'];

interface Linking {
  /** Leads to the requests behind a finding. */
  onShow(selection: Selection): void;
}

function RequestsLink({ finding: { requests, title, text }, onShow }: Linking & { finding: FindingView }) {
  if (!requests) return null;
  return (
    <Link onClick={() => onShow({ kind: 'finding', handle: requests.handle, title: words(title ?? text) })}>
      {requests.count === 1 ? t('Show 1 request') : t('Show {count} requests', { count: formatCount(requests.count) })}
    </Link>
  );
}

function FindingText({ finding, lead, onShow }: Linking & { finding: FindingView; lead?: ComponentChildren }) {
  const { text, snippet } = finding;
  const probe = snippet?.probe;
  const isCommand = snippet?.language === 'shellscript';
  return (
    <>
      <p>
        {lead}
        {unbroken(words(text))} <RequestsLink finding={finding} onShow={onShow} />
      </p>
      {snippet && (
        <details class="snippet">
          <summary>{isCommand ? t('Show the command') : t('Show the lines to add')}</summary>
          <pre tabIndex={0}>{snippet.code}</pre>
          <Link onClick={() => tell('copy', { text: snippet.code })}>
            {isCommand ? t('Copy the command') : t('Copy the lines')}
          </Link>
        </details>
      )}
      {probe && (
        <p>
          <Button icon="new-file" onClick={() => tell('addProbe', { probe })}>
            {t('Add the probe to the project…')}
          </Button>
        </p>
      )}
    </>
  );
}

interface CardProps extends Linking {
  readonly hypothesis: HypothesisView;
  readonly rank: number;
  /** Its text is folded away with its evidence. */
  readonly isBrief: boolean;
  readonly onWhatIf?: (() => void) | null;
}

function HypothesisCard({ hypothesis, rank, isBrief, onShow, onWhatIf }: CardProps) {
  const { title, slices, strength, evidenceFor, evidenceAgainst } = hypothesis;
  const evidence = (findings: readonly FindingView[], lead: string) =>
    findings.map((finding) => <FindingText finding={finding} lead={<b>{lead} </b>} onShow={onShow} />);
  const text = (
    <FindingText finding={title ? hypothesis : { ...hypothesis, title: hypothesis.text, text: '' }} onShow={onShow} />
  );
  return (
    <article class="card hypothesis">
      <h4>
        {rank} · {words(title ?? hypothesis.text)}
      </h4>
      <div class="chips">
        {slices.length > 0 && (
          <span class="chip" data-tip={words(sliceTitle(slices))}>
            <span class="swatch" style={{ background: sliceFill(slices) }} />
            {sliceCode(slices)}
          </span>
        )}
        <span class={`chip ${strength}`}>{t(STRENGTH_NAMES[strength])}</span>
        <span class="muted">{words(explainsText(hypothesis))}</span>
        {onWhatIf && <Link onClick={onWhatIf}>{t('What if…')}</Link>}
      </div>
      {!isBrief && text}
      {(isBrief || evidenceFor.length + evidenceAgainst.length > 0) && (
        <details>
          {/* No tally: the items differ in weight, and a count would read as a vote. */}
          <summary>{evidenceAgainst.length > 0 ? t('Evidence for and against') : t('Evidence')}</summary>
          {isBrief && text}
          {evidence(evidenceFor, t('For:'))}
          {evidence(evidenceAgainst, t('Against:'))}
        </details>
      )}
    </article>
  );
}

function FirstFew({ count, items }: { count: number; items: readonly ComponentChildren[] }) {
  return (
    <>
      {items.slice(0, count)}
      {items.length > count && (
        <details class="more">
          <summary>{t('{count} more', { count: items.length - count })}</summary>
          {items.slice(count)}
        </details>
      )}
    </>
  );
}

interface FindingsProps extends Linking {
  readonly title: string;
  readonly findings: readonly FindingView[];
  readonly none: string;
  readonly cards?: boolean;
  readonly landmark?: Landmark;
  /** How many show before the rest is asked for. */
  readonly first?: number;
}

function Findings({ title, findings, none, cards, landmark, first = 2, onShow }: FindingsProps) {
  const items = findings.map((finding) =>
    finding.title && !cards ? (
      <details class="finding titled">
        <summary>{words(finding.title)}</summary>
        <FindingText finding={finding} onShow={onShow} />
      </details>
    ) : (
      <div class={cards ? 'card' : 'finding'}>
        {finding.title && <h3>{words(finding.title)}</h3>}
        <FindingText finding={finding} onShow={onShow} />
      </div>
    ),
  );
  return (
    <Section title={title} landmark={landmark}>
      {findings.length === 0 && <Note>{none}</Note>}
      <FirstFew count={first} items={items} />
    </Section>
  );
}

interface DiagnosisListsProps extends Linking {
  readonly diagnosis: DiagnosisView;
  /** Other words for a question, where the subject is not a whole set. */
  readonly questions?: Partial<Record<Question, string>>;
  readonly firstQuestion?: Question;
  /** What opens an estimate of acting on a hypothesis, where there is one. */
  readonly whatIfOf?: (hypothesis: HypothesisView) => (() => void) | null;
}

/** The five lists, for a set, a selection, a request or a comparison. */
export function DiagnosisLists({ diagnosis, questions, firstQuestion, whatIfOf, onShow }: DiagnosisListsProps) {
  const { hypotheses } = diagnosis;
  // The diagnosis puts the question that matters most first.
  const asked = [...new Set(hypotheses.map(({ question }) => question))].sort(
    (a, b) => Number(b === firstQuestion) - Number(a === firstQuestion),
  );
  const cardsFor = (question: Question) =>
    hypotheses
      .filter((hypothesis) => hypothesis.question === question)
      .map((hypothesis, index) => (
        <HypothesisCard
          {...{ hypothesis, onShow }}
          onWhatIf={whatIfOf?.(hypothesis)}
          rank={index + 1}
          isBrief={question !== asked[0] || (question === 'typical' && index > 0)}
        />
      ));
  const nothing = t('Nothing to report.');
  return (
    <>
      <Findings title={t('Observations')} findings={diagnosis.observations} none={nothing} onShow={onShow} />
      <Section title={t('Hypotheses')}>
        {hypotheses.length === 0 && <Note>{t('The data supports none.')}</Note>}
        {asked.map((question) => (
          <div key={question}>
            <h3 class="question">
              <Icon name="question" /> {questions?.[question] ?? t(QUESTION_NAMES[question])}
            </h3>
            <FirstFew count={question === asked[0] ? 2 : 1} items={cardsFor(question)} />
          </div>
        ))}
      </Section>
      <Findings
        title={t('Missing evidence')}
        landmark="missing-evidence"
        first={3}
        findings={diagnosis.missingEvidence}
        none={nothing}
        onShow={onShow}
      />
      <Findings
        title={t('Suggested experiments')}
        findings={diagnosis.experiments}
        none={nothing}
        cards
        first={1}
        onShow={onShow}
      />
      <Findings title={t('Operational risks')} findings={diagnosis.risks} none={nothing} onShow={onShow} />
    </>
  );
}
