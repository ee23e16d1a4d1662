/** Reports of what a page shows. The reports themselves decide what may be in them. */
import { shareableFilter } from '../../core/filter/shareable';
import { isForSharing, renderDocument, renderReport, PLAIN_STYLE, type Style } from '../../core/report';
import { dotted } from '../../core/report/document';
import { requestDocument } from '../../core/report/request-blocks';
import { message, languageOf, UserError } from '../../core/text/message';
import { type BackendCalls, type InLanguage } from '../../protocol';
import type { Params } from '../../protocol/channel';
import type { Subject, Subset } from '../../protocol/view-state';
import type { Explorer } from '../queries/explorer';
import { requestsOf, diagnosisOf } from '../queries/selection';
import { writeReportFile } from '../replace-file';

/** A report names what it was narrowed by, or a few selected requests would be taken for all of them. */
export function narrowedTo(explorer: Explorer, subset: Subset) {
  const requests = requestsOf(explorer, subset);
  const counts = { count: requests.length, all: explorer.filtered(subset.filter).requests.length };
  const selected = subset.selection && message('{count} of {all} selected', counts);
  const filter = shareableFilter(subset.filter, explorer.set);
  return { requests, filterText: selected ? dotted([filter, selected]) : filter };
}

export const styleOf = ({ bundle }: InLanguage): Style => ({ ...PLAIN_STYLE, language: languageOf(bundle) });

export function markdownOf(explorer: Explorer, subject: Subject & InLanguage): string {
  const { set } = explorer;
  if (subject.kind === 'request')
    return renderDocument(
      'markdown',
      requestDocument(set, explorer.request(subject.id), set.requests),
      styleOf(subject),
    );
  const options = { ...narrowedTo(explorer, subject), diagnosis: diagnosisOf(explorer, subject) };
  return [...renderReport('markdown', set, options, styleOf(subject))].join('');
}

export function refuseInput(explorer: Explorer, target: string): void {
  if (explorer.set.input.files.some((file) => explorer.original(file.path) === target)) {
    throw new UserError(message('{name} is one of the files being read. Choose another name.', { name: target }));
  }
}

export async function writeReport(explorer: Explorer, params: Params<BackendCalls, 'writeReport'>): Promise<void> {
  const { format, path, target, waterfallIds, ...subset } = params;
  refuseInput(explorer, target);
  // JSON diagnoses the requests that it holds, as the command line's does. A report for people says what the page says.
  const forPeople = isForSharing(format) && {
    diagnosis: diagnosisOf(explorer, { kind: 'subset', ...subset }),
    waterfalls: waterfallIds.map((id) => explorer.request(id)),
  };
  await writeReportFile(
    path,
    renderReport(format, explorer.set, { ...narrowedTo(explorer, subset), ...forPeople }, styleOf(params)),
  );
}
