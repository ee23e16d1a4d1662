/** Timings that engines and hosts add to the last chunk of an OpenAI-style reply, each in its own unit. */
import { amountIn, dig } from '../../formats/json/values';
import { defined, plus, secondsToMs } from '../values';
import { llamaCppReportIn } from './llama-cpp';
import type { ReplyFacts } from './shape';

/** Groq and Cerebras. */
function hostedTimes(times: unknown, evidence: string): ReplyFacts | undefined {
  const prefillMs = secondsToMs(amountIn(times, 'prompt_time'));
  if (prefillMs === undefined) return undefined;
  const queueMs = secondsToMs(amountIn(times, 'queue_time'));
  return { queueMs, prefillMs, decodeMs: secondsToMs(amountIn(times, 'completion_time')), evidence };
}

function dynamoTimes(timing: unknown): ReplyFacts | undefined {
  if (timing === undefined) return undefined;
  const firstTokenMs = amountIn(timing, 'ttft_ms');
  return {
    firstTokenMs,
    // Its `prefill_time_ms` starts at dispatch, and so holds the worker's queue too. Only the router's wait is apart.
    intakeMs: amountIn(timing, 'prefill_wait_time_ms'),
    decodeMs: firstTokenMs === undefined ? undefined : plus(amountIn(timing, 'total_time_ms'), -firstTokenMs),
    evidence: 'nvext.timing',
  };
}

/** vLLM's per-request metrics. Their time to first token leaves out the queue. */
function vllmTimes(metrics: unknown): ReplyFacts | undefined {
  const prefillMs = amountIn(metrics, 'time_to_first_token_ms');
  if (prefillMs === undefined) return undefined;
  const [queueMs, decodeMs] = [amountIn(metrics, 'queue_time_ms'), amountIn(metrics, 'generation_time_ms')];
  return { queueMs, prefillMs, decodeMs, evidence: 'metrics.time_to_first_token_ms' };
}

function fireworksTimes(metrics: unknown): ReplyFacts | undefined {
  const firstTokenMs = secondsToMs(amountIn(metrics, 'server-time-to-first-token'));
  return firstTokenMs === undefined ? undefined : { firstTokenMs, evidence: 'perf_metrics' };
}

/** Only a chunk with one of these has counts or timings. */
export const REPORT_KEYS = ['usage', 'timings', 'nvext', 'x_groq', 'time_info', 'metrics', 'perf_metrics'];

export function engineReportIn(event: unknown): ReplyFacts {
  return defined(
    llamaCppReportIn(event) ??
      dynamoTimes(dig(event, 'nvext', 'timing')) ??
      hostedTimes(dig(event, 'x_groq', 'usage'), 'x_groq.usage') ??
      hostedTimes(dig(event, 'time_info'), 'time_info') ??
      hostedTimes(dig(event, 'usage'), 'usage.prompt_time') ??
      vllmTimes(dig(event, 'metrics')) ??
      fireworksTimes(dig(event, 'perf_metrics')) ??
      {},
  );
}
