import { SIDE_KEYS, type FairnessCheck, type Verdict } from '../../src/core/compare/types';
import { SIDE_NAMES } from '../../src/core/compare/wording';
import { translatable } from '../../src/core/text/message';
import { formatMs } from '../../src/core/text/numbers';
import { fairnessText, figureRows, type FigureRow } from '../../src/core/views/comparison';
import type { Behind } from '../../src/protocol/view-state';
import { Icon, Link } from '../components/controls';
import { LabelledBars } from '../components/labelled-bars';
import { More, Note, Section } from '../components/section';
import { SliceLegend } from '../components/slice-legend';
import { Table, TableRow } from '../components/table';
import { act, show } from '../host';
import { t, words } from '../language';
import { unbroken } from '../text';
import { Distributions } from './distributions';
import { Groups } from './groups';
import { Parts } from './parts';
import { showBehind, type TabProps } from './state';
import { Steps } from './steps';

/** The Groups tab has the rest. */
const GROUPS_SHOWN = 5;

const VERDICT_ICONS: Record<Verdict, string> = {
  regressed: 'arrow-up',
  improved: 'arrow-down',
  'mix-shift': 'pie-chart',
  unchanged: 'check',
  inconclusive: 'question',
};

const STATUSES: Record<FairnessCheck['status'], { icon: string; name: string }> = {
  same: { icon: 'check', name: translatable('Alike') },
  differs: { icon: 'warning', name: translatable('Differs') },
  unknown: { icon: 'question', name: translatable('Cannot be checked') },
};

/** The requests that a row of figures leads to. */
function behindRow({ key, name }: FigureRow): Behind {
  const title = words(name);
  if (key === 'mean') return { kind: 'all', title };
  if (key === 'p50' || key === 'p95')
    return { kind: 'percentile', percentile: key === 'p50' ? 50 : 95, title: `≥ ${title}` };
  return { kind: 'metric', metric: key, title };
}

function Figures({ comparison }: TabProps) {
  return (
    <Section title={t('Figures')}>
      <Table
        class="figures"
        headers={[t('Figure'), t('Before'), t('After'), t('Change')]}
        last={{ title: t('How sure') }}
      >
        {figureRows(comparison).map((row) => (
          <TableRow
            name={<Link onClick={() => showBehind(behindRow(row))}>{words(row.name)}</Link>}
            figures={row.figures}
          >
            <td class="muted">{unbroken(words(row.remark))}</td>
          </TableRow>
        ))}
      </Table>
    </Section>
  );
}

function Fairness({ comparison }: TabProps) {
  return (
    <Section title={t('Is the comparison fair?')}>
      <table class="table fairness">
        <tbody>
          {comparison.fairness.map((check) => (
            <tr class={check.status}>
              <th scope="row">
                <Icon name={STATUSES[check.status].icon} label={t(STATUSES[check.status].name)} />{' '}
                {check.id === 'failures' ? (
                  <Link onClick={() => showBehind({ kind: 'failed', title: words(check.title) })}>
                    {words(check.title)}
                  </Link>
                ) : (
                  words(check.title)
                )}
              </th>
              <td class={check.status === 'differs' ? '' : 'muted'}>{words(fairnessText(check))}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}

function Bars({ comparison: { bars, names, isLowerBound } }: TabProps) {
  const rows = SIDE_KEYS.map((side) => ({
    label: t(SIDE_NAMES[side]),
    tip: t('The mean of {name}', { name: names[side] }),
    bar: bars[side],
    atLeast: isLowerBound,
    onClick: () => showBehind(null),
  }));
  return (
    <div>
      <LabelledBars bars={rows} />
      <div class="legend">
        <SliceLegend bars={[bars.before, bars.after]} />
      </div>
    </div>
  );
}

/** The verdict, its one interval, the threshold, and what a reader must know before trusting it. */
function Answer({ comparison }: TabProps) {
  const { headline, verdict, hasRegression, thresholdMs, thresholds, cautions } = comparison;
  const shown = hasRegression ? 'regressed' : verdict;
  return (
    <div>
      <h1 class={`verdict ${shown}`}>
        <Icon name={VERDICT_ICONS[shown]} /> {unbroken(words(headline.answer))}
      </h1>
      <p class="muted">{unbroken(headline.detail.map(words).join(' · '))}</p>
      {thresholdMs !== null && (
        <p class="muted threshold">
          {t('A change counts from {threshold}: the larger of {least} and {percent}% of the mean before.', {
            threshold: formatMs(thresholdMs),
            least: formatMs(thresholds.minChangeMs),
            percent: String(thresholds.minChangePercent),
          })}
        </p>
      )}
      {cautions.map((caution) => (
        <p class="caution">
          <Icon name="warning" /> <span>{words(caution)}</span>
        </p>
      ))}
    </div>
  );
}

/** What may have left a side without requests, and the way back. */
function Narrowing({ pair: { filter }, comparison: { isExcerpt } }: TabProps) {
  return (
    <>
      {filter !== '' && (
        <Note>
          {t('The filter holds for both sides.')}{' '}
          <Link onClick={() => show({ filter: '' })}>{t('Clear the filter')}</Link>
        </Note>
      )}
      {isExcerpt && (
        <Note>
          {t('Only a part of the traces was read, on both sides.')}{' '}
          <Link onClick={() => act('readPart')}>{t('Change…')}</Link>
        </Note>
      )}
    </>
  );
}

export function SummaryTab(props: TabProps) {
  const { change, problems } = props.comparison;
  return (
    <>
      <Answer {...props} />
      {!change && <Narrowing {...props} />}
      <Steps {...props} />
      {change && <Bars {...props} />}
      {change && (
        <div class="columns">
          <Parts {...props} />
          <Distributions {...props} />
        </div>
      )}
      <div class="columns tables">
        {change && <Figures {...props} />}
        <Fairness {...props} />
      </div>
      {change && <Groups {...props} limit={GROUPS_SHOWN} />}
      {problems.total > 0 && (
        <Section title={t('Problems with the input')}>
          {problems.items.map((text) => (
            <Note>{words(text)}</Note>
          ))}
          <More list={problems} />
        </Section>
      )}
    </>
  );
}
