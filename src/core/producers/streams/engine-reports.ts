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
    queueMs: amountIn(timing, 'prefill_wait_time_ms'),
    prefillMs: amountIn(timing, 'prefill_time_ms'),
    decodeMs: firstTokenMs === undefined ? undefined : plus(amountIn(timing, 'total_time_ms'), -firstTokenMs),
    evidence: 'nvext.timing',
  };
}

function fireworksTimes(metrics: unknown): ReplyFacts | undefined {
  const firstTokenMs = secondsToMs(amountIn(metrics, 'server-time-to-first-token'));
  return firstTokenMs === undefined ? undefined : { firstTokenMs, evidence: 'perf_metrics' };
}

export function engineReportIn(event: unknown): ReplyFacts {
  return defined(
    llamaCppReportIn(event) ??
      dynamoTimes(dig(event, 'nvext', 'timing')) ??
      hostedTimes(dig(event, 'x_groq', 'usage'), 'x_groq.usage') ??
      hostedTimes(dig(event, 'time_info'), 'time_info') ??
      hostedTimes(dig(event, 'usage'), 'usage.prompt_time') ??
      fireworksTimes(dig(event, 'perf_metrics')) ??
      {},
  );
}
