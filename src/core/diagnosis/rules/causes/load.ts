import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { column, mean, pick } from '../../../stats/moments';
import { countBelow, percentileOfSorted, sorted } from '../../../stats/percentile';
import { risingConcurrency } from '../../measure-command';
import { loadRelation, relationTo } from '../relations';
import type { CauseRule } from '../rule';

const MODEL_PARTS = ['prefill', 'model-call', 'server-wait'];
/** A queue keeps its own name, with load as its evidence. */
const CONTENDED_PARTS = ['app-step', 'uninstrumented-gap', 'prior-model-call', ...MODEL_PARTS];

/** Waiting starts only once a pool is full, so a straight line would not fit. */
const BAND_PERCENTILES = [25, 50, 75, 85, 92, 97];

/** Each request's band of load, as that band's mean time above the quietest band's. */
function costByBand(inFlight: Float64Array, ms: Float64Array): Float64Array {
  const ascending = sorted(inFlight);
  const limits = [...new Set(BAND_PERCENTILES.map((percent) => percentileOfSorted(ascending, percent)))];
  const bands = inFlight.map((count) => countBelow(limits, count));
  const means = [...limits, Infinity].map((_, band) => mean(pick(ms, (row) => bands[row] === band)));
  return column(ms.length, (row) => Math.max(0, means[bands[row]!]! - means[0]!));
}

export const load: CauseRule = {
  cause: 'load',
  explain(found) {
    if (!CONTENDED_PARTS.includes(found.suspect.part)) return null;
    const { isRecurring, evidence } = loadRelation(found);
    if (!isRecurring || !evidence || !relationTo(found, found.sample.inFlight)) return null;
    return {
      ms: costByBand(found.sample.inFlight, found.ms),
      title: message('The wait grows with load'),
      relation: evidence,
      evidenceAgainst: [phrase('load.unseen-queue', 'No queue is recorded here, so what runs short is unknown.')],
      experiment: {
        title: message('The same requests at rising concurrency'),
        vary: message('Replay them one at a time, at the usual concurrency, and at the peak.'),
        hold: message('Hold fixed: questions, model, output cap and cache state.'),
        measurement: MODEL_PARTS.includes(found.suspect.part) ? risingConcurrency(found.sample) : undefined,
      },
      risk: phrase('risk.load', 'A cap on concurrency turns waits into refusals, and more capacity costs money.'),
    };
  },
};
