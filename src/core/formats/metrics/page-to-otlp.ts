/** A /metrics page as one line of OTLP JSON, so that it can stand among the traces in one file. */
import { groupInto } from '../../lists';
import { isKeptMetric } from '../../store/series-table';
import { keyValues } from '../otlp/writing';
import { PageTypes, sampleIn } from './exposition';

const CUMULATIVE = 2;

export interface Scrape {
  readonly page: string;
  readonly epochMs: number;
  /** The host and port, as Prometheus would label it. */
  readonly instance: string;
}

/** Nothing where the page holds no wanted metric. */
export function otlpLineOfPage(
  { page, epochMs, instance }: Scrape,
  isWanted: (name: string) => boolean,
): string | undefined {
  const types = new PageTypes();
  const samples = page.split('\n').flatMap((line) => {
    types.note(line);
    const sample = sampleIn(line);
    const isKept = sample && Number.isFinite(sample.value) && isKeptMetric(sample.name) && isWanted(sample.name);
    return isKept ? { ...types.headOf(sample), value: sample.value } : [];
  });
  if (samples.length === 0) return undefined;
  const timeUnixNano = `${Math.round(epochMs)}000000`;
  const metrics = Array.from(
    groupInto(samples, ({ name }) => name),
    ([name, own]) => {
      const dataPoints = own.map(({ labels, value }) => ({
        attributes: keyValues(labels),
        timeUnixNano,
        asDouble: value,
      }));
      return own[0]!.kind === 'gauge'
        ? { name, gauge: { dataPoints } }
        : { name, sum: { dataPoints, aggregationTemporality: CUMULATIVE, isMonotonic: true } };
    },
  );
  const resource = { attributes: keyValues({ 'service.instance.id': instance }) };
  return JSON.stringify({ resourceMetrics: [{ resource, scopeMetrics: [{ scope: { name: 'ttft-lens' }, metrics }] }] });
}
