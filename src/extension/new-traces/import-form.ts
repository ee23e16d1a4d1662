/** The form of an import: the fields that a store takes, and the search that their texts make. */
import { excerptOf, parseShare } from '../../core/text/excerpt';
import { checkSearch, parseAddress, parseTags, PULL_DEFAULTS, STORE_SETTINGS } from '../../backend/pull/settings';
import type { Search, StoreName, TimeRange } from '../../protocol/pull';
import { momentIn, timeFields } from '../commands/read-part';
import type { Field, TextForm } from '../dialogs/text-form';
import { t } from '../language';

const BLANK = {
  url: '',
  service: '',
  operation: '',
  tags: '',
  query: '',
  table: '',
  since: '',
  until: '',
  sample: '',
  user: '',
  tenant: '',
};

export type Texts = typeof BLANK;
/** An end that is left open is that of the traces which the metrics are for. */
export type OpenSearch = Omit<Search, keyof TimeRange> & Partial<TimeRange>;

/** What was typed last time. Metrics are for other traces each time, so their times are not kept. */
export function firstTexts(store: StoreName, last: Partial<Texts> = {}): Texts {
  const { usualUrl: url, userVariable, holds } = STORE_SETTINGS[store];
  const user = (userVariable && process.env[userVariable]) ?? '';
  return { ...BLANK, url, user, since: '1h', ...last, ...(holds === 'series' && { since: '', until: '' }) };
}

/** A comma starts a new tag only where a key follows it. */
const tagsIn = (text: string) => parseTags(text ? text.split(/,(?=[^,=]+=)/) : []);

function fieldsOf(store: StoreName): Partial<Record<keyof Texts, Field>> {
  const { title, usualUrl } = STORE_SETTINGS[store];
  const any = t('any');
  const { since, until } = timeFields();
  const url = {
    label: t('Address'),
    prompt: t('The address of {store}, such as {usualUrl}', { store: title, usualUrl }),
    check: (text: string) => parseAddress(text, store),
  };
  const user = {
    label: t('User'),
    prompt: t('For basic authentication. The key that is asked for next is then the password'),
  };
  const tenant = { label: t('Tenant'), prompt: t('Sent as X-Scope-OrgID, where the store has several tenants') };
  if (store === 'prometheus') {
    return {
      url,
      service: { label: t('Job'), prompt: t('The job that scrapes the engine'), ifEmpty: any },
      tags: {
        label: t('Labels'),
        prompt: t('Labels of the series, such as namespace=prod, model_name=llama'),
        check: tagsIn,
        ifEmpty: any,
      },
      query: {
        label: t('Query'),
        prompt: t('PromQL, in place of the job and the labels'),
        ifEmpty: t('the known metrics of engines and runtimes'),
      },
      since: { ...since, ifEmpty: t('the start of the traces') },
      until: { ...until, ifEmpty: t('the end of the traces') },
      user,
      tenant,
    };
  }
  const filters = {
    service: {
      label: t('Service'),
      prompt: t('A service that the traces pass through'),
      ifEmpty: store === 'jaeger' ? undefined : any,
    },
    operation: {
      label: t('Operation'),
      prompt: t('The name of a span of that service, or nothing for any'),
      ifEmpty: any,
    },
    tags: {
      label: t('Tags'),
      prompt: t('Tags of that span, such as http.route=/answer, error=true'),
      check: tagsIn,
      ifEmpty: any,
    },
  };
  const part = {
    since,
    until: { ...until, ifEmpty: t('now') },
    sample: { label: t('Sample'), prompt: t('A share of the traces, such as 10%'), check: parseShare, ifEmpty: '100%' },
  };
  const query = { label: t('Query'), prompt: t('TraceQL, in place of the service, the operation and the tags') };
  const table = {
    label: t('Table'),
    prompt: t('TABLE or DATABASE.TABLE, as the Collector writes it'),
    ifEmpty: PULL_DEFAULTS.table,
  };
  const publicKey = { label: t('Public key'), prompt: t("The project's public key. Its secret key is asked for next") };
  return {
    jaeger: { url, ...filters, ...part, user },
    tempo: { url, ...filters, query, ...part, user, tenant },
    langfuse: { url, user: publicKey, ...filters, ...part },
    clickhouse: { url, table, ...filters, ...part, user },
  }[store];
}

function searchOf(store: StoreName, texts: Texts): OpenSearch {
  const isTraces = STORE_SETTINGS[store].holds === 'traces';
  const [since, until = isTraces ? Date.now() : undefined] = [momentIn(texts.since), momentIn(texts.until)];
  const search = {
    store,
    url: parseAddress(texts.url, store),
    service: texts.service || undefined,
    operation: texts.operation || undefined,
    tags: tagsIn(texts.tags),
    queries: texts.query ? [texts.query] : undefined,
    table: texts.table || undefined,
    user: texts.user || undefined,
    tenant: texts.tenant || undefined,
    ...excerptOf({ since, until, sample: texts.sample ? parseShare(texts.sample) : undefined }),
  };
  checkSearch(search);
  if (isTraces && since === undefined) throw new Error(t('Give a time to start from.'));
  if (store === 'langfuse' && !search.user) throw new Error(t("Give the project's public key."));
  return search;
}

export const importForm = (store: StoreName): TextForm<keyof Texts, OpenSearch> => ({
  title: t('Import from {store}', { store: STORE_SETTINGS[store].title }),
  fields: fieldsOf(store),
  read: (texts) => searchOf(store, texts),
});
