import { formatCount } from '../../src/core/text/format';
import { barLengthMs } from '../../src/core/stats/slice-bars';
import { t } from '../../src/core/text/translate';
import { subsetOf, type ViewState } from '../../src/protocol/view-state';
import { IconButton, Link } from '../components/controls';
import { Figure } from '../components/figure';
import { More, Section, Waiting } from '../components/section';
import { SliceBar } from '../components/slice-bar';
import { useQuery } from '../hooks/use-query';
import { show } from '../host';
import { groupName, select } from './selection';

export function Groups({ view, groupKey: key }: { view: ViewState; groupKey: string }) {
  const answer = useQuery('groups', { ...subsetOf(view), selection: null, key });
  const groups = answer.data;
  if (!groups) return <Waiting answer={answer} />;
  const maxMs = Math.max(0, ...groups.items.map(({ bar }) => barLengthMs(bar)));
  const close = <IconButton icon="close" label={t('No grouping')} onClick={() => show({ groupBy: null })} />;
  return (
    <Section title={t('By {label}', { label: key })} landmark="groups" actions={close}>
      <table class="table">
        <thead>
          <tr>
            <th scope="col">{t('Group')}</th>
            <th scope="col" class="number">
              {t('Requests')}
            </th>
            <th scope="col" class="number">
              P50
            </th>
            <th scope="col" class="number">
              P95
            </th>
            <th scope="col" class="bar-column">
              {t('Mean')}
            </th>
          </tr>
        </thead>
        <tbody>
          {groups.items.map(({ value, requests, p50, p95, bar }) => (
            <tr>
              <th scope="row">
                <Link onClick={() => select({ kind: 'group', key, value })}>{groupName(value)}</Link>
              </th>
              <td class="number">{formatCount(requests)}</td>
              <td class="number">
                <Figure measure={p50} />
              </td>
              <td class="number">
                <Figure measure={p95} />
              </td>
              <td class="bar-column">
                <SliceBar bar={bar} maxMs={maxMs} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <More list={groups} />
    </Section>
  );
}
