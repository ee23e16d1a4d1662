import { formatCount } from '../../src/core/text/numbers';
import { subsetOf, type ViewState } from '../../src/protocol/view-state';
import { Link } from '../components/controls';
import { More, Note, Section } from '../components/section';
import { Table, TableRow } from '../components/table';
import { useQuery } from '../hooks/use-query';
import { t, words } from '../language';
import { groupName } from './selection-strip';
import { select } from './state';

/** Three or more models, providers or regions, the quickest first, with failures counted as late. */
export function Ranking({ view, groupKey: key }: { view: ViewState; groupKey: string }) {
  const ranking = useQuery('ranking', { ...subsetOf(view), selection: null, key }).data;
  if (!ranking) return null;
  return (
    <Section class="ranking" title={t('Which is quickest?')}>
      <Table headers={[key, t('Rank'), t('Failed'), `P${ranking.percentile}`, t('Interval')]}>
        {ranking.items.map(({ value, rank, failed, figure, interval }) => (
          <TableRow
            name={<Link onClick={() => select({ kind: 'group', key, value })}>{groupName(value)}</Link>}
            figures={[rank ?? '–', formatCount(failed), words(figure), <span class="muted">{words(interval)}</span>]}
          />
        ))}
      </Table>
      <More list={ranking} />
      <Note>{words(ranking.note)}</Note>
    </Section>
  );
}
