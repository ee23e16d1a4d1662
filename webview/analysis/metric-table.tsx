import type { ComponentChildren } from 'preact';
import type { MetricKey } from '../../src/core/model/request';
import { formatShare } from '../../src/core/text/numbers';
import { METRIC_NAMES } from '../../src/core/text/names';
import type { MetricRow } from '../../src/protocol/replies';
import { Figure } from '../components/figure';
import { Table } from '../components/table';
import { t } from '../language';
import { select } from './state';

const MetricName = ({ metric }: { metric: MetricKey }) => (
  <th scope="row">
    {t(METRIC_NAMES[metric].name)} <span class="aside">{t(METRIC_NAMES[metric].formula)}</span>
  </th>
);

const KnownShare = ({ known, exact, requests }: Pick<MetricRow, 'known' | 'exact'> & { requests: number }) => (
  <td class="number muted">
    {formatShare(known / Math.max(1, requests))}
    {exact < known && (
      <div class="aside">
        {exact === 0 ? t('as bounds') : t('{share} exact', { share: formatShare(exact / requests) })}
      </div>
    )}
  </td>
);

interface MetricTableProps {
  readonly rows: readonly MetricRow[];
  readonly requests: number;
  /** More rows. */
  readonly children?: ComponentChildren;
}

/** Each percentile leads to the requests at or above it. */
export function MetricTable({ rows, requests, children }: MetricTableProps) {
  return (
    <Table headers={[t('Figure'), 'P50', 'P95', t('Known for')]}>
      {rows.map(({ metric, known, exact, p50, p95 }) => (
        <tr key={metric}>
          <MetricName metric={metric} />
          <td class="number" colSpan={known === 0 ? 2 : 1}>
            <Figure measure={p50} onClick={() => select({ kind: 'percentile', metric, percentile: 50 })} />
          </td>
          {known > 0 && (
            <td class="number">
              <Figure measure={p95} onClick={() => select({ kind: 'percentile', metric, percentile: 95 })} />
            </td>
          )}
          <KnownShare known={known} exact={exact} requests={requests} />
        </tr>
      ))}
      {children}
    </Table>
  );
}
