/** What vLLM's and SGLang's benchmarks share: one object for a run, with a list for each field of its requests. */
import type { LoadTool } from '../../../model/load-run';
import { amountIn, asAmount, dig, listIn, type JsonObject } from '../../json/values';
import { NS, toNanos } from '../../time';
import type { RecordFormat } from '../format';
import type { RecordWriter } from '../writer';
import { addRequest, failureOf, positiveMs, type GeneratedRequest } from './request';

/** A monotonic clock counts from the machine's start, and so stays below this many seconds. */
const EARLIEST_EPOCH_SECONDS = 1e9;

/** Thousands of long answers make a run of hundreds of megabytes, nearly all in these. */
export const LONG_LISTS: RecordFormat['longLists'] = {
  itls: (gaps) => Float32Array.from(listIn(gaps), (seconds) => (asAmount(seconds) ?? 0) * 1000),
  generated_texts: () => null,
};

export const isServingRun = (record: JsonObject): boolean =>
  Array.isArray(record.ttfts) ||
  ('completed' in record && 'request_throughput' in record && ('request_rate' in record || 'median_ttft_ms' in record));

const gapsOf = (kept: unknown) => (kept instanceof Float32Array ? kept : new Float32Array());

function requestsOf(record: JsonObject): GeneratedRequest[] {
  const [ttfts, errors] = [listIn(record, 'ttfts'), listIn(record, 'errors')];
  // Some copies of the scripts list only the successes, and the errors apart.
  const errorAt = (at: number) => (errors.length === ttfts.length ? errors[at] : undefined);
  const requests = ttfts.map((seconds, at): GeneratedRequest => {
    const firstTokenMs = positiveMs(seconds);
    const chunkGapsMs = gapsOf(dig(record, 'itls', at));
    const lastChunkMs = firstTokenMs && chunkGapsMs.reduce((sum, ms) => sum + ms, firstTokenMs);
    const hasGaps = Array.isArray(record.itls) && !errorAt(at);
    return {
      status: errorAt(at) ? 'error' : 'ok',
      failure: errorAt(at) ? failureOf(errorAt(at)) : undefined,
      firstTokenMs,
      chunkGapsMs,
      endMs: positiveMs(amountIn(record, 'latencies', at)) ?? (hasGaps ? lastChunkMs : undefined),
      inputTokens: amountIn(record, 'input_lens', at),
      outputTokens: errorAt(at) ? undefined : amountIn(record, 'output_lens', at),
    };
  });
  // A refusal with no reason phrase leaves an empty error, and shows only in the count of those that completed.
  const unblamed = requests.filter(({ status }) => status === 'ok');
  const surplus = unblamed.length - (amountIn(record, 'completed') ?? Infinity);
  const silent = unblamed.filter(({ firstTokenMs, outputTokens }) => !firstTokenMs && !outputTokens);
  for (const request of silent.slice(0, Math.max(0, surplus))) request.status = 'error';

  const apart = errors.length === ttfts.length ? [] : errors.filter(Boolean);
  return requests.concat(apart.map((error) => ({ status: 'error', failure: failureOf(error) })));
}

/** Gives the requests their starts, if the run has them. True where the time of day had to come from `endNs`. */
function placeInTime(requests: GeneratedRequest[], starts: readonly unknown[], endNs: bigint | undefined): boolean {
  const startsMs = requests.map((_, at) => positiveMs(starts[at]));
  const lastMs = startsMs.reduce<number>((last, ms, at) => Math.max(last, (ms ?? 0) + (requests[at]!.endMs ?? 0)), 0);
  const isEpoch = lastMs > EARLIEST_EPOCH_SECONDS * 1000;
  const originNs = isEpoch ? 0n : endNs && endNs - (toNanos(lastMs, NS.millis) ?? 0n);
  if (originNs === undefined || !startsMs.some(Boolean)) return false;
  requests.forEach((request, at) => {
    const sinceOriginNs = toNanos(startsMs[at], NS.millis);
    request.startNs = sinceOriginNs && originNs + sinceOriginNs;
  });
  return !isEpoch;
}

interface Conditions {
  readonly tool: LoadTool;
  readonly model: string | undefined;
  /** When the run ended, as near as the file says. */
  readonly endNs?: bigint;
}

export function readServingRun(record: JsonObject, out: RecordWriter, { tool, model, endNs }: Conditions): void {
  const requests = requestsOf(record);
  if (requests.length === 0) return out.note(tool);
  const open = out.beginRun(tool);
  const concurrency = amountIn(record, 'max_concurrency') || undefined;
  Object.assign(open.run, {
    model,
    // No limit is the string "inf", or a bare Infinity, which is read as null.
    load: 'request_rate' in record ? { rate: amountIn(record, 'request_rate') || Infinity, concurrency } : undefined,
    servedRate: amountIn(record, 'request_throughput'),
    hasRoughClock: placeInTime(requests, listIn(record, 'start_times'), endNs),
  });
  for (const request of requests) addRequest(out, open, request);
}
