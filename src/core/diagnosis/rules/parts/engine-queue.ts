import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { risingConcurrency } from '../../measure-command';
import { ENGINE_METRICS, missingMetrics } from '../../series/missing';
import { isMemoryShort, signOf } from '../../series/signs';
import { loadRelation } from '../relations';
import { type Experiment, type PartRule } from '../rule';

const MORE_MEMORY: Experiment = {
  title: message('The same traffic with more KV cache'),
  vary: message(
    'Replay the traffic with one more replica, more memory for the KV cache, or shorter prompts and answers.',
  ),
  hold: message('Hold fixed: questions, arrival times, model and cache state.'),
};

export const engineQueue: PartRule = (input) => {
  const load = loadRelation(input);
  const experiment: Experiment =
    load.isRecurring || signOf(input, 'waiting')?.isSeen
      ? {
          title: message('The same traffic with more room'),
          vary: message('Replay the traffic with one more replica, or with a higher limit on concurrent sequences.'),
          hold: message('Hold fixed: questions, arrival times, model, output cap and cache state.'),
        }
      : {
          title: message('The same requests, together and spread out'),
          vary: message('Replay the same requests as they arrived, and again one at a time. Repeat both a few times.'),
          hold: message('Hold fixed: questions, model, output cap and cache state.'),
          measurement: risingConcurrency(input.sample),
        };
  return {
    title: message("Requests wait in the engine's queue"),
    place: message("the engine's queue"),
    evidenceFor: [load.evidence],
    evidenceAgainst: [load.caveat],
    missing: missingMetrics(
      input,
      ENGINE_METRICS,
      message('Why the engine made them wait'),
      phrase(
        'missing.engine-queue',
        "Spans do not say whether batch slots or KV-cache memory ran out. The engine's metrics on cache use and preemptions do.",
      ),
    ),
    experiment: isMemoryShort(input) ? MORE_MEMORY : experiment,
    risk: phrase(
      'risk.engine-queue',
      "Larger batches slow every stream's tokens, a cap on admissions turns waits into refusals, and replicas cost money.",
    ),
  };
};
