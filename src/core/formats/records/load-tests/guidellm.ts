/** GuideLLM's `benchmarks.json`. Each benchmark is one run, and each version has moved its fields. */
import type { Load, StatusCounts } from '../../../model/load-run';
import { amountIn, asAmount, asObject, asText, dig, listIn, textIn, type JsonObject } from '../../json/values';
import { NS, toNanos } from '../../time';
import type { Envelope } from '../envelope';
import type { RecordFormat } from '../format';
import type { OpenRun, RecordWriter } from '../writer';
import { addRequest, failureOf, positiveMs, runIn, statedLoad, type GeneratedRequest } from './request';

/** By the list that a request stands in. The last two are 0.1's. */
const STATUSES = new Map<string | undefined, GeneratedRequest['status']>([
  ['successful', 'ok'],
  ['errored', 'error'],
  ['incomplete', 'cancelled'],
  ['results', 'ok'],
  ['errors', 'error'],
]);

type Times = Omit<GeneratedRequest, 'status'>;

/** From epoch seconds to the ms since `start`. */
const since = (start: unknown) => (moment: unknown) => {
  const [startSeconds, momentSeconds] = [asAmount(start), asAmount(moment)];
  return startSeconds && momentSeconds ? asAmount((momentSeconds - startSeconds) * 1000) : undefined;
};

const startNsOf = (start: unknown) => (asAmount(start) ? toNanos(start, NS.seconds) : undefined);

/** From 0.4 on. */
function fromStats(record: JsonObject): Times {
  const timings = asObject(dig(record, 'info', 'timings'));
  const start = timings.request_start ?? timings.resolve_start;
  const msOf = since(start);
  const firstTextMs = msOf(timings.first_output_token_iteration);
  return {
    failure: failureOf(dig(record, 'info', 'error')),
    startNs: startNsOf(start),
    endMs: msOf(timings.request_end ?? timings.resolve_end),
    firstTokenMs: msOf(timings.first_token_iteration) ?? amountIn(record, 'time_to_first_token_ms'),
    firstTextMs,
    lastTokenMs: msOf(timings.last_token_iteration),
    sentLateMs: since(timings.targeted_start)(start),
    inputTokens: amountIn(record, 'prompt_tokens'),
    cachedTokens: amountIn(record, 'input_metrics', 'cached_tokens'),
    outputTokens: amountIn(record, 'output_tokens'),
    isOnlyReasoning:
      timings.first_output_token_iteration === null &&
      !record.output &&
      !record.tool_calls &&
      !!record.reasoning_output,
    session: textIn(record, 'info', 'conversation_id'),
  };
}

/** 0.2 and 0.3. */
function fromTextResponse(record: JsonObject): Times {
  const msOf = since(record.start_time);
  return {
    failure: failureOf(record.error),
    startNs: startNsOf(record.start_time),
    endMs: msOf(record.end_time),
    firstTokenMs: msOf(record.first_token_time),
    lastTokenMs: msOf(record.last_token_time),
    sentLateMs: since(dig(record, 'scheduler_info', 'targeted_start_time'))(record.start_time),
    inputTokens: amountIn(record, 'prompt_tokens'),
    outputTokens: amountIn(record, 'output_tokens'),
  };
}

/** 0.1, where `first_token_time` is a length and not a moment. */
const fromResult = (record: JsonObject): Times => ({
  failure: failureOf(record.message),
  startNs: startNsOf(record.start_time),
  endMs: since(record.start_time)(record.end_time),
  firstTokenMs: positiveMs(record.first_token_time),
  chunkGapsMs: listIn(record, 'decode_times', 'data').map((gap) => positiveMs(gap) ?? 0),
  inputTokens: amountIn(record, 'prompt_token_count'),
  outputTokens: amountIn(record, 'output_token_count'),
});

function versionOf(record: JsonObject): ((record: JsonObject) => Times) | undefined {
  if (record.type_ === 'generative_request_stats') return fromStats;
  if (/^generative_text_(response|error)$/.test(asText(record.type_))) return fromTextResponse;
  const isResult = 'decode_times' in record || 'message' in record;
  return isResult && dig(record, 'request', 'prompt') !== undefined ? fromResult : undefined;
}

function loadOf(benchmark: JsonObject): Load | undefined {
  const strategy = dig(benchmark, 'config', 'strategy') ?? dig(benchmark, 'args', 'strategy');
  const kind = dig(strategy, 'type_') ?? benchmark.mode;
  if (kind === 'synchronous') return { concurrency: 1 };
  // Its max_concurrency is a safety limit, far above what the other strategies reach.
  if (kind === 'throughput') return { rate: Infinity };
  return statedLoad(dig(strategy, 'rate') ?? benchmark.rate, dig(strategy, 'streams'));
}

function madeOf(benchmark: JsonObject): StatusCounts | undefined {
  const totals = benchmark.request_totals ?? dig(benchmark, 'metrics', 'request_totals');
  const count = (list: string) => amountIn(totals, list) ?? 0;
  return totals ? { ok: count('successful'), error: count('errored'), cancelled: count('incomplete') } : undefined;
}

function settle({ run }: OpenRun, benchmark: JsonObject): void {
  const durationSeconds = amountIn(benchmark, 'duration');
  run.load = loadOf(benchmark);
  run.made = madeOf(benchmark);
  run.model =
    textIn(benchmark, 'config', 'backend', 'model') ??
    textIn(benchmark, 'benchmarker', 'backend', 'model') ??
    textIn(benchmark, 'worker', 'backend_model');
  run.servedRate = durationSeconds ? (run.made ?? run.listed).ok / durationSeconds : undefined;
  // 0.1 gives no duration, and its sweeps begin with the synchronous run.
  if (run.load?.concurrency === 1) run.servedRate ??= 0;
}

function read(record: JsonObject, out: RecordWriter, envelope: Envelope): void {
  const [timesOf, status] = [versionOf(record), STATUSES.get(envelope.listKey)];
  if (!timesOf) return out.note('guidellm');
  if (!status) return out.note('incomplete');
  const benchmark = envelope.key === 'requests' ? envelope.parent! : envelope;
  const open = runIn(benchmark, out, 'guidellm', (own) => settle(own, benchmark.fields));
  const times = timesOf(record);
  const isWhole =
    status === 'ok' &&
    (times.firstTokenMs ?? times.lastTokenMs) === undefined &&
    times.endMs !== undefined &&
    Boolean(times.outputTokens);
  addRequest(out, open, { ...times, status, isWhole });
}

export const guideLlm: RecordFormat = {
  name: 'guidellm',
  containers: [
    'benchmarks',
    'benchmarks.requests',
    'requests.successful',
    'requests.errored',
    'requests.incomplete',
    'benchmarks.results',
    'benchmarks.errors',
  ],
  // A benchmark comes here only if none of its requests did.
  recognises: (record) => versionOf(record) !== undefined || record.type_ === 'generative_benchmark',
  read,
};
