import { translatable } from '../../src/core/text/message';
import { formatMs } from '../../src/core/text/numbers';
import { METRIC_NAMES } from '../../src/core/text/names';
import type { BudgetRow } from '../../src/protocol/replies';
import { subsetOf, type ViewState } from '../../src/protocol/view-state';
import { Icon, IconButton, Link } from '../components/controls';
import { Figure } from '../components/figure';
import { More, Note, Section, Waiting } from '../components/section';
import { Table } from '../components/table';
import { useQuery } from '../hooks/use-query';
import { act, show } from '../host';
import { t, words } from '../language';
import { select } from './state';

const RESULTS: Record<BudgetRow['result'], { icon: string; name: string }> = {
  met: { icon: 'pass', name: translatable('Met') },
  broken: { icon: 'error', name: translatable('Broken') },
  undecided: { icon: 'question', name: translatable('Undecided') },
};

function Row({
  budget: { metric, percentile, limitMs, where, whereText, actual, result, hours },
}: {
  budget: BudgetRow;
}) {
  return (
    <tr>
      <th scope="row">
        {`${t(METRIC_NAMES[metric].name)} P${percentile} ≤ ${formatMs(limitMs)}`} <span class="aside">{whereText}</span>
      </th>
      <td class="number">
        <Figure measure={actual} onClick={() => select({ kind: 'over', metric, limitMs, where })} />
      </td>
      <td class="number">{hours.total > 1 ? t('{count} of {all}', { count: hours.broken, all: hours.total }) : '–'}</td>
      <td class="number">
        <Icon name={RESULTS[result].icon} /> {t(RESULTS[result].name)}
      </td>
    </tr>
  );
}

export function Budgets({ view }: { view: ViewState }) {
  const answer = useQuery('budgets', { ...subsetOf(view), selection: null });
  const budgets = answer.data;
  if (!budgets) return <Waiting answer={answer} />;
  const actions = (
    <>
      <Link onClick={() => act('editSettings')}>{t('Edit the budgets')}</Link>
      <IconButton icon="close" label={t('Hide the budgets')} onClick={() => show({ showBudgets: false })} />
    </>
  );
  return (
    <Section title={t('Budgets')} landmark="budgets" actions={actions}>
      {budgets.total === 0 ? (
        <Note>{t('No budget applies to these requests.')}</Note>
      ) : (
        <Table headers={[t('Budget'), t('Actual'), t('Hours broken'), t('Result')]}>
          {budgets.items.map((budget) => (
            <Row budget={budget} />
          ))}
        </Table>
      )}
      <More list={budgets} />
      {[...new Set(budgets.items.flatMap(({ toDecide }) => (toDecide ? words(toDecide) : [])))].map((text) => (
        <Note>{text}</Note>
      ))}
    </Section>
  );
}
