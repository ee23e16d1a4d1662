import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { medianOf } from '../../sample';
import { missingInside, type PartRule, type RuleInput } from '../rule';

/** An agent's earlier rounds decide what it does, so they cannot be skipped as a router can. */
const earlierRounds = (input: RuleInput, rounds: number): ReturnType<PartRule> => ({
  title: message('The agent takes several rounds to answer'),
  place: message('the earlier model call {label}', { label: input.suspect.mainStep.name }),
  evidenceFor: [about(input.affected, phrase('rounds.count', 'These take a median of {rounds} rounds.', { rounds }))],
  experiment: {
    title: message('Fewer or shorter rounds'),
    vary: message(
      'Let the model ask for several tools at once, fetch what it always asks for beforehand, or choose tools with a smaller model.',
    ),
  },
  risk: phrase('risk.rounds', 'With fewer rounds, or a smaller model, the agent can choose the wrong tool more often.'),
});

export const priorModelCall: PartRule = (input) => {
  const label = input.suspect.mainStep.name;
  const calls = medianOf(input.affected, (request) => {
    const ledger = request.ledger();
    return new Set(ledger.filter(({ part }) => part === 'prior-model-call').map(({ row }) => row)).size;
  });
  const rounds = medianOf(input.affected, (request) => request.rounds) ?? 0;
  const isLoop = rounds >= 2 && input.affected.some((request) => request.ledger().some(({ step }) => step === 'tool'));
  if (isLoop) return earlierRounds(input, rounds);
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
