import { formatCount } from '../../src/core/text/numbers';
import { barLengthMs } from '../../src/core/views/bars';
import { subsetOf, type ViewState } from '../../src/protocol/view-state';
import { IconButton, Link } from '../components/controls';
import { Figure } from '../components/figure';
import { More, Section, Waiting } from '../components/section';
import { SliceBar } from '../components/slice-bar';
import { Table, TableRow } from '../components/table';
import { useQuery } from '../hooks/use-query';
import { show } from '../host';
import { t } from '../language';
import { groupName } from './selection-strip';
import { select } from './state';

export function Groups({ view, groupKey: key }: { view: ViewState; groupKey: string }) {
  const answer = useQuery('groups', { ...subsetOf(view), selection: null, key });
  const groups = answer.data;
  if (!groups) return <Waiting answer={answer} />;
  const maxMs = Math.max(0, ...groups.items.map(({ bar }) => barLengthMs(bar)));
  const close = <IconButton icon="close" label={t('No grouping')} onClick={() => show({ groupBy: null })} />;
  return (
    <Section title={t('By {label}', { label: key })} landmark="groups" actions={close}>
      <Table headers={[t('Group'), t('Requests'), 'P50', 'P95']} last={{ title: t('Mean'), class: 'bar-column' }}>
        {groups.items.map(({ value, requests, p50, p95, bar }) => (
          <TableRow
            name={<Link onClick={() => select({ kind: 'group', key, value })}>{groupName(value)}</Link>}
            figures={[formatCount(requests), <Figure measure={p50} />, <Figure measure={p95} />]}
          >
            <td class="bar-column">
              <SliceBar bar={bar} maxMs={maxMs} />
            </td>
          </TableRow>
        ))}
      </Table>
      <More list={groups} />
    </Section>
  );
}
