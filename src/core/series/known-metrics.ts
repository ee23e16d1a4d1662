/** The one table from each engine's and runtime's metric names to what they mean. */
import type { Use } from '../model/series';

export interface KnownMetric {
  /** As its producer writes it. A histogram is named without `_sum` or `_count`. */
  readonly name: string;
  readonly use: Use;
  /** A histogram holds durations. */
  readonly kind: 'gauge' | 'counter' | 'histogram';
  /** The counter of which this one counts a part. */
  readonly outOf?: string;
  /** What Prometheus appends to an OpenTelemetry name for its unit. */
  readonly suffix?: string;
  /** What the engine's own Grafana dashboard calls it. */
  readonly legend?: string;
}

const gauge = (name: string, use: Use, suffix?: string): KnownMetric => ({ name, use, kind: 'gauge', suffix });
const counter = (name: string, use: Use, outOf?: string): KnownMetric => ({ name, use, kind: 'counter', outOf });
const histogram = (name: string, use: Use, suffix?: string): KnownMetric => ({ name, use, kind: 'histogram', suffix });

/** Where one process has several with the same use, the first listed counts, so a new name stands before its old one. */
export const KNOWN_METRICS: readonly KnownMetric[] = [
  { ...gauge('vllm:num_requests_waiting', 'waiting'), legend: 'Num Waiting' },
  { ...gauge('vllm:num_requests_running', 'running'), legend: 'Num Running' },
  { ...gauge('vllm:kv_cache_usage_perc', 'kv-cache'), legend: 'GPU Cache Usage' },
  gauge('vllm:gpu_cache_usage_perc', 'kv-cache'),
  counter('vllm:num_preemptions_total', 'preemptions'),
  counter('vllm:prefix_cache_hits_total', 'prefix-cache', 'vllm:prefix_cache_queries_total'),
  counter('vllm:gpu_prefix_cache_hits_total', 'prefix-cache', 'vllm:gpu_prefix_cache_queries_total'),
  gauge('vllm:gpu_prefix_cache_hit_rate', 'prefix-cache'),
  counter('vllm:time_to_first_token_seconds_count', 'admitted'),
  counter('vllm:request_success_total', 'finished'),
  histogram('vllm:request_queue_time_seconds', 'queue-time'),
  histogram('vllm:time_in_queue_requests', 'queue-time'),

  gauge('sglang:num_queue_reqs', 'waiting'),
  gauge('sglang:num_running_reqs', 'running'),
  gauge('sglang:token_usage', 'kv-cache'),
  counter('sglang:num_retracted_requests_total', 'preemptions'),
  // Not the gauge `cache_hit_rate`, which describes only the last batch.
  counter('sglang:cached_tokens_total', 'prefix-cache', 'sglang:prompt_tokens_total'),
  counter('sglang:time_to_first_token_seconds_count', 'admitted'),
  histogram('sglang:queue_time_seconds', 'queue-time'),

  gauge('tgi_queue_size', 'waiting'),
  gauge('tgi_batch_current_size', 'running'),
  counter('tgi_request_queue_duration_count', 'finished'),
  histogram('tgi_request_queue_duration', 'queue-time'),

  gauge('llamacpp:requests_deferred', 'waiting'),
  gauge('llamacpp:requests_processing', 'running'),
  gauge('llamacpp:kv_cache_usage_ratio', 'kv-cache'),

  gauge('nodejs.eventloop.delay.p99', 'event-loop-delay', '_seconds'),
  gauge('nodejs.eventloop.delay.max', 'event-loop-delay', '_seconds'),
  gauge('nodejs.eventloop.delay.p90', 'event-loop-delay', '_seconds'),
  gauge('nodejs.eventloop.delay.mean', 'event-loop-delay', '_seconds'),
  gauge('nodejs_eventloop_lag_p99_seconds', 'event-loop-delay'),
  gauge('nodejs_eventloop_lag_seconds', 'event-loop-delay'),
  histogram('go.schedule.duration', 'event-loop-delay', '_seconds'),

  histogram('v8js.gc.duration', 'gc-pause', '_seconds'),
  histogram('nodejs_gc_duration_seconds', 'gc-pause'),
  histogram('jvm.gc.duration', 'gc-pause', '_seconds'),
  histogram('go.memory.gc.pause.duration', 'gc-pause', '_seconds'),

  histogram('db.client.connection.wait_time', 'pool-wait', '_seconds'),
  histogram('db.client.connections.wait_time', 'pool-wait', '_milliseconds'),
  gauge('db.client.connection.pending_requests', 'pool-pending'),
  gauge('db.client.connections.pending_requests', 'pool-pending'),
];

function prometheusNamesOf({ name, kind, outOf, suffix = '' }: KnownMetric): string[] {
  const written = name.replaceAll('.', '_') + suffix;
  if (kind === 'histogram') return [`${written}_sum`, `${written}_count`];
  return outOf ? [written, outOf] : [written];
}

/**
 * Every name that is of use, as a Prometheus server holds it. SGLang's router and the OpenTelemetry Collector turn the
 * colon after an engine's name into an underscore, so those are listed both ways.
 */
export const PROMETHEUS_NAMES: readonly string[] = [
  ...new Set(KNOWN_METRICS.flatMap(prometheusNamesOf).flatMap((name) => [name, name.replace(':', '_')])),
];
