/** AIPerf's `profile_export.jsonl`. The model and the load that was set are only in the `…_aiperf.json` beside it. */
import { cached } from '../../../lists';
import {
  amountIn,
  asAmount,
  asObject,
  asObjects,
  asText,
  dig,
  isObject,
  listIn,
  textIn,
  type JsonObject,
} from '../../json/values';
import { NS, toNanos } from '../../time';
import type { RecordFormat } from '../format';
import type { OpenRun, RecordWriter } from '../writer';
import { observedLoad } from './observed-load';
import { addRequest, failureOf, runIn, statedLoad, type GeneratedRequest } from './request';

const MS_PER_UNIT = new Map(Object.entries({ ns: 1e-6, us: 1e-3, ms: 1, s: 1000, sec: 1000, seconds: 1000 }));
const CANCELLED = 499;

/** The second is its name in files from before late 2025. */
const START_KEYS = ['request_start_ns', 'timestamp_ns'] as const;

/** The raw export repeats the requests with their payloads, and has no metrics. */
const isRequest = (record: JsonObject) =>
  START_KEYS.some((key) => key in asObject(record.metadata)) &&
  (isObject(record.metrics) || (isObject(record.error) && !('responses' in record)));

const isSummary = (record: JsonObject) =>
  'aiperf_version' in record
    ? 'request_count' in record || 'input_config' in record
    : !!dig(record, 'input_config', 'loadgen');

const msBetween = (fromNs: bigint | undefined, toNs: bigint | undefined) =>
  fromNs === undefined || toNs === undefined || toNs < fromNs ? undefined : Number(toNs - fromNs) / NS.millis;

const timesOfRun = new WeakMap<OpenRun, { startsMs: number[]; endsMs: number[] }>();
const timesOf = (open: OpenRun) => cached(timesOfRun, open, () => ({ startsMs: [], endsMs: [] }));

function settle(open: OpenRun): void {
  const { startsMs, endsMs } = timesOf(open);
  Object.assign(open.run, observedLoad(startsMs, endsMs));
}

function statusOf(record: JsonObject): GeneratedRequest['status'] {
  if (dig(record, 'metadata', 'was_cancelled') === true || dig(record, 'error', 'code') === CANCELLED)
    return 'cancelled';
  return record.error ? 'error' : 'ok';
}

function readRequest(record: JsonObject, out: RecordWriter): void {
  const [metadata, metrics] = [asObject(record.metadata), asObject(record.metrics)];
  const open = runIn(out.file, out, 'aiperf', settle);
  if (metadata.benchmark_phase === 'warmup') return void open.run.warmUps++;

  const countOf = (name: string) => amountIn(metrics, name, 'value');
  const unitOf = (name: string) => MS_PER_UNIT.get(textIn(metrics, name, 'unit') ?? 'ms');
  const msOf = (name: string) => asAmount((countOf(name) ?? NaN) * (unitOf(name) ?? NaN));
  const times = ['time_to_first_token', 'ttft', 'time_to_first_output_token', 'request_latency'];
  if (times.some((name) => countOf(name) !== undefined && !unitOf(name))) return out.note('incomplete');

  const startNs = toNanos(metadata[START_KEYS[0]] ?? metadata[START_KEYS[1]], NS.nanos);
  const lastTokenMs = msOf('request_latency');
  const endMs = msBetween(startNs, toNanos(metadata.request_end_ns, NS.nanos)) ?? lastTokenMs;
  if (startNs !== undefined && endMs !== undefined) {
    timesOf(open).startsMs.push(Number(startNs) / NS.millis);
    timesOf(open).endsMs.push(Number(startNs) / NS.millis + endMs);
  }
  const [firstTokenMs, firstTextMs] = [msOf('time_to_first_token') ?? msOf('ttft'), msOf('time_to_first_output_token')];
  const code = dig(record, 'error', 'code');
  const reasoningTokens = countOf('reasoning_token_count');
  const gapUnitMs = unitOf('inter_chunk_latency');
  addRequest(out, open, {
    status: statusOf(record),
    failure: record.error
      ? failureOf(`${asText(dig(record, 'error', 'type'))} ${asText(dig(record, 'error', 'message'))}`, code)
      : undefined,
    startNs,
    endMs,
    firstTokenMs,
    firstTextMs,
    lastTokenMs,
    chunkGapsMs: gapUnitMs
      ? listIn(metrics, 'inter_chunk_latency', 'value').map((gap) => (asAmount(gap) ?? 0) * gapUnitMs)
      : undefined,
    sentLateMs: msBetween(toNanos(metadata.credit_issued_ns, NS.nanos), startNs),
    dnsMs: msOf('http_req_dns_lookup'),
    connectMs: countOf('http_req_connection_reused') === 1 ? 0 : msOf('http_req_connecting'),
    inputTokens: countOf('usage_prompt_tokens') ?? countOf('input_sequence_length') ?? countOf('error_isl'),
    cachedTokens: countOf('usage_prompt_cache_read_tokens'),
    outputTokens: countOf('output_sequence_length') ?? countOf('output_token_count'),
    reasoningTokens,
    isWhole: firstTokenMs === undefined && lastTokenMs !== undefined,
    isOnlyReasoning: firstTextMs === undefined && Boolean(reasoningTokens) && !countOf('output_token_count'),
    session: textIn(metadata, 'x_correlation_id'),
  });
}

function readSummary({ input_config: config }: JsonObject, out: RecordWriter): void {
  // Newer versions have phases in the place of `loadgen`. Several of those have no one load.
  const phases = asObjects(dig(config, 'phases')).filter(({ kind, name }) => (kind ?? name) !== 'warmup');
  const set = phases.length === 1 ? phases[0]! : asObject(dig(config, 'loadgen'));
  const load = statedLoad(set.request_rate ?? set.rate, set.concurrency);
  const models = listIn(config, 'endpoint', 'model_names');
  out.noteRunSummary({ tool: 'aiperf', model: models.length === 1 ? textIn(models, 0) : undefined, load });
}

export const aiperf: RecordFormat = {
  name: 'aiperf',
  containers: [],
  recognises: (record) => isRequest(record) || isSummary(record),
  read: (record, out) => (isRequest(record) ? readRequest : readSummary)(record, out),
};
