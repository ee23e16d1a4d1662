import { subjectOf, type ViewState } from '../../src/protocol/view-state';
import { Icon, IconButton, Link, Tabs } from '../components/controls';
import { DiagnosisLists } from '../components/diagnosis-lists';
import { Settling, useLandmark, Waiting } from '../components/section';
import { useQuery } from '../hooks/use-query';
import { show, tell } from '../host';
import { t, words } from '../language';
import { useWaysIn } from '../what-if/state';
import { showRequestsOf, type TabProps } from './state';

/** Where the diagnosis is a tab, the gist of an explanation that was just asked for. */
export function ExplanationStrip({ view, counts }: TabProps) {
  const subject = subjectOf(view, counts.requestId);
  const diagnosis = useQuery('diagnosis', subject.kind === 'request' || subject.selection ? subject : null).data;
  const first = diagnosis?.hypotheses[0] ?? diagnosis?.observations[0];
  if (!first) return null;
  return (
    <div class="strip explanation" role="status">
      <Icon name="lightbulb" />
      <p>
        {first.title && <b>{words(first.title)}. </b>}
        {words(first.text)} <Link onClick={() => show({}, 'diagnosis')}>{t('Show the diagnosis')}</Link>
      </p>
    </div>
  );
}

export function DiagnosisPanel({ view, counts }: TabProps) {
  const subject = subjectOf(view, counts.requestId);
  const answer = useQuery('diagnosis', subject);
  const about = subject.kind === 'request' ? 'request' : subject.selection ? 'selection' : 'set';
  const tabs: { key: ViewState['diagnosisOf']; title: string }[] = [
    { key: 'set', title: view.filter ? t('Filtered') : t('All') },
    ...(view.selection ? [{ key: 'selection' as const, title: t('Selection') }] : []),
    ...(counts.requestId !== null ? [{ key: 'request' as const, title: t('This request') }] : []),
  ];
  const { ofHypothesis } = useWaysIn(view);
  const panel = useLandmark<HTMLDivElement>('diagnosis');
  const questions = {
    set: {},
    selection: { tail: t('Why are these slower than the rest?'), typical: t('Where does their wait go?') },
    request: { tail: t('Why is it slower than others like it?'), typical: t('Where does its wait go?') },
  }[about];
  return (
    <div class="diagnosis-panel" ref={panel} tabIndex={-1} aria-busy={answer.pending}>
      <div class="diagnosis-head">
        <Tabs
          small
          label={t('Diagnosis of')}
          tabs={tabs}
          active={about}
          onSelect={(diagnosisOf) => show({ diagnosisOf })}
        />
        <IconButton
          icon="copy"
          label={t('Copy the diagnosis as Markdown')}
          onClick={() => tell('copyDiagnosis', subject)}
        />
        {answer.pending && <Waiting answer={answer} />}
      </div>
      {answer.error && <Waiting answer={answer} />}
      {answer.data && (
        <Settling isPending={answer.pending}>
          <DiagnosisLists
            diagnosis={answer.data}
            questions={questions}
            firstQuestion={view.tab === 'streaming' ? 'streaming' : undefined}
            onShow={showRequestsOf}
            whatIfOf={ofHypothesis}
          />
        </Settling>
      )}
    </div>
  );
}
