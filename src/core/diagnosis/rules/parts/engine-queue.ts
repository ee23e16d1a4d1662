import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { risingConcurrency } from '../../measure-command';
import { loadRelation } from '../relations';
import { missingInside, type Experiment, type PartRule } from '../rule';

export const engineQueue: PartRule = (input) => {
  const load = loadRelation(input);
  const experiment: Experiment = load.isRecurring
    ? {
        title: message('The same traffic with more room'),
        vary: message('Replay it with one more replica, or with a higher limit on concurrent sequences.'),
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
    missing: missingInside(
      input,
      message('Why the engine made them wait'),
      phrase(
        'missing.engine-queue',
        "Spans do not say whether batch slots or KV-cache memory ran out. The engine's metrics on cache use and preemptions do.",
      ),
    ),
    experiment,
    risk: phrase(
      'risk.engine-queue',
      "Larger batches slow every stream's tokens, a cap on admissions turns waits into refusals, and replicas cost money.",
    ),
  };
};
