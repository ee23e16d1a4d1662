import { formatCount, signedMs } from '../../src/core/text/numbers';
import { groupCells } from '../../src/core/views/comparison';
import { Link } from '../components/controls';
import { More, Note, Section } from '../components/section';
import { Table, TableRow } from '../components/table';
import { act } from '../host';
import { t, words } from '../language';
import { change, showBehind, type TabProps } from './state';

function GroupingNote({ state, comparison: { groupBy } }: TabProps) {
  const keys = groupBy.join(', ');
  const chosen = keys
    ? t('Grouped by {keys}.', { keys })
    : t('Not grouped: no label that both sides share predicts the wait.');
  const asked = keys ? t('Grouped by {keys}, as you chose.', { keys }) : t('Not grouped, as you chose.');
  return (
    <Note>
      {state.groupBy === null ? chosen : asked} <Link onClick={() => act('breakDownBy')}>{t('Change…')}</Link>
      {state.groupBy !== null && (
        <>
          {' · '}
          <Link onClick={() => change({ groupBy: null })}>{t('Choose automatically')}</Link>
        </>
      )}
    </Note>
  );
}

/** With a `limit`, the largest groups only. */
export function Groups({ limit, ...props }: TabProps & { limit?: number }) {
  const { groups } = props.comparison;
  const shown = groups.items.slice(0, limit);
  const all = groups.total > shown.length && limit !== undefined && (
    <Link onClick={() => change({ tab: 'groups' })}>
      {t('All {count} groups', { count: formatCount(groups.total) })}
    </Link>
  );
  return (
    <Section title={t('Like for like')} actions={all}>
      <GroupingNote {...props} />
      {(limit === undefined || groups.total !== 1) && (
        <Table class="groups" headers={[t('Group'), t('Requests'), t('Share'), 'P50', 'P95', t('Change in the mean')]}>
          {shown.map((group) => {
            const { where, before, after } = group;
            const name = words(group.name);
            const counts = [before, after].map((figures) => formatCount(figures?.requests ?? 0)).join(' → ');
            const moved = before && after ? signedMs(after.meanMs - before.meanMs) : t('one side only');
            return (
              <TableRow
                name={<Link onClick={() => showBehind({ kind: 'group', where, title: name })}>{name}</Link>}
                figures={[counts, ...groupCells(group), moved]}
              />
            );
          })}
        </Table>
      )}
      {limit === undefined && <More list={groups} />}
    </Section>
  );
}

export const GroupsTab = (props: TabProps) => (
  <>
    <Groups {...props} />
    <Note>
      {t(
        'Requests are compared only within a group, so more of a slow kind is traffic mix and not a regression. What a release changes, such as a version or a template, is never a group unless you choose it.',
      )}
    </Note>
  </>
);
