/** A day of an engine's metrics, as many and as varied as vLLM's, over the time of the simulated day. */
import { otlpLineOfPage } from '../../src/core/formats/metrics/page-to-otlp';
import { isOfUse } from '../../src/core/series/look-up';
import { FIRST_DAY_EPOCH_MS } from '../../src/core/simulate';
import { seededRandom } from '../../src/core/stats/random';

const DAY_S = 86_400;
/** What Prometheus is usually set to. */
const SCRAPE_S = 15;
const numbered = (count: number, name: string) => Array.from({ length: count }, (_, at) => `vllm:${name}_${at}`);

const GAUGES = [
  'vllm:num_requests_waiting',
  'vllm:num_requests_running',
  'vllm:kv_cache_usage_perc',
  ...numbered(17, 'gauge'),
];
const COUNTERS = ['num_preemptions', 'prefix_cache_hits', 'prefix_cache_queries', 'request_success']
  .map((name) => `vllm:${name}`)
  .concat(numbered(26, 'counter'))
  .map((name) => `${name}_total`);
const HISTOGRAMS = [
  'vllm:time_to_first_token_seconds',
  'vllm:request_queue_time_seconds',
  ...numbered(18, 'histogram'),
];
const BUCKETS = 20;
const NAMES = [...GAUGES, ...COUNTERS, ...HISTOGRAMS.flatMap((name) => [`${name}_sum`, `${name}_count`])];
const LABELS = 'engine="0",model_name="bench"';

const valueOf = (name: string, second: number, random: () => number) =>
  GAUGES.includes(name) ? Math.floor(1.1 * random()) : Math.floor((second + random()) * 0.3);

function pageAt(second: number, random: () => number, isWhole = true): string {
  const samples = NAMES.filter((name) => isWhole || isOfUse(name)).map(
    (name) => `${name}{${LABELS}} ${valueOf(name, second, random)}\n`,
  );
  const buckets = (isWhole ? HISTOGRAMS : []).flatMap((name) =>
    Array.from({ length: BUCKETS }, (_, at) => `${name}_bucket{${LABELS},le="${at}"} ${second}\n`),
  );
  return [...samples, ...buckets].join('');
}

const epochMsAt = (second: number) => FIRST_DAY_EPOCH_MS + second * 1000;

/** Each page has 490 lines, of which 400 are buckets. */
export function* savedPages(): Generator<string> {
  const random = seededRandom(1);
  for (let second = 0; second < DAY_S; second += SCRAPE_S)
    yield `# ${new Date(epochMsAt(second)).toISOString()}\n${pageAt(second, random)}`;
}

/** As `--scrape` writes them: the known metrics every second, and the others every 15. */
export function* scrapedPages(): Generator<string> {
  const random = seededRandom(1);
  for (let second = 0; second < DAY_S; second++) {
    const page = pageAt(second, random, second % SCRAPE_S === 0);
    yield `${otlpLineOfPage({ page, epochMs: epochMsAt(second), instance: 'gpu:8000' }, () => true)}\n`;
  }
}

/** As `pull` writes them: the known metrics, in a reply for each hour. */
export function* prometheusReplies(instances: number): Generator<string> {
  const random = seededRandom(1);
  for (let hour = 0; hour < DAY_S; hour += 3600) {
    const seconds = Array.from({ length: 3600 / SCRAPE_S }, (_, at) => hour + at * SCRAPE_S);
    const result = Array.from({ length: instances }, (_, instance) =>
      NAMES.filter(isOfUse).map((name) => ({
        metric: { __name__: name, instance: `gpu-${instance}:8000` },
        values: seconds.map((second) => [epochMsAt(second) / 1000 + instance / 10, `${valueOf(name, second, random)}`]),
      })),
    );
    yield `${JSON.stringify({ status: 'success', data: { resultType: 'matrix', result: result.flat() } })}\n`;
  }
}
