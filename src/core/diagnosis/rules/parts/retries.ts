import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { missingInside, type PartRule } from '../rule';

export const retries: PartRule = (input) => {
  const { requests } = input.sample;
  const retried = requests.filter((request) => request.call?.retries);
  const limited = retried.filter((request) => request.call!.rateLimited);
  const fellBack = retried.filter((request) => request.call!.fellBack);
  const isLimited = limited.length * 2 > retried.length;
  const counts = { count: retried.length, total: requests.length };
  return {
    title: isLimited ? message('Rate limits force retries') : message('Failed attempts are retried'),
    place: message('failed attempts and back-off'),
    evidenceFor: [
      retried.length > 0 && about(retried, phrase('retries.count', 'Retried: {count} of {total} requests.', counts)),
      limited.length > 0 &&
        about(limited, phrase('retries.limited', 'Refused with status 429: {count}.', { count: limited.length })),
      fellBack.length > 0 &&
        about(
          fellBack,
          phrase('retries.fallback', 'Fell back to another model or host: {count}.', { count: fellBack.length }),
        ),
    ],
    missing: missingInside(
      input,
      message('Why attempts fail'),
      phrase(
        'missing.retries',
        "The limit or fault behind the failures is not in the traces. Record the reply's retry-after and rate-limit headers.",
      ),
    ),
    experiment: {
      title: message('Fewer failed attempts'),
      vary: isLimited
        ? message('Send the same traffic under a higher quota, or paced below the limit.')
        : message('Shorten the first timeout and back-off, or send the first attempt to the fallback.'),
      hold: message('Hold fixed: questions, output cap and cache state.'),
    },
    risk: phrase(
      'risk.retries',
      'Quicker retries add load to a provider that is already refusing it, and a fallback may answer differently.',
    ),
  };
};
