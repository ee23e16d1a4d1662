import { bisectLeft } from 'd3-array';
import { column, mean, pick } from '../../../stats/moments';
import { percentileOfSorted, sorted } from '../../../stats/percentile';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { risingConcurrency } from '../../measure-command';
import { hasSeries } from '../../series/missing';
import { missingProvider } from '../parts/model-call';
import { loadRelation, relationTo } from '../relations';
import type { CauseRule } from '../rule';
import { callLimit } from './call-limit';

const MODEL_PARTS = ['prefill', 'model-call', 'server-wait'];
/** A queue keeps its own name, with load as its evidence. */
const CONTENDED_PARTS = ['app-step', 'uninstrumented-gap', 'prior-model-call', ...MODEL_PARTS];

/** Waiting starts only once a pool is full, so a straight line would not fit. */
const BAND_PERCENTILES = [25, 50, 75, 85, 92, 97];

/** Each request's band of load, as that band's mean time above the quietest band's. */
function costByBand(inFlight: Float64Array, ms: Float64Array): Float64Array {
  const ascending = sorted(inFlight);
  const limits = [...new Set(BAND_PERCENTILES.map((percent) => percentileOfSorted(ascending, percent)))];
  const bands = inFlight.map((count) => bisectLeft(limits, count || 0));
  const means = [...limits, Infinity].map((_, band) => mean(pick(ms, (row) => bands[row] === band)));
  return column(ms.length, (row) => Math.max(0, means[bands[row]!]! - means[0]!));
}

export const load: CauseRule = {
  cause: 'load',
  explain(input) {
    if (!CONTENDED_PARTS.includes(input.suspect.part)) return null;
    const { isRecurring, evidence } = loadRelation(input);
    if (!isRecurring || !evidence || !relationTo(input, input.sample.inFlight)) return null;
    const ms = costByBand(input.sample.inFlight, input.ms);
    const limit = callLimit.explain(input);
    if (limit) return { ...limit, ms, evidenceFor: [evidence] };
    return {
      ms,
      title: message('The wait grows with load'),
      relation: evidence,
      evidenceAgainst: [
        !(MODEL_PARTS.includes(input.suspect.part) && hasSeries(input, 'waiting')) &&
          phrase('load.unseen-queue', 'No queue is recorded here, so what runs short is unknown.'),
      ],
      ...(input.suspect.part === 'model-call' && { missing: missingProvider(input) }),
      experiment: {
        title: message('The same requests at rising concurrency'),
        vary: message('Replay the same requests one at a time, at the usual concurrency, and at the peak.'),
        hold: message('Hold fixed: questions, model, output cap and cache state.'),
        measurement: MODEL_PARTS.includes(input.suspect.part) ? risingConcurrency(input.sample) : undefined,
      },
      risk: phrase('risk.load', 'A cap on concurrency turns waits into refusals, and more capacity costs money.'),
    };
  },
};
