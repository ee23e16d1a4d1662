/** What an AI assistant is given. `setOf` must give shareable views. */
import { filterProblem, parseFilter } from '../../core/filter';
import { asPrompt, comparisonEvidence, requestEvidence, setEvidence, whatIfEvidence } from '../../core/report/evidence';
import { UserError } from '../../core/text/message';
import { slowestFirst } from '../../core/views/slowest';
import type { Handlers } from '../../protocol/channel';
import type { EvidenceCalls, EvidenceSubject } from '../../protocol/evidence';
import { openPair, type SetOf } from '../comparison/open-pair';
import { staysInside } from '../input/stays-inside';
import { narrowedTo } from '../editor/reports';
import { diagnosisOf } from '../queries/selection';

export function evidenceOf(setOf: SetOf, subject: EvidenceSubject): string {
  if (subject.kind === 'comparison') {
    const pair = openPair(setOf, subject.pair);
    if (pair.filterError !== null) throw new UserError(pair.filterError);
    return comparisonEvidence(pair.compared, subject.pair.filter);
  }
  const explorer = setOf(subject);
  const { set } = explorer;
  if (subject.kind === 'request') {
    const request = set.requests.find(({ id }) => id === subject.id);
    if (!request)
      throw new Error('No request has this id. Give a whole id from a diagnosis, or none for the slowest request.');
    return requestEvidence(set, request);
  }

  const problem = filterProblem(set.requests, parseFilter(subject.filter));
  if (problem !== null) throw new UserError(problem);
  const { requests, filterText } = narrowedTo(explorer, subject);
  if (requests.length === 0) throw new Error('No request matches the filter. Widen "where", or leave it out.');
  if (subject.kind === 'slowest') return requestEvidence(set, slowestFirst(requests)[0]!);
  if (subject.kind === 'what-if') return whatIfEvidence(set, { requests, filterText }, subject.changes, subject.target);
  const diagnosis = diagnosisOf(explorer, subject);
  return setEvidence(set, { requests, filterText, diagnosis });
}

export const evidenceHandlers = (setOf: SetOf): Handlers<EvidenceCalls> => ({
  evidence({ subject, withRequest }) {
    const evidence = evidenceOf(setOf, subject);
    return withRequest ? asPrompt(evidence) : evidence;
  },

  staysInside: ({ paths, folders }, { signal }) => staysInside(paths, folders, signal),
});
