/** Reports of what a page shows. The reports themselves decide what may be in them. */
import { writeFile } from 'node:fs/promises';
import { renderDocument, renderReport } from '../../core/report';
import { requestDocument } from '../../core/report/request-blocks';
import { formatCount } from '../../core/text/numbers';
import { inEnglish, t } from '../../core/text/translate';
import type { BackendCalls } from '../../protocol';
import type { Params } from '../../protocol/channel';
import type { Subject, Subset } from '../../protocol/view-state';
import { diagnosisOf } from '../queries/diagnosis';
import type { Explorer } from '../queries/explorer';
import { requestsOf } from '../queries/selection';

/** A report names what it was narrowed by, or a few selected requests would be taken for all of them. */
export function narrowedTo(explorer: Explorer, subset: Subset) {
  const requests = requestsOf(explorer, subset);
  const counts = {
    count: formatCount(requests.length),
    all: formatCount(explorer.filtered(subset.filter).requests.length),
  };
  const selected = subset.selection && t('{count} of {all} selected', counts);
  return { requests, filterText: [subset.filter, selected].filter(Boolean).join(' · ') };
}

export function markdownOf(explorer: Explorer, subject: Subject): string {
  const { set } = explorer;
  if (subject.kind === 'request')
    return renderDocument('markdown', requestDocument(set, explorer.request(subject.id), set.requests));
  const options = narrowedTo(explorer, subject);
  return [...renderReport('markdown', set, { ...options, diagnosis: diagnosisOf(explorer, subject) })].join('');
}

export function refuseInput(explorer: Explorer, target: string): void {
  if (explorer.set.input.files.some((file) => explorer.original(file.path) === target)) {
    throw new Error(t('{name} is one of the files being read. Choose another name.', { name: target }));
  }
}

export async function writeReport(explorer: Explorer, params: Params<BackendCalls, 'writeReport'>): Promise<void> {
  const { format, path, target, waterfallIds, ...subset } = params;
  refuseInput(explorer, target);
  const narrowed = () => narrowedTo(explorer, subset);
  const forPeople = () => ({
    ...narrowed(),
    diagnosis: diagnosisOf(explorer, { kind: 'subset', ...subset }),
    waterfalls: waterfallIds.map((id) => explorer.request(id)),
  });
  const report =
    format === 'json' || format === 'csv'
      ? renderReport(format, explorer.set, inEnglish(narrowed))
      : renderReport(format, explorer.set, forPeople());
  await writeFile(path, report);
}
