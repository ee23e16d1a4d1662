import { useState } from 'preact/hooks';
import { formatMs, signedMs } from '../../src/core/text/numbers';
import { sliceFill, sliceTitle } from '../../src/core/views/slices';
import type { StepRow } from '../../src/protocol/replies';
import { subsetOf, type ViewState } from '../../src/protocol/view-state';
import { Link } from '../components/controls';
import { Note, Section, Waiting } from '../components/section';
import { Table, TableRow } from '../components/table';
import { tipOf } from '../components/tooltip';
import { useQuery } from '../hooks/use-query';
import { t, words } from '../language';
import { tryChange } from '../what-if/state';

/** As many as stand beside the plot without pushing the waterfall out of sight. */
const FIRST_STEPS = 9;

function Row({ step: { label, name, service, slices, note, p50Ms, p95Ms, savedMsIfFree } }: { step: StepRow }) {
  const title = (
    <div class="with-icons" data-tip={tipOf(name, service, sliceTitle(slices), note)}>
      <span class="swatch" style={{ background: sliceFill(slices) }} />
      <span class="step-name">
        <span class="clip">{words(name)}</span>
        {note && <span class="aside clip">{words(note)}</span>}
      </span>
    </div>
  );
  const saving = (
    <Link
      tip={t('Estimate what changing this step would save')}
      onClick={() => tryChange({ type: 'remove', step: label })}
    >
      {signedMs(-savedMsIfFree)}
    </Link>
  );
  return <TableRow name={title} figures={[formatMs(p50Ms), formatMs(p95Ms), saving]} />;
}

/** Every step on the way, with what the mean wait would lose without it. */
export function Steps({ view }: { view: ViewState }) {
  const answer = useQuery('steps', subsetOf(view));
  const [showsAll, setShowsAll] = useState(false);
  const { rows = [], rest } = answer.data ?? {};
  const shown = showsAll ? rows : rows.slice(0, FIRST_STEPS);
  return (
    <Section class="steps" title={view.selection ? t('Every step of the selection') : t('Every step on the way')}>
      {!answer.data && <Waiting answer={answer} />}
      {answer.data && rows.length === 0 && !rest && <Note>{t('No step of these requests is recorded.')}</Note>}
      {rows.length > 0 && (
        <Table headers={[t('Step'), t('Typical'), 'P95', t('If it took no time')]}>
          {shown.map((step) => (
            <Row step={step} />
          ))}
        </Table>
      )}
      <p class="note footnote">
        {shown.length < rows.length ? (
          <Link onClick={() => setShowsAll(true)}>{t('{count} more', { count: rows.length - shown.length })}</Link>
        ) : (
          rest && words(rest)
        )}
      </p>
    </Section>
  );
}
