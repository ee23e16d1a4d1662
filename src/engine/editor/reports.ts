/** Reports of what a page shows. The reports themselves decide what may be in them. */
import { writeFile } from 'node:fs/promises';
import { renderDocument, renderReport } from '../../core/report';
import { requestDocument } from '../../core/report/request-blocks';
import { t } from '../../core/text/translate';
import type { EngineCalls } from '../../protocol';
import type { Params } from '../../protocol/channel';
import type { Subject } from '../../protocol/view-state';
import { diagnosisOf } from '../queries/diagnosis';
import type { Explorer } from '../queries/explorer';
import { requestsOf } from '../queries/selection';

export function markdownOf(explorer: Explorer, subject: Subject): string {
  const { set } = explorer;
  if (subject.kind === 'request')
    return renderDocument('markdown', requestDocument(set, explorer.request(subject.id), set.requests));
  const options = { requests: requestsOf(explorer, subject), filterText: subject.filter };
  return [...renderReport('markdown', set, { ...options, diagnosis: diagnosisOf(explorer, subject) })].join('');
}

export function refuseInput(explorer: Explorer, target: string): void {
  if (explorer.set.input.files.some((file) => explorer.original(file.path) === target)) {
    throw new Error(t('{name} is one of the files being read. Choose another name.', { name: target }));
  }
}

export async function writeReport(explorer: Explorer, params: Params<EngineCalls, 'writeReport'>): Promise<void> {
  const { format, path, target, waterfallIds, ...subset } = params;
  refuseInput(explorer, target);
  const options = { requests: requestsOf(explorer, subset), filterText: subset.filter };
  const forPeople = () => ({
    diagnosis: diagnosisOf(explorer, { kind: 'subset', ...subset }),
    waterfalls: waterfallIds.map((id) => explorer.request(id)),
  });
  const report =
    format === 'json' || format === 'csv'
      ? renderReport(format, explorer.set, options)
      : renderReport(format, explorer.set, { ...options, ...forPeople() });
  await writeFile(path, report);
}
