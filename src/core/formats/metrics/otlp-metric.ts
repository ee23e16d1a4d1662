/** One OTLP metric, parsed as JSON or converted from protobuf. A histogram is kept as its sum and its count. */
import { cached } from '../../lists';
import type { StoreBuilder } from '../../store/builder';
import type { Place } from '../../store/problems';
import type { SeriesWriter } from '../../store/series-table';
import type { Resource, SeriesHead } from '../../store/types';
import { memoized } from '../../text/memoized';
import { asNumber, asObject, asObjects, asText, type JsonObject } from '../json/values';
import { NS } from '../time';

const HISTOGRAMS = ['histogram', 'exponentialHistogram', 'summary'];
const NO_RECORDED_VALUE = 1;
const SCALES: Readonly<Record<string, number>> = { ms: 1e-3, us: 1e-6, ns: 1e-9, '%': 0.01 };

/** The resource attributes that tell one process from another, and the label that each becomes. */
const PROCESS_LABELS = {
  'service.name': 'service',
  'service.instance.id': 'instance',
  'host.name': 'host.name',
  'k8s.pod.name': 'k8s.pod.name',
  'container.id': 'container.id',
  'process.pid': 'process.pid',
};

const inSnakeCase = memoized((key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));

/** Protobuf's own printers write the keys in snake case. */
const field = (object: JsonObject, key: string): unknown => object[key] ?? object[inSnakeCase(key)];

const epochMsIn = (point: JsonObject, key: string) => (asNumber(field(point, key)) ?? 0) / NS.millis;

function labelsOf(point: JsonObject): Record<string, string> {
  const textOf = (value: unknown) => (typeof value === 'object' ? JSON.stringify(value) : String(value ?? ''));
  return Object.fromEntries(
    asObjects(point.attributes).map(({ key, value }) => [asText(key), textOf(Object.values(asObject(value))[0])]),
  );
}

const processes = new WeakMap<Resource, SeriesHead['labels']>();

const processLabelsOf = (resource: Resource): SeriesHead['labels'] =>
  Object.fromEntries(
    Object.entries(PROCESS_LABELS)
      .map(([key, label]) => [label, asText(resource.get(key))])
      .filter(([, value]) => value !== ''),
  );

const lastStarts = new WeakMap<SeriesWriter, number>();

function addPoint(writer: SeriesWriter, kind: SeriesHead['kind'], point: JsonObject, value: number): void {
  const [startEpochMs, epochMs] = [epochMsIn(point, 'startTimeUnixNano'), epochMsIn(point, 'timeUnixNano')];
  if (kind !== 'gauge' && startEpochMs > 0 && startEpochMs < epochMs) {
    // A delta says nothing of the time before its start. A counter with a new start has begun again from zero.
    if (kind === 'delta' && startEpochMs !== writer.untilEpochMs) writer.add(startEpochMs, NaN);
    const isNewStart = startEpochMs !== (lastStarts.get(writer) ?? startEpochMs);
    if (kind === 'counter' && isNewStart && startEpochMs > writer.untilEpochMs) writer.add(startEpochMs, 0);
    lastStarts.set(writer, startEpochMs);
  }
  writer.add(epochMs, Number(point.flags) & NO_RECORDED_VALUE ? NaN : value);
}

/** `resource` is an index into the store's resources. */
export function readOtlpMetric(builder: StoreBuilder, metric: JsonObject, resource: number, place: Place): void {
  const { file } = builder;
  const type = ['gauge', 'sum', ...HISTOGRAMS].find((key) => field(metric, key)) ?? '';
  const data = asObject(field(metric, type));
  const [name, unit] = [asText(metric.name), asText(metric.unit)];
  const scale = Object.hasOwn(SCALES, unit) ? SCALES[unit]! : 1;
  const isHistogram = HISTOGRAMS.includes(type);
  const isDelta = /^1$|DELTA/.test(asText(field(data, 'aggregationTemporality')));
  const kind = isDelta ? 'delta' : isHistogram || field(data, 'isMonotonic') === true ? 'counter' : 'gauge';
  const process = cached(processes, builder.tables.resources[resource]!, processLabelsOf);
  file.metrics++;
  for (const point of asObjects(field(data, 'dataPoints'))) {
    if (name === '' || epochMsIn(point, 'timeUnixNano') <= 0) {
      file.problems.note('incomplete', place);
      continue;
    }
    const labels = { ...process, ...labelsOf(point) };
    const add = (suffix: string, value: number) =>
      addPoint(builder.seriesWriter({ name: name + suffix, labels, kind }), kind, point, value);
    if (isHistogram) {
      // Writers leave out a count of 0.
      const count = asNumber(point.count) ?? 0;
      add('_sum', (asNumber(point.sum) ?? (count === 0 ? 0 : NaN)) * scale);
      add('_count', count);
    } else add('', (asNumber(field(point, 'asDouble') ?? field(point, 'asInt')) ?? NaN) * scale);
  }
}
