import { formatMs } from '../../src/core/text/numbers';
import { barLengthMs } from '../../src/core/views/bars';
import { sliceFill } from '../../src/core/views/slices';
import type { ViewState } from '../../src/protocol/view-state';
import type { Estimate } from '../../src/protocol/what-if';
import { Link } from '../components/controls';
import { LabelledBars } from '../components/labelled-bars';
import { Note, Section, Waiting } from '../components/section';
import { SliceLegend } from '../components/slice-legend';
import { act } from '../host';
import { t, words } from '../language';
import { unbroken } from '../text';
import { Changes } from './changes';
import { Curves } from './curves';
import { useEstimate } from './state';

const INDENT = 12;

function Replayed({ rows }: { rows: Estimate['replayed'] }) {
  const wholeMs = Math.max(1, ...rows.map(({ startMs, lengthMs }) => startMs + lengthMs));
  const percent = (ms: number) => `${(100 * ms) / wholeMs}%`;
  return (
    <Section title={t('A typical request, replayed')}>
      <div class="replayed">
        {rows.map(({ name, depth, startMs, lengthMs, slices, onPath, note }) => (
          <>
            <span class="clip" style={{ paddingLeft: `${depth * INDENT}px` }} data-tip={words(name)}>
              {words(name)}
            </span>
            <span class="number">{formatMs(lengthMs)}</span>
            <div class="track">
              <div
                class="span-bar"
                style={{
                  left: percent(startMs),
                  width: percent(lengthMs),
                  background: sliceFill(onPath ? slices : []),
                }}
              />
            </div>
            <span class="changed">{note && words(note)}</span>
          </>
        ))}
      </div>
    </Section>
  );
}

/** What the estimate rests on, how to test it, and what acting on it could cost. */
export function WhatIfNotes({ view }: { view: ViewState }) {
  const { data, pending } = useEstimate(view);
  if (!data) return null;
  const { assumptions, experiment, risks } = data;
  const paragraphs = (texts: typeof risks) => texts.map((text) => <p>{unbroken(words(text))}</p>);
  return (
    <div class="diagnosis-panel what-if-notes" aria-busy={pending}>
      <Section title={t('This estimate assumes')}>{paragraphs(assumptions)}</Section>
      {experiment && (
        <Section title={t('Suggested experiments')}>
          <div class="card">
            <h3>{words(experiment.title ?? '')}</h3>
            {paragraphs([experiment])}
            <Link onClick={() => act('compareWith')}>{t('Compare with the result…')}</Link>
          </div>
        </Section>
      )}
      {risks.length > 0 && <Section title={t('Operational risks')}>{paragraphs(risks)}</Section>}
    </div>
  );
}

export function WhatIfTab({ view, narrow }: { view: ViewState; narrow: boolean }) {
  const answer = useEstimate(view);
  const estimate = answer.data;
  if (!estimate) return <Waiting answer={answer} />;
  const { title, verdict, basis, bars, curves, replayed, trials } = estimate;
  const isChanged = trials.some(({ isOn }) => isOn);
  return (
    <>
      <div class="summary" aria-live="polite" aria-busy={answer.pending}>
        <h1>{words(title)}</h1>
        {verdict ? <p>{words(verdict)}</p> : !isChanged && <p>{t('Tick a change to see what it would save.')}</p>}
        <Note>{words(basis)}</Note>
      </div>
      {bars.some(({ bar }) => barLengthMs(bar) > 0) && (
        <div>
          <LabelledBars
            bars={bars.map(({ name, bar }) => ({
              bar,
              label: words(name),
              tip: t('The mean of the replayed requests'),
              atLeast: estimate.isLowerBound,
            }))}
          />
          <div class="legend">
            <SliceLegend bars={bars.map(({ bar }) => bar)} />
          </div>
        </div>
      )}
      <Changes view={view} estimate={estimate} />
      {narrow && <WhatIfNotes view={view} />}
      <Curves curves={curves} targetMs={view.whatIf.target?.ms} />
      <Replayed rows={replayed} />
    </>
  );
}
