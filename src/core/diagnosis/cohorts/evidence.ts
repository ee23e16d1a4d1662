/** What speaks for and against a cohort. */
import { present } from '../../lists';
import { phrase } from '../../text/phrase';
import { about } from '../finding';
import type { Sample } from '../sample';
import type { Finding } from '../types';
import { conditionsText, labelConditions } from './describe';
import type { Cohort } from './search';

/** `ms` is the column that the cohort was found in. */
export function cohortEvidence(sample: Sample, ms: Float64Array, cohort: Cohort): { pro: Finding[]; con: Finding[] } {
  const { members, count, insideMs, outsideMs, twins, alsoSlow } = cohort;
  const labels = conditionsText(labelConditions(cohort));
  const args = { count, insideMs, outsideMs };
  const contrast = cohort.window
    ? phrase('cohort.window', 'It averages {insideMs} in that period, and {outsideMs} at other times.', args)
    : phrase(
        'cohort.label',
        'It averages {insideMs} in the {count} requests where {cohort}, and {outsideMs} elsewhere.',
        {
          ...args,
          cohort: labels,
        },
      );
  const outsiders = sample.where((row) => !members[row] && ms[row]! >= insideMs);
  return {
    pro: present([
      about(
        sample.where((row) => members[row]),
        contrast,
      ),
      alsoSlow.length > 0 && phrase('cohort.also', 'Also slow: {values}.', { values: alsoSlow.slice(0, 5).join(', ') }),
    ]),
    con: present([
      twins.length > 0 &&
        phrase('cohort.twins', 'Nearly the same requests have {twins}, so these cannot be told apart.', {
          twins: conditionsText(twins.slice(0, 2)),
        }),
      outsiders.length > 0 &&
        about(
          outsiders,
          phrase('cohort.outsiders', 'Requests outside it that are as slow there: {count}.', {
            count: outsiders.length,
          }),
        ),
      cohort.window?.isOngoing === false &&
        phrase('cohort.one-episode', 'One episode does not show that it will recur, or that capacity is short.'),
    ]),
  };
}
