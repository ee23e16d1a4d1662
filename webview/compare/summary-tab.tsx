import { SIDE_KEYS, type FairnessCheck, type Verdict } from '../../src/core/compare/types';
import { SIDE_NAMES } from '../../src/core/compare/wording';
import { fairnessText, figureRows } from '../../src/core/report/comparison-cells';
import { t, translatable } from '../../src/core/text/translate';
import type { Behind } from '../../src/protocol/comparison';
import { Icon, Link } from '../components/controls';
import { LabelledBars } from '../components/labelled-bars';
import { More, Note, Section } from '../components/section';
import { SliceLegend } from '../components/slice-legend';
import { Table, TableRow } from '../components/table';
import { unbroken } from '../text';
import { Distributions } from './distributions';
import { Groups } from './groups';
import { Parts } from './parts';
import { showBehind, type TabProps } from './state';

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

/** What each row of `figureRows` leads to. */
const behindRow = (at: number, title: string): Behind =>
  (
    [
      { kind: 'all', title },
      { kind: 'percentile', percentile: 50, title: `≥ ${title}` },
      { kind: 'percentile', percentile: 95, title: `≥ ${title}` },
      { kind: 'metric', metric: 'timePerOutputToken', title },
      { kind: 'metric', metric: 'total', title },
    ] as const
  )[at]!;

function Figures({ comparison }: TabProps) {
  return (
    <Section title={t('Figures')}>
      <Table
        class="figures"
        headers={[t('Figure'), t('Before'), t('After'), t('Change')]}
        last={{ title: t('How sure') }}
      >
        {figureRows(comparison).map(([title = '', before, after, change, remark], at) => (
          <TableRow
            name={<Link onClick={() => showBehind(behindRow(at, title))}>{title}</Link>}
            figures={[before, after, change]}
          >
            <td class="muted">{unbroken(remark ?? '')}</td>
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
                  <Link onClick={() => showBehind({ kind: 'failed', title: check.title })}>{check.title}</Link>
                ) : (
                  check.title
                )}
              </th>
              <td class={check.status === 'differs' ? '' : 'muted'}>{fairnessText(check)}</td>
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

export function SummaryTab(props: TabProps) {
  const { headline, verdict, hasRegression, change, problems } = props.comparison;
  return (
    <>
      <div>
        <h1 class={`verdict ${hasRegression ? 'regressed' : verdict}`}>
          <Icon name={VERDICT_ICONS[hasRegression ? 'regressed' : verdict]} /> {unbroken(headline.answer.text)}
        </h1>
        <p class="muted">{unbroken(headline.detail.map(({ text }) => text).join(' · '))}</p>
      </div>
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
            <Note>{text}</Note>
          ))}
          <More list={problems} />
        </Section>
      )}
    </>
  );
}
