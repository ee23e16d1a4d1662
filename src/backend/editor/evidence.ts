/** What the editor gives to an AI assistant. */
import { realpath } from 'node:fs/promises';
import { isAbsolute, relative, sep } from 'node:path';
import { diagnoseSelection } from '../../core/diagnosis';
import { filterProblem, parseFilter } from '../../core/filter';
import { asPrompt, comparisonEvidence, requestEvidence, setEvidence } from '../../core/report/evidence';
import { UserError } from '../../core/text/message';
import { slowestFirst } from '../../core/views/slowest';
import type { Handlers } from '../../protocol/channel';
import type { EvidenceCalls, EvidenceSubject } from '../../protocol/evidence';
import { openPair, type SetOf } from '../comparison/open-pair';
import { listFiles } from '../input/list-files';
import { narrowedTo } from './reports';

function evidenceOf(setOf: SetOf, subject: EvidenceSubject): string {
  if (subject.kind === 'comparison') {
    const pair = openPair(setOf, subject.pair);
    if (pair.filterError !== null) throw new UserError(pair.filterError);
    return comparisonEvidence(pair.compared, subject.pair.filter);
  }
  const explorer = setOf(subject);
  const { set } = explorer;
  if (subject.kind === 'request') return requestEvidence(set, explorer.request(subject.id));

  const problem = filterProblem(set.requests, parseFilter(subject.filter));
  if (problem !== null) throw new UserError(problem);
  const { requests, filterText } = narrowedTo(explorer, subject);
  if (requests.length === 0) throw new Error('No request matches the filter.');
  if (subject.kind === 'slowest') return requestEvidence(set, slowestFirst(requests)[0]!);
  const filtered = explorer.filtered(subject.filter).requests;
  const diagnosis = subject.selection ? diagnoseSelection(set, requests, filtered) : undefined;
  return setEvidence(set, { requests, filterText, diagnosis });
}

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export const evidenceHandlers = (setOf: SetOf): Handlers<EvidenceCalls> => ({
  evidence({ subject, withRequest }) {
    const evidence = evidenceOf(setOf, subject);
    return withRequest ? asPrompt(evidence) : evidence;
  },

  async staysInside({ paths, folders }, { signal }) {
    const roots = await Promise.all(folders.map((folder) => realpath(folder)));
    const listed = (await listFiles(paths, signal)).map(({ path }) => path);
    // What does not exist leads nowhere, and reading it will say so.
    const places = await Promise.all([...paths, ...listed].map((path) => realpath(path).catch(() => undefined)));
    return places.every((place) => place === undefined || roots.some((root) => isInside(root, place)));
  },
});
