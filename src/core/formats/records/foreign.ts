/** Well-known formats that are not read. Each is recognised only so that it can be refused by its name. */
import type { ProblemKind } from '../../store/problems';
import { asText, dig, type JsonObject } from '../json/values';
import type { RecordFormat } from './format';

const hasAll = (record: JsonObject, ...keys: string[]) => keys.every((key) => key in record);

const refused = (name: ProblemKind, recognises: RecordFormat['recognises']): RecordFormat => ({
  name,
  containers: [],
  recognises,
  read: (_, out) => out.note(name),
});

export const FOREIGN_FORMATS: readonly RecordFormat[] = [
  refused(
    'sentry',
    (record) =>
      (hasAll(record, 'start_timestamp', 'timestamp') && ('op' in record || 'description' in record)) ||
      ('event_id' in record && ['start_timestamp', 'contexts', 'transaction', 'sdk'].some((key) => key in record)) ||
      (hasAll(record, 'eventID', 'startTimestamp') && 'entries' in record),
  ),
  refused(
    'datadog',
    (record) =>
      (typeof record.resource === 'string' && hasAll(record, 'span_id', 'service', 'start')) ||
      (record.type === 'spans' && dig(record, 'attributes', 'resource_name') !== undefined) ||
      dig(record, 'trace', 'root_id') !== undefined,
  ),
  refused(
    'xray',
    (record) =>
      'Segments' in record ||
      'TraceSummaries' in record ||
      dig(record, 'Traces', 0, 'Segments') !== undefined ||
      ('start_time' in record && 'id' in record && /^1-[\da-f]{8}-[\da-f]{24}$/.test(asText(record.trace_id))),
  ),
  refused(
    'k6',
    (record) =>
      ('metric' in record && (record.type === 'Point' || record.type === 'Metric')) ||
      hasAll(record, 'root_group', 'metrics') ||
      hasAll(record, 'metric_name', 'metric_value', 'scenario'),
  ),
];
