/** The columns that the request table can show. */
import { COUNT_KEYS, textOf } from '../../core/filter';
import { METRIC_KEYS, type RequestRecord } from '../../core/model/request';
import { message } from '../../core/text/message';
import { METRIC_NAMES } from '../../core/text/names';
import type { Cell, Column } from '../../protocol/replies';
import type { ColumnKey } from '../../protocol/view-state';
import type { Explorer } from './explorer';
import { groupKeys } from './groups';

export interface ColumnReader extends Column {
  cellOf(request: RequestRecord): Cell;
}

const LABEL = 'label:';
/** As many as fit beside the bar at the usual width. */
const USUAL_LABELS = 2;

const FIELDS: readonly Omit<ColumnReader, 'formula'>[] = [
  { key: 'start', title: message('Start (UTC)'), kind: 'time', cellOf: (request) => request.startEpochMs },
  { key: 'inputTokens', title: message('Input tokens'), kind: 'count', cellOf: (request) => request.inputTokens },
  {
    key: 'outputTokens',
    title: message('Output tokens'),
    kind: 'count',
    cellOf: (request) => request.outputTokens,
  },
  { key: 'documents', title: message('Documents'), kind: 'count', cellOf: (request) => request.documentCount },
  { key: 'rounds', title: message('Rounds'), kind: 'count', cellOf: (request) => request.rounds || null },
  { key: 'session', title: message('Session'), kind: 'text', cellOf: (request) => request.session },
  { key: 'turn', title: message('Turn'), kind: 'count', cellOf: (request) => request.turn },
  { key: 'status', title: message('Status'), kind: 'text', cellOf: (request) => request.status },
  { key: 'id', title: message('Id'), kind: 'text', cellOf: (request) => request.id },
];

export function columnOf(key: ColumnKey): ColumnReader | undefined {
  if (key.startsWith(LABEL)) {
    const title = key.slice(LABEL.length);
    return { key, title, kind: 'text', formula: null, cellOf: (request) => textOf(request, title) };
  }
  const metric = METRIC_KEYS.find((name) => name === key);
  if (metric) {
    const { name, formula } = METRIC_NAMES[metric];
    return {
      key,
      title: message(name),
      kind: 'measure',
      formula: message(formula),
      cellOf: (request) => request.metric(metric),
    };
  }
  const field = FIELDS.find((other) => other.key === key);
  return field && { ...field, formula: null };
}

export const describeColumn = ({ key, title, kind, formula }: Column): Column => ({ key, title, kind, formula });

/** The usual columns are those in which this set's requests differ. */
export function columns(explorer: Explorer): { available: Column[]; usual: ColumnKey[] } {
  return explorer.remember('columns', [], () => {
    const labels = groupKeys(explorer, { filter: '' });
    const columnKey = ({ key }: { key: string }) => (COUNT_KEYS.includes(key) ? key : LABEL + key);
    const keys = [...new Set([...FIELDS.map(({ key }) => key), ...METRIC_KEYS, ...labels.map(columnKey)])];
    const varied = labels
      .filter(({ key, values }) => values > 1 && key !== 'route')
      .sort((a, b) => Number(COUNT_KEYS.includes(b.key)) - Number(COUNT_KEYS.includes(a.key)))
      .slice(0, USUAL_LABELS);
    const hasTokens = explorer.set.requests.some((request) => request.inputTokens !== null);
    const hasStarts = explorer.set.requests.some((request) => request.startEpochMs !== null);
    return {
      available: keys.map((key) => describeColumn(columnOf(key)!)),
      usual: [
        ...(hasTokens ? ['inputTokens'] : []),
        ...varied.map(columnKey),
        ...(varied.length < USUAL_LABELS && hasStarts ? ['start'] : []),
      ],
    };
  });
}
