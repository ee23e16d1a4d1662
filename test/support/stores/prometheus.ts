import { standIn } from './stand-in';

export const WAITING = { __name__: 'vllm:num_requests_waiting', job: 'vllm', instance: 'gpu-1:8000' };

/** Holds one series of `[epochMs, value]`, and answers only for raw samples. */
export function prometheusStandIn(samples, { mostSamples = Infinity } = {}) {
  return standIn((path, { query, time }) => {
    if (path !== '/api/v1/query') return undefined;
    const fromMs = (time - Number(/\[(\d+)s\]$/.exec(query)[1])) * 1000;
    const found = samples.filter(([ms]) => query.includes(WAITING.__name__) && ms > fromMs && ms <= time * 1000);
    if (found.length > mostSamples)
      return [
        422,
        { status: 'error', error: 'query processing would load too many samples into memory in query execution' },
      ];
    const result =
      found.length > 0 ? [{ metric: WAITING, values: found.map(([ms, value]) => [ms / 1000, `${value}`]) }] : [];
    return { status: 'success', data: { resultType: 'matrix', result } };
  });
}
