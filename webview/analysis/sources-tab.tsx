import { format } from 'd3';
import type { ComponentChildren } from 'preact';
import type { MarkKey } from '../../src/core/model/timeline';
import { formatCount, formatMs, formatShare } from '../../src/core/text/numbers';
import { fileName } from '../../src/core/views/problems';
import type { SourcesView } from '../../src/protocol/replies';
import { MAIN_SET } from '../../src/protocol/view-state';
import { Icon, Link } from '../components/controls';
import { More, Note, Section, Waiting } from '../components/section';
import { Table, TableRow } from '../components/table';
import { useQuery } from '../hooks/use-query';
import { act } from '../host';
import { t, words } from '../language';
import { MARK_NAMES } from '../waterfall/marks';

type Props = { readonly sources: SourcesView };

const Counts = ({ headers, rows }: { headers: string[]; rows: ComponentChildren[][] }) => (
  <Table headers={headers}>
    {rows.map(([name, ...cells]) => (
      <TableRow name={name} figures={cells.map((cell) => (typeof cell === 'number' ? formatCount(cell) : cell))} />
    ))}
  </Table>
);

const FileName = ({ path }: { path: string }) => <span data-tip={path}>{fileName(path)}</span>;

const formatBytes = (bytes: number) => `${format('.3~s')(bytes).replace(/[\d.]+/, '$& ')}B`;

function Files({ sources: { files } }: Props) {
  const kinds = [
    ['spans', t('Spans')],
    ['harEntries', t('HAR entries')],
    ['beacons', t('Beacons')],
    ['loadRequests', t('Requests')],
    ['logs', t('Logs')],
    ['metrics', t('Metrics')],
  ] as const;
  const found = kinds.filter(([kind]) => files.items.some((file) => file[kind] > 0));
  return (
    <Section title={t('Files')} actions={<Link onClick={() => act('addFiles')}>{t('Add files…')}</Link>}>
      <Counts
        headers={[t('File'), t('Format'), t('Size'), ...found.map(([, title]) => title)]}
        rows={files.items.map((file) => [
          <FileName path={file.path} />,
          file.format,
          formatBytes(file.bytes),
          ...found.map(([kind]) => file[kind]),
        ])}
      />
      <More list={files} />
    </Section>
  );
}

function Problems({ sources: { problems } }: Props) {
  return (
    <Section title={t('Problems')}>
      {problems.total === 0 && <Note>{t('Nothing was skipped, repaired or cut off.')}</Note>}
      {problems.items.map(({ path, message }) => (
        <p class="problem">
          <Icon name="warning" />{' '}
          <b>
            <FileName path={path} />
          </b>{' '}
          {words(message)}
        </p>
      ))}
      <More list={problems} />
    </Section>
  );
}

function Marks({ sources: { marks, modelRequests } }: Props) {
  const share = (count: number) => (count === 0 ? <span class="muted">–</span> : formatShare(count / modelRequests));
  const rows = (Object.keys(MARK_NAMES) as MarkKey[]).map((key) => [
    <>
      {key} <span class="muted">{t(MARK_NAMES[key])}</span>
    </>,
    share(marks[key].exact),
    share(marks[key].bounded),
  ]);
  return (
    <Section title={t('Marks known')}>
      {modelRequests === 0 ? (
        <Note>{t('No request has a model call.')}</Note>
      ) : (
        <Counts headers={[t('Mark'), t('Exactly'), t('As a bound')]} rows={rows} />
      )}
    </Section>
  );
}

function Producers({ sources: { producers } }: Props) {
  return (
    <Section
      title={t('Producers')}
      actions={<Link onClick={() => act('editSettings')}>{t('Map your own names')}</Link>}
    >
      {producers.length === 0 ? (
        <Note>{t('No known instrumentation was recognised.')}</Note>
      ) : (
        <Counts headers={[t('Producer'), t('Spans')]} rows={producers.map(({ title, spans }) => [title, spans])} />
      )}
    </Section>
  );
}

function Joins({ sources: { joins, counts } }: Props) {
  const rows = [
    [t('By traceparent'), joins.traceparent],
    [t('By request id'), joins.requestId],
    [t('By response id'), joins.responseId],
    [t('Model requests with no trace'), joins.unjoined],
  ];
  return (
    <Section title={t('HAR joined with traces')}>
      {counts.harEntries > 0 && counts.spans > 0 ? (
        <Counts headers={[t('Joined'), t('HAR entries')]} rows={rows} />
      ) : (
        <Note>
          {t('Open a HAR together with traces of the same requests to follow them from the browser to the model.')}
        </Note>
      )}
    </Section>
  );
}

function Clocks({ sources: { clockOffsets } }: Props) {
  const rows = clockOffsets.items.map(({ caller, callee, offsetMs, requests }) => [
    `${caller} → ${callee}`,
    formatMs(offsetMs),
    requests,
  ]);
  return (
    <Section title={t('Clock offsets')}>
      {rows.length > 0 && <Counts headers={[t('Services'), t('Median offset'), t('Requests')]} rows={rows} />}
      <More list={clockOffsets} />
      <Note>
        {rows.length > 0
          ? t('They only move spans in the drawing. No duration depends on them.')
          : t("No service's spans fall outside its caller's.")}
      </Note>
    </Section>
  );
}

export function SourcesTab() {
  const answer = useQuery('sources', { set: MAIN_SET });
  const sources = answer.data;
  if (!sources) return <Waiting answer={answer} />;
  const { traces, spans, harEntries } = sources.counts;
  return (
    <>
      <div>
        <h1>
          {t('{count} of {all} requests have a model call', {
            count: formatCount(sources.modelRequests),
            all: formatCount(sources.requests),
          })}
        </h1>
        <p class="subline">
          {t('Traces: {traces} · Spans: {spans} · HAR entries: {entries}', {
            traces: formatCount(traces),
            spans: formatCount(spans),
            entries: formatCount(harEntries),
          })}
        </p>
      </div>
      <Files sources={sources} />
      <Problems sources={sources} />
      <div class="columns">
        <Marks sources={sources} />
        <Producers sources={sources} />
        <Joins sources={sources} />
        <Clocks sources={sources} />
      </div>
    </>
  );
}
