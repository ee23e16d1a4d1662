import type { Chunks, MetricKey, Requests } from '../../core/model/request';
import { thinned } from '../../core/stats/moments';
import { median, percentile } from '../../core/stats/percentile';
import { chunkGapsMs, isStall } from '../../core/stats/stalls';
import { magnitudeAxis, histogram } from '../../core/views/axes';
import type { ChunkLine, RequestStream, Streaming } from '../../protocol/replies';
import type { Range, RequestRef, Subset } from '../../protocol/view-state';
import type { Explorer } from './explorer';
import { metricRow } from './overview';

const METRICS: readonly MetricKey[] = ['timePerOutputToken', 'interChunk', 'longestStall', 'firstOutput', 'total'];
/** More ticks and stalls than a line has room for, and enough requests for a smooth histogram. */
const LIMITS = { ticks: 2000, stalls: 100, requestsForGaps: 5000 };
/** With fewer, 5% is less than one answer. */
const MIN_ANSWERS_FOR_P5 = 20;
/** Chunks that arrive together have no gap, which a logarithmic axis cannot show. */
const MIN_GAP_MS = 0.1;

function gapHistogram(requests: Requests): Streaming['gaps'] {
  const timed = thinned(
    requests.filter(({ chunks }) => chunks.length > 0),
    LIMITS.requestsForGaps,
  );
  const gapsMs = timed.flatMap(({ chunks }) => chunkGapsMs(chunks[0]!)).map((ms) => Math.max(MIN_GAP_MS, ms));
  if (gapsMs.length === 0) return null;
  const axis = magnitudeAxis(gapsMs);
  return { axis, bins: histogram(axis, gapsMs), requests: timed.length };
}

export function streaming(explorer: Explorer, { filter }: Subset): Streaming {
  return explorer.remember('streaming', [filter], () => {
    const requests = explorer.filtered(filter).counted.filter(({ llm }) => llm);
    const tokenMs = requests.map((request) => request.metric('timePerOutputToken').ms ?? 0);
    const rates = tokenMs.filter((ms) => ms > 0).map((ms) => 1000 / ms);
    const p5 = rates.length < MIN_ANSWERS_FOR_P5 ? null : percentile(rates, 5);
    return {
      requests: requests.length,
      metrics: METRICS.map((metric) => metricRow(requests, metric)),
      tokensPerSecond: rates.length === 0 ? null : { known: rates.length, p50: median(rates), p5 },
      gaps: gapHistogram(requests),
    };
  });
}

function lineOf(chunks: Chunks): ChunkLine {
  const { seenAt, evidence, offsetsMs } = chunks;
  const gapsMs = chunkGapsMs(chunks);
  const lengthMs = offsetsMs[offsetsMs.length - 1] ?? 0;
  const stallsMs = gapsMs.flatMap((ms, at): Range[] =>
    isStall(ms, (lengthMs - ms) / (gapsMs.length - 1)) ? [[offsetsMs[at]!, offsetsMs[at + 1]!]] : [],
  );
  return {
    seenAt,
    evidence,
    chunks: offsetsMs.length,
    lengthMs,
    offsetsMs: thinned(offsetsMs, LIMITS.ticks),
    stallsMs: stallsMs.slice(0, LIMITS.stalls),
  };
}

export function requestStream(explorer: Explorer, { id }: RequestRef): RequestStream {
  const request = explorer.request(id);
  const { outputTokens, chunks } = request;
  return {
    outputTokens,
    metrics: METRICS.slice(0, 3).map((metric) => ({ metric, measure: request.metric(metric) })),
    lines: chunks.map(lineOf),
    isLoadTest: request.loadTest !== null,
  };
}
