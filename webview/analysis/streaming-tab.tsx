import { formatCount, formatShare } from '../../src/core/text/numbers';
import type { Streaming } from '../../src/protocol/replies';
import { requestIn, subsetOf } from '../../src/protocol/view-state';
import { Note, Section, Waiting } from '../components/section';
import { useQuery } from '../hooks/use-query';
import { t } from '../language';
import { Chart } from '../plots/chart';
import { PLOT_KINDS } from '../plots/plot-kinds';
import { ChunkLines } from './chunk-lines';
import { MetricTable } from './metric-table';
import { RequestPlot } from './request-plot';
import { RequestTable } from './request-table';
import type { TabProps } from './state';

const formatRate = (rate: number) => String(Number(rate.toPrecision(3)));

function headlineOf({ tokensPerSecond: rate, requests }: Streaming): string {
  if (requests === 0) return t('No model call here, so nothing streams');
  if (!rate) return t('The speed of the answers is not recorded');
  const median = formatRate(rate.p50);
  if (rate.p5 === null) return t('Answers stream at {median} tokens a second', { median });
  return t('Answers stream at {median} tokens a second, and the slowest 5% at {slow}', {
    median,
    slow: formatRate(rate.p5),
  });
}

function Gaps({ gaps }: { gaps: Streaming['gaps'] }) {
  const label = t('Number of gaps by length');
  if (!gaps)
    return (
      <div class="chart empty">
        <Note>{t(PLOT_KINDS.stalls.whenEmpty)}</Note>
      </div>
    );
  const y = { domain: [0, Math.max(...gaps.bins.map(({ count }) => count))] as const, log: false };
  return (
    <>
      <Chart
        label={label}
        plot={{ x: gaps.axis, y, bins: gaps.bins, dots: [], trend: [] }}
        xUnit="ms"
        guides={[]}
        hasSelection={false}
        region={null}
      />
      <div class="legend small">
        <span>{label}</span>
        <span>{t('from {count} requests', { count: formatCount(gaps.requests) })}</span>
        {gaps.axis.log && <span>{t('log scale')}</span>}
      </div>
    </>
  );
}

export function StreamingTab({ view, counts }: TabProps) {
  const answer = useQuery('streaming', { ...subsetOf(view), selection: null });
  const streaming = answer.data;
  if (!streaming) return <Waiting answer={answer} />;
  const { tokensPerSecond: rate, requests } = streaming;
  if (requests === 0) return <h1>{headlineOf(streaming)}</h1>;
  return (
    <>
      <div>
        <h1>{headlineOf(streaming)}</h1>
        <p class="subline">
          {t('tokens a second = (output tokens − 1) ÷ (last content − first content)')}
          {rate && ` · ${t('known for {share} of the requests', { share: formatShare(rate.known / requests) })}`}
        </p>
      </div>
      <div class="columns">
        <Section title={t('After the first token')}>
          <MetricTable rows={streaming.metrics} requests={requests} />
        </Section>
        <Section title={t(PLOT_KINDS.tokenTime.title)}>
          <RequestPlot view={view} plot="tokenTime" />
        </Section>
        <Section title={t('Gaps between chunks')}>
          <Gaps gaps={streaming.gaps} />
        </Section>
        <Section title={t(PLOT_KINDS.stalls.title)}>
          <RequestPlot view={view} plot="stalls" />
        </Section>
      </div>
      {counts.requestId !== null && <ChunkLines request={requestIn(view, counts.requestId)} />}
      <RequestTable view={view} counts={counts} />
    </>
  );
}
