/** What slows or stalls the answer after its first token. */
import type { Preset } from '../../../budgets';
import { present } from '../../../lists';
import { lowerMs } from '../../../model/measure';
import type { RequestRecord } from '../../../model/request';
import { thinned } from '../../../stats/moments';
import { median } from '../../../stats/percentile';
import { isStall } from '../../../stats/stalls';
import type { RankedHypothesis } from '../../assemble';
import { Sample } from '../../sample';
import { contextLength } from './context-length';
import { slowPace, unevenPace } from './pace';
import { stalls } from './stalls';
import type { Streams } from './stream';

const meanGapMs = (request: RequestRecord) =>
  request.metric('timePerOutputToken').ms ?? request.metric('interChunk').ms;

const chunkGaps = ({ chunks }: RequestRecord) => (chunks[0]?.offsetsMs.length ?? 1) - 1;

/** The gaps that `meanGapMs` is the mean of. */
const gapCount = (request: RequestRecord) =>
  Math.max(1, request.metric('timePerOutputToken').ms === null ? chunkGaps(request) : (request.outputTokens ?? 1) - 1);

/** With fewer gaps, there is no usual one to hold the longest against. */
const MIN_GAPS = 3;

function stallExcessMs(request: RequestRecord): number {
  const gaps = chunkGaps(request);
  if (gaps < MIN_GAPS) return 0;
  const [stallMs, gapMs] = [lowerMs(request.metric('longestStall')), request.metric('interChunk').ms];
  if (stallMs === null || gapMs === null) return 0;
  const otherGapMs = Math.max(0, gapMs * gaps - stallMs) / (gaps - 1);
  return isStall(stallMs, otherGapMs) ? stallMs - otherGapMs : 0;
}

function streamsOf(whole: Sample, preset: Preset): Streams | null {
  const timed = whole.requests.filter((request) => meanGapMs(request) !== null && request.signal !== 'not-streamed');
  if (timed.length === 0) return null;
  const sample = timed.length === whole.requests.length ? whole : new Sample(timed, whole.scope, whole.traffic);
  const stallMs = sample.column(stallExcessMs);
  const lengths = sample.column(gapCount);
  const paceMs = sample.column(meanGapMs).map((ms, row) => Math.max(0, ms - stallMs[row]! / lengths[row]!));
  const usualLength = median(thinned(lengths));
  return { sample, preset, stallMs, paceMs, usualLength, usualMs: median(thinned(paceMs)) * usualLength };
}

export function streamingHypotheses(sample: Sample, preset: Preset): RankedHypothesis[] {
  const streams = streamsOf(sample, preset);
  if (!streams) return [];
  // Context length is a cause of a slow pace, and replaces it.
  const ranked = present([stalls(streams), contextLength(streams) ?? slowPace(streams), unevenPace(streams)]);
  return ranked.sort((a, b) => b.hypothesis.explainsMs - a.hypothesis.explainsMs);
}
