/** A browser's own report of one request's timings, from the key press to the first paint. */
import { asNumber, type JsonObject } from '../json/values';
import { addNanos, momentToNanos, NS, toNanos } from '../time';
import type { RecordFormat } from './format';
import type { RecordWriter } from './writer';

function read(record: JsonObject, out: RecordWriter): void {
  const totalMs = asNumber(record.totalClientTTFT);
  if (totalMs === undefined || totalMs < 0) return out.note('incomplete');
  const startNs = momentToNanos(record.timestamp);
  const withNumbers = Object.entries(record).map(([key, value]): [string, unknown] => [
    key,
    /(Ms|TTFT)$/.test(key) ? asNumber(value) : value,
  ]);
  out.add({
    type: 'beacon',
    name: 'beacon',
    kind: 'client',
    startNs: startNs ?? 0n,
    endNs: addNanos(startNs ?? 0n, toNanos(totalMs, NS.millis)),
    hasNoClock: startNs === undefined,
    attributes: Object.fromEntries(withNumbers),
  });
}

export const beacon: RecordFormat = {
  name: 'beacon',
  containers: ['data', 'beacons'],
  recognises: (record) => 'totalClientTTFT' in record,
  read,
};
