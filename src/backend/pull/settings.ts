/** What people type for a pull, as the command line and the editor both read it. */
import { InputError } from '../../core/formats/input-error';
import { message } from '../../core/text/message';
import type { Search, StoreName } from '../../protocol/pull';

/** The fields of a search that only some stores take. */
export type StoreField = Extract<
  keyof Search,
  'service' | 'operation' | 'queries' | 'table' | 'sample' | 'limit' | 'withPrompts' | 'marginMs' | 'stepMs'
>;

interface StoreSettings {
  readonly title: string;
  readonly holds: 'traces' | 'series';
  /** An example. Nothing is sent to an address that was not given. */
  readonly usualUrl: string;
  /** The end of a page's or an API's address, which people paste along. */
  readonly pagePath: RegExp;
  readonly tokenVariable: string;
  readonly userVariable?: string;
  /** Traces, or Langfuse's observations, to ask for at a time. */
  readonly pageSize: number;
  readonly fields: readonly StoreField[];
}

const TRACE_FIELDS = ['service', 'operation', 'sample', 'limit'] as const;

export const STORE_SETTINGS: Readonly<Record<StoreName, StoreSettings>> = {
  jaeger: {
    title: 'Jaeger',
    holds: 'traces',
    usualUrl: 'http://localhost:16686',
    pagePath: /\/(search|api(\/v3)?(\/traces)?)$/,
    tokenVariable: 'JAEGER_TOKEN',
    pageSize: 500,
    fields: TRACE_FIELDS,
  },
  tempo: {
    title: 'Tempo',
    holds: 'traces',
    usualUrl: 'http://localhost:3200',
    pagePath: /\/api(\/search)?$/,
    tokenVariable: 'TEMPO_TOKEN',
    pageSize: 1000,
    fields: [...TRACE_FIELDS, 'queries'],
  },
  langfuse: {
    title: 'Langfuse',
    holds: 'traces',
    usualUrl: 'https://cloud.langfuse.com',
    pagePath: /\/(project\/.*|api(\/public.*)?)$/,
    tokenVariable: 'LANGFUSE_SECRET_KEY',
    userVariable: 'LANGFUSE_PUBLIC_KEY',
    pageSize: 1000,
    fields: [...TRACE_FIELDS, 'withPrompts', 'marginMs'],
  },
  clickhouse: {
    title: 'ClickHouse',
    holds: 'traces',
    usualUrl: 'http://localhost:8123',
    pagePath: /\/play$/,
    tokenVariable: 'CLICKHOUSE_PASSWORD',
    userVariable: 'CLICKHOUSE_USER',
    pageSize: 2000,
    fields: [...TRACE_FIELDS, 'table', 'withPrompts', 'marginMs'],
  },
  prometheus: {
    title: 'Prometheus',
    holds: 'series',
    usualUrl: 'http://localhost:9090',
    pagePath: /\/(graph|query|api(\/v1(\/query(_range)?)?)?)$/,
    tokenVariable: 'PROMETHEUS_TOKEN',
    pageSize: Infinity,
    fields: ['service', 'queries', 'stepMs'],
  },
};

export const PULL_DEFAULTS = { timeoutMs: 60_000, marginMs: 600_000, table: 'otel_traces' };

/** It may have a base path. The address is never quoted, since a wrong one may hold a secret. */
export function parseAddress(text: string, store: StoreName): string {
  const { title, usualUrl, pagePath } = STORE_SETTINGS[store];
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError(message('Give the address of {store}, such as {usualUrl}.', { store: title, usualUrl }));
  if (url.username || url.password)
    throw new InputError(message('Leave the user and password out of the address, and use a token.'));
  return `${url.origin}${url.pathname.replace(/\/+$/, '').replace(pagePath, '')}`;
}

export function parseTags(pairs: readonly string[]): Record<string, string> {
  const entries = pairs.map((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw new InputError(message('Give each tag as key=value, such as http.route=/answer.'));
    return [key.trim(), value!.trim()] as const;
  });
  return Object.fromEntries(entries);
}

/** Throws if the parts of a search do not go together. */
export function checkSearch({
  store,
  service,
  operation,
  tags,
  queries = [],
  stepMs,
}: Omit<Search, 'sinceEpochMs' | 'untilEpochMs'>): void {
  if (store === 'jaeger' && !service) throw new InputError(message('Jaeger searches one service at a time. Name it.'));
  if (queries.length > 0 && (service || operation || Object.keys(tags).length > 0))
    throw new InputError(message('A query takes the place of the other filters. Write them into it.'));
  if (store === 'tempo' && queries.length > 1) throw new InputError(message('Give Tempo one query at a time.'));
  if (stepMs !== undefined && queries.length === 0)
    throw new InputError(message('A step is for a query. Without one, the samples come as they were scraped.'));
}
