/** The top of the first screen: what is going on, why, what to try, and the bars that show it. */
import { formatCount } from '../../src/core/text/numbers';
import type { IncidentView, Overview, Summary } from '../../src/protocol/replies';
import { INITIAL_WATERFALL } from '../../src/protocol/view-state';
import { Link } from '../components/controls';
import { LabelledBars, type LabelledBar } from '../components/labelled-bars';
import { switchTo } from '../components/page-frame';
import { Waiting } from '../components/section';
import { SliceLegend } from '../components/slice-legend';
import type { Answer } from '../hooks/use-query';
import { act, show } from '../host';
import { t, words } from '../language';
import { unbroken } from '../text';
import { tryChange } from '../what-if/state';
import { select } from './state';

function showSuspect({ suspect: { requestId, index } }: IncidentView): void {
  const waterfall = { ...INITIAL_WATERFALL, requestId, selectedRow: index };
  show({ requestId, waterfall, selection: null, listed: null }, 'waterfall');
}

function Details({ overview, withHeadline }: { overview: Overview; withHeadline: boolean }) {
  const { headline, detail, uncounted, lacksFirstContent, otherMilestone } = overview;
  const items = [
    withHeadline && words(headline),
    ...detail.map(({ text, selects }) =>
      selects ? <Link onClick={() => select(selects)}>{words(text)}</Link> : words(text),
    ),
    uncounted > 0 && t('{count} more with no first token to count', { count: formatCount(uncounted) }),
    otherMilestone && (
      <Link onClick={() => switchTo(otherMilestone)}>
        {otherMilestone === 'final-answer'
          ? t('see the wait for the final answer')
          : t('see the wait for the first content')}
      </Link>
    ),
    lacksFirstContent && !overview.isLoadTest && (
      <Link onClick={() => show({ diagnosisOf: 'set' }, 'missing-evidence')}>{t('how to record the rest')}</Link>
    ),
  ];
  return <p class="subline">{items.filter(Boolean).map((item, index) => [index > 0 && ' · ', item])}</p>;
}

/** The headline stands alone until the diagnosis is done, which in a large set takes a moment. */
export function Sentences({ overview, answer }: { overview: Overview; answer: Answer<Summary> }) {
  const { title = overview.headline, why, toTry, change, incidents = [] } = answer.data ?? {};
  const [incident, ...others] = incidents;
  return (
    <div class="summary" aria-busy={answer.pending && answer.data !== undefined}>
      <h1>{unbroken(words(title))}</h1>
      <div class="reasons">
        {!answer.data && <Waiting answer={answer} />}
        {why && (
          <p>
            {unbroken(words(why))} {incident && <Link onClick={() => showSuspect(incident)}>{t('Show its span')}</Link>}
          </p>
        )}
        {toTry && (
          <p>
            {unbroken(words(toTry))}{' '}
            {!overview.isLoadTest && (
              <Link onClick={() => (change ? tryChange(change) : show({ tab: 'whatIf' }))}>{t('Try changes')}</Link>
            )}
          </p>
        )}
        {others.map((other) => (
          <p>
            {t('{name} was slow too: {when}.', { name: other.name, when: other.mark })}{' '}
            <Link onClick={() => showSuspect(other)}>{t('Show its span')}</Link>
          </p>
        ))}
      </div>
      <Details overview={overview} withHeadline={words(title) !== words(overview.headline)} />
    </div>
  );
}

type BarRow = Omit<LabelledBar, 'atLeast'>;

const cohortRows = ({ cohorts }: Overview): BarRow[] =>
  cohorts.map(({ cohort, name, requests, bar }) => ({
    bar,
    label: words(name),
    tip:
      cohort === 'slow'
        ? t('The mean of the {count} at P90 and above', { count: formatCount(requests) })
        : t('The mean of the middle half: {count} in all', { count: formatCount(requests) }),
    onClick: () => select({ kind: 'cohort', cohort }),
  }));

const incidentRows = ({ bars }: Summary): BarRow[] =>
  bars.map(({ name, requests, bar }, at) => ({
    bar,
    label: words(name),
    tip: t('The mean of {count} requests', { count: formatCount(requests) }),
    onClick: () => select({ kind: 'incident', rank: 0, side: at === 0 ? 'before' : 'during', title: words(name) }),
  }));

export function Bars({ overview, summary }: { overview: Overview; summary: Summary | undefined }) {
  const { scope, metrics, unknownSlices } = overview;
  const atLeast = metrics.find(({ metric }) => metric === scope)?.p50.basis === 'bounded';
  const rows = summary?.incidents.length ? incidentRows(summary) : cohortRows(overview);
  if (rows.length === 0) return null;
  return (
    <div>
      <LabelledBars bars={rows.map((row) => ({ ...row, atLeast }))} />
      <div class="legend">
        <SliceLegend bars={rows.map(({ bar }) => bar)} />
        {unknownSlices.length > 0 && (
          <span>
            {t('Not recorded: {slices}.', { slices: unknownSlices.join(', ') })}{' '}
            {unknownSlices.includes('T2') && <Link onClick={() => act('addFiles')}>{t('Add a HAR…')}</Link>}
          </span>
        )}
      </div>
    </div>
  );
}
