/** "Import from Jaeger…": asks for a search, saves what matches, and opens it. */
import * as vscode from 'vscode';
import { excerptOf } from '../../core/text/excerpt';
import { parseAddress, parseTags, TOKEN_VARIABLE } from '../../backend/pull/settings';
import type { JaegerSearch } from '../../protocol/pull';
import { momentIn, timeFields } from '../commands/read-part';
import { askKey } from '../dialogs/keys';
import { asPlainText } from '../dialogs/messages';
import { fillIn, type Field } from '../dialogs/text-form';
import { t, words } from '../language';
import type { Pages } from '../pages/pages';
import { newTraceFile } from './new-trace-file';
import { runStoppable } from './stoppable';

const LAST_SEARCH = 'pull.search';
const FIRST_SEARCH = { url: 'http://localhost:16686', service: '', operation: '', tags: '', since: '1h', until: '' };

type Texts = typeof FIRST_SEARCH;

/** A comma starts a new tag only where a key follows it. */
const tagsIn = (text: string) => parseTags(text ? text.split(/,(?=[^,=]+=)/) : []);

const fieldsOf = (): Record<keyof Texts, Field> => ({
  url: { label: t('Address'), prompt: t("The address of Jaeger's UI"), check: parseAddress },
  service: { label: t('Service'), prompt: t('A service that the traces pass through') },
  operation: { label: t('Operation'), prompt: t('The name of a span of that service, or nothing for any') },
  tags: { label: t('Tags'), prompt: t('Tags of that span, such as http.route=/answer, error=true'), check: tagsIn },
  ...timeFields(),
});

function searchOf({ url, service, operation, tags, ...times }: Texts): JaegerSearch {
  const [since, until = Date.now()] = [momentIn(times.since), momentIn(times.until)];
  if (!service || since === undefined) throw new Error(t('Give a service and a time to start from.'));
  excerptOf({ since, until });
  return { url: parseAddress(url), service, operation, tags: tagsIn(tags), sinceEpochMs: since, untilEpochMs: until };
}

export async function importFromJaeger(pages: Pages): Promise<void> {
  const { environment } = pages;
  const { workspaceState, secrets } = environment.context;
  const form = { title: t('Import from Jaeger'), fields: fieldsOf(), read: searchOf };
  const filled = await fillIn(form, workspaceState.get(LAST_SEARCH, FIRST_SEARCH));
  if (!filled) return;
  const search = filled.result;
  // What was typed may have had a secret in its query string.
  await workspaceState.update(LAST_SEARCH, { ...filled.texts, url: search.url });
  const token = await askKey(secrets, search.url, TOKEN_VARIABLE);
  if (token === undefined) return;
  const uri = await newTraceFile(environment, 'import', 'jaeger.jsonl');
  const { warnings } = await runStoppable(environment, {
    title: t('Importing from Jaeger…'),
    stop: 'stopPulling',
    work: (backend, options) => backend.call('pull', { search, token, path: uri.fsPath }, options),
  });
  for (const warning of warnings) void vscode.window.showWarningMessage(asPlainText(words(warning)));
  await pages.openSet([uri]);
}
