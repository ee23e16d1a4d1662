import type { ComponentChildren } from 'preact';
import { formatCount, formatMs, formatRange } from '../../src/core/text/format';
import { t, translatable } from '../../src/core/text/translate';
import type { DiagnosisView, FindingView, HypothesisView } from '../../src/protocol/replies';
import type { Landmark, Selection } from '../../src/protocol/view-state';
import { Icon, Link } from '../components/controls';
import { Note, Section } from '../components/section';
import { sliceCode, sliceFill, sliceTitle } from '../components/slices';
import { tell } from '../host';

type Question = HypothesisView['question'];

const QUESTIONS: Record<Question, string> = {
  change: translatable('What changed?'),
  tail: translatable('Why are the slow requests slower?'),
  typical: translatable('Where does the usual wait go?'),
  streaming: translatable('What slows the answer after its first token?'),
};

const STRENGTHS: Record<HypothesisView['strength'], string> = {
  strong: translatable('strong evidence'),
  moderate: translatable('moderate evidence'),
  weak: translatable('weak evidence'),
};

interface Linking {
  /** Leads to the requests behind a finding. */
  onShow(selection: Selection): void;
}

function RequestsLink({ finding: { requests, title, text }, onShow }: Linking & { finding: FindingView }) {
  if (!requests) return null;
  return (
    <Link onClick={() => onShow({ kind: 'finding', handle: requests.handle, title: title ?? text })}>
      {requests.count === 1 ? t('Show 1 request') : t('Show {count} requests', { count: formatCount(requests.count) })}
    </Link>
  );
}

function FindingText({ finding, lead, onShow }: Linking & { finding: FindingView; lead?: ComponentChildren }) {
  const { text, snippet } = finding;
  return (
    <>
      <p>
        {lead}
        {text} <RequestsLink finding={finding} onShow={onShow} />
      </p>
      {snippet && (
        <details class="snippet">
          <summary>{t('Show the lines to add')}</summary>
          <pre>{snippet.code}</pre>
          <Link onClick={() => tell('copy', { text: snippet.code })}>{t('Copy the lines')}</Link>
        </details>
      )}
    </>
  );
}

function HypothesisCard({ hypothesis, rank, onShow }: Linking & { hypothesis: HypothesisView; rank: number }) {
  const { title, slices, strength, explainsMs, intervalMs, evidenceFor, evidenceAgainst } = hypothesis;
  const duration = formatMs(explainsMs);
  const evidence = (findings: readonly FindingView[], lead: string) =>
    findings.map((finding) => <FindingText finding={finding} lead={<b>{lead} </b>} onShow={onShow} />);
  return (
    <article class="card hypothesis">
      <h4>
        {rank} · {title ?? hypothesis.text}
      </h4>
      <div class="chips">
        {slices.length > 0 && (
          <span class="chip" data-tip={sliceTitle(slices)}>
            <span class="swatch" style={{ background: sliceFill(slices) }} />
            {sliceCode(slices)}
          </span>
        )}
        <span class={`chip ${strength}`}>{t(STRENGTHS[strength])}</span>
        <span class="muted">
          {intervalMs
            ? t('explains {duration} (95%: {range})', { duration, range: formatRange(...intervalMs) })
            : t('explains {duration}', { duration })}
        </span>
      </div>
      <FindingText finding={title ? hypothesis : { ...hypothesis, title: hypothesis.text, text: '' }} onShow={onShow} />
      {evidenceFor.length + evidenceAgainst.length > 0 && (
        <details open={rank === 1}>
          <summary>
            {t('Evidence: {pro} for, {contra} against', { pro: evidenceFor.length, contra: evidenceAgainst.length })}
          </summary>
          {evidence(evidenceFor, t('For:'))}
          {evidence(evidenceAgainst, t('Against:'))}
        </details>
      )}
    </article>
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

function Findings({ title, findings, none, cards, landmark, first = Infinity, onShow }: FindingsProps) {
  const items = findings.map((finding) => (
    <div class={cards ? 'card' : 'finding'}>
      {finding.title && <h3>{finding.title}</h3>}
      <FindingText finding={finding} onShow={onShow} />
    </div>
  ));
  return (
    <Section title={title} landmark={landmark}>
      {findings.length === 0 && <Note>{none}</Note>}
      {items.slice(0, first)}
      {items.length > first && (
        <details>
          <summary>{t('{count} more', { count: items.length - first })}</summary>
          {items.slice(first)}
        </details>
      )}
    </Section>
  );
}

interface DiagnosisListsProps extends Linking {
  readonly diagnosis: DiagnosisView;
  /** Other words for a question, where the subject is not a whole set. */
  readonly questions?: Partial<Record<Question, string>>;
  readonly firstQuestion?: Question;
}

/** The five lists, for a set, a selection, a request or a comparison. */
export function DiagnosisLists({ diagnosis, questions, firstQuestion, onShow }: DiagnosisListsProps) {
  const order = new Set([...(firstQuestion ? [firstQuestion] : []), ...(Object.keys(QUESTIONS) as Question[])]);
  const nothing = t('Nothing to report.');
  return (
    <>
      <Findings title={t('Observations')} findings={diagnosis.observations} none={nothing} first={3} onShow={onShow} />
      <Section title={t('Hypotheses')}>
        {diagnosis.hypotheses.length === 0 && <Note>{t('The data supports none.')}</Note>}
        {[...order].map((question) => {
          const ranked = diagnosis.hypotheses.filter((hypothesis) => hypothesis.question === question);
          return (
            ranked.length > 0 && (
              <div key={question}>
                <h3 class="question">
                  <Icon name="question" /> {questions?.[question] ?? t(QUESTIONS[question])}
                </h3>
                {ranked.map((hypothesis, index) => (
                  <HypothesisCard hypothesis={hypothesis} rank={index + 1} onShow={onShow} />
                ))}
              </div>
            )
          );
        })}
      </Section>
      <Findings
        title={t('Missing evidence')}
        landmark="missing-evidence"
        findings={diagnosis.missingEvidence}
        none={nothing}
        onShow={onShow}
      />
      <Findings
        title={t('Suggested experiments')}
        findings={diagnosis.experiments}
        none={nothing}
        cards
        onShow={onShow}
      />
      <Findings title={t('Operational risks')} findings={diagnosis.risks} none={nothing} onShow={onShow} />
    </>
  );
}
