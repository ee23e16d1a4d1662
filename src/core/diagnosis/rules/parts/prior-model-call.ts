import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { medianOf } from '../../sample';
import { missingInside, type PartRule } from '../rule';

export const priorModelCall: PartRule = (input) => {
  const label = input.suspect.mainStep.name;
  const calls = medianOf(input.affected, (request) => {
    const ledger = request.ledger();
    return new Set(ledger.filter(({ part }) => part === 'prior-model-call').map(({ row }) => row)).size;
  });
  return {
    title: message('Another model call runs before the answer'),
    place: message('the earlier model call {label}', { label }),
    evidenceFor: [
      calls !== null &&
        calls >= 2 &&
        about(
          input.affected,
          phrase('prior-call.count', 'A median of {calls} model calls finish before the answering one starts.', {
            calls,
          }),
        ),
    ],
    missing: missingInside(
      input,
      message('Whether the earlier call is needed'),
      phrase(
        'missing.prior-call',
        'Traces do not show how often its result changes the answer. Record its decision as an attribute.',
      ),
    ),
    experiment: {
      title: message('With and without the earlier call'),
      vary: message(
        'Skip it, give it a smaller model and output cap, or run it alongside retrieval. Check answer quality.',
      ),
      hold: message('Hold fixed: questions, the answering model, concurrency and cache state.'),
    },
    risk: phrase('risk.prior-call', 'A weaker router, rewriter or grader sends more questions down the wrong path.'),
  };
};
