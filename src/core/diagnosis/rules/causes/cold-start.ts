import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import type { Sample } from '../../sample';
import { costOfFlag } from '../relations';
import type { CauseRule } from '../rule';

/** Where no span says so: the first request seen on each instance. */
function firstOnInstance({ labels, requests }: Sample): Float64Array {
  const flags = new Float64Array(requests.length);
  for (const { codes, values } of labels.filter(({ topic }) => topic === 'instance')) {
    if (values.length >= 3) values.forEach((_, i) => (flags[codes.indexOf(i + 1)] = 1));
  }
  return flags;
}

export const coldStart: CauseRule = {
  cause: 'cold-start',
  spansParts: true,
  explain(input) {
    const { sample, suspect } = input;
    const marked = sample.once('coldStarts', () => sample.column(({ coldStart }) => coldStart === true));
    const isMarked = marked.includes(1);
    const cost = costOfFlag(input, isMarked ? marked : sample.once('firstSeen', () => firstOnInstance(sample)));
    if (!cost && suspect.mainStep.step !== 'cold-start') return null;
    const cold = cost?.flagged ?? input.affected;
    const counts = { count: cold.length, total: sample.requests.length };
    return {
      ms: suspect.mainStep.step === 'cold-start' ? input.ms : cost!.ms,
      title: message('Cold starts delay the reply'),
      relation: cost
        ? phrase('cold-start.cost', 'It takes {withMs} on a cold start and {withoutMs} otherwise.', {
            withMs: cost.withMs,
            withoutMs: cost.withoutMs,
          })
        : phrase('cold-start.step', 'That step is start-up work.'),
      evidenceFor: [about(cold, phrase('cold-start.count', 'Cold starts: {count} of {total} requests.', counts))],
      evidenceAgainst: [
        cost?.caveat,
        !isMarked &&
          phrase(
            'cold-start.inferred',
            'No span says "cold start": these are just the first requests seen on each instance.',
          ),
      ],
      experiment: {
        title: message('Warm against cold instances'),
        vary: message('Keep a minimum of instances running, or warm each one before it takes traffic.'),
      },
      risk: phrase('risk.cold-start', 'Warm instances are paid for while idle.'),
    };
  },
};
