import { subjectOf, type ViewState } from '../../src/protocol/view-state';
import { IconButton, Tabs } from '../components/controls';
import { DiagnosisLists } from '../components/diagnosis-lists';
import { useLandmark, Waiting } from '../components/section';
import { useQuery } from '../hooks/use-query';
import { show, tell } from '../host';
import { t } from '../language';
import { showRequestsOf, type TabProps } from './state';

export function DiagnosisPanel({ view, counts }: TabProps) {
  const subject = subjectOf(view, counts.requestId);
  const answer = useQuery('diagnosis', subject);
  const about = subject.kind === 'request' ? 'request' : subject.selection ? 'selection' : 'set';
  const tabs: { key: ViewState['diagnosisOf']; title: string }[] = [
    { key: 'set', title: view.filter ? t('Filtered') : t('All') },
    ...(view.selection ? [{ key: 'selection' as const, title: t('Selection') }] : []),
    ...(counts.requestId !== null ? [{ key: 'request' as const, title: t('This request') }] : []),
  ];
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
        <DiagnosisLists
          diagnosis={answer.data}
          questions={questions}
          firstQuestion={view.tab === 'streaming' ? 'streaming' : undefined}
          onShow={showRequestsOf}
        />
      )}
    </div>
  );
}
