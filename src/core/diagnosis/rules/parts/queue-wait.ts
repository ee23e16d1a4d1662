import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { loadRelation } from '../relations';
import { missingInside, type PartRule } from '../rule';

export const queueWait: PartRule = (input) => {
  const open = input.affected.filter(({ openQuestions }) => openQuestions.includes('queue-wait'));
  return {
    title: message('Jobs wait for a worker'),
    place: message('the job queue'),
    evidenceFor: [loadRelation(input).evidence],
    evidenceAgainst: [
      open.length > 0 &&
        about(open, phrase('queue.bounded', 'The two ends are on different clocks, so the wait may be longer still.')),
      input.suspect.slices.includes('T5') &&
        phrase('queue.with-way-back', "The figure includes the answer's way back from the worker."),
    ],
    missing: missingInside(
      input,
      message('Why no worker took the job'),
      phrase(
        'missing.queue',
        "Spans do not say whether every worker was busy, or one was slow to ask for work. The queue's depth and the number of idle workers do.",
      ),
    ),
    experiment: {
      title: message('The same traffic with more workers'),
      vary: message("Replay the same traffic with twice the workers, or twice each worker's concurrency."),
      hold: message('Hold fixed: questions, arrival times, model, output cap and cache state.'),
    },
    risk: phrase('risk.queue', 'More workers send more calls at once, which can move the queue to the model.'),
  };
};
