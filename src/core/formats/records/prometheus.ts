/** The series in a reply of Prometheus's API: `values` in a matrix, and one `value` in a vector. */
import { isKeptMetric } from '../../store/series-table';
import { asNumber, asObject, asText, isObject } from '../json/values';
import { kindByName } from '../metrics/exposition';
import { nameFromFile } from '../metrics/unnamed';
import type { RecordFormat } from './format';

export const prometheus: RecordFormat = {
  name: 'prometheus',
  containers: ['data', 'result'],
  recognises: (record) =>
    isObject(record.metric) && ['values', 'value', 'histograms', 'histogram'].some((key) => Array.isArray(record[key])),
  read(record, out) {
    const { __name__: written, ...rest } = asObject(record.metric);
    const labels = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, asText(value)]));
    // `rate()` and arithmetic drop the name.
    const name = asText(written) || nameFromFile(out.path);
    if (!isKeptMetric(name)) return;

    function add(suffix: string, points: unknown, valueOf: (value: unknown) => unknown): void {
      const kind = written ? kindByName(name + suffix) : 'gauge';
      const writer = out.series({ name: name + suffix, labels, kind, isFreeText: !/^[\w:.]+$/.test(asText(written)) });
      for (const point of points as unknown[]) {
        const [time, value] = Array.isArray(point) ? point : [];
        const seconds = asNumber(time);
        if (seconds === undefined) out.note('incomplete');
        else writer.add(seconds * 1000, asNumber(valueOf(value)) ?? NaN);
      }
    }

    const pointsIn = (many: unknown, one: unknown) => (Array.isArray(many) ? many : one ? [one] : undefined);
    const [values, histograms] = [pointsIn(record.values, record.value), pointsIn(record.histograms, record.histogram)];
    if (values) add('', values, (value) => value);
    for (const part of histograms ? ['sum', 'count'] : [])
      add(`_${part}`, histograms, (value) => asObject(value)[part]);
  },
};
