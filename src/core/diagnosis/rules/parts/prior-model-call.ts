import { phrase } from '../../../text/phrase';
import { t } from '../../../text/translate';
import { about } from '../../finding';
import { medianOf } from '../relations';
import { gapIn, type PartRule } from '../rule';

export const priorModelCall: PartRule = (found) => {
  const { label } = found.suspect.lead;
  const calls = medianOf(found.affected, (request) => {
    const ledger = request.ledger();
    return new Set(ledger.filter(({ part }) => part === 'prior-model-call').map(({ row }) => row)).size;
  });
  return {
    title: t('Another model call runs before the answer'),
    place: t('the earlier model call {label}', { label }),
    evidenceFor: [
      calls !== null &&
        calls >= 2 &&
        about(
          found.affected,
          phrase('prior-call.count', 'A median of {calls} model calls finish before the answering one starts.', {
            calls,
          }),
        ),
    ],
    gap: gapIn(
      found,
      t('Whether the earlier call is needed'),
      phrase(
        'missing.prior-call',
        'Traces do not show how often its result changes the answer. Record its decision as an attribute.',
      ),
    ),
    experiment: {
      title: t('With and without the earlier call'),
      vary: t('Skip it, give it a smaller model and output cap, or run it alongside retrieval. Check answer quality.'),
      hold: t('Hold fixed: questions, the answering model, concurrency and cache state.'),
    },
    risk: phrase('risk.prior-call', 'A weaker router, rewriter or grader sends more questions down the wrong path.'),
  };
};
