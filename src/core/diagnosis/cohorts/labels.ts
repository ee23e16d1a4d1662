/** The labels that could define a cohort, as columns of small integers. */
import type { RequestRecord } from '../../model/request';

export interface LabelColumn {
  readonly key: string;
  readonly values: readonly string[];
  /** For each request, 1 + the index of its value, or 0 where it has none. */
  readonly codes: Uint8Array;
}

const MAX_VALUES = 200;

/** These record what happened to a request, not who sent it or what served it. Rules read them as mechanisms. */
const OUTCOME_KEY = /^connection$|cold.?start|resend|retry|retries|attempt|status|finish|error|exception|reused/i;

/** With one value, these only mark that a request passed some span or service, which its ledger says already. */
const PRESENCE_KEY =
  /(^|\.)(gen_ai|llm|ai|http|url|server|net|network|db|rpc|code|openinference|telemetry|k8s|host|container|process|service|deployment|cloud|os)\./;

export function labelColumns(requests: readonly RequestRecord[]): LabelColumn[] {
  const columns = new Map<string, { codeOf: Map<string, number>; codes: Uint8Array }>();
  requests.forEach(({ labels }, row) => {
    for (const key in labels) {
      let column = columns.get(key);
      if (!column) columns.set(key, (column = { codeOf: new Map(), codes: new Uint8Array(requests.length) }));
      if (column.codeOf.size > MAX_VALUES) continue;
      let code = column.codeOf.get(labels[key]!);
      if (!code) column.codeOf.set(labels[key]!, (code = column.codeOf.size + 1));
      column.codes[row] = code;
    }
  });
  const mostValues = Math.min(MAX_VALUES, requests.length / 2);
  return Array.from(columns, ([key, { codeOf, codes }]) => ({ key, values: [...codeOf.keys()], codes }))
    .filter(({ key, values }) => values.length <= mostValues && !OUTCOME_KEY.test(key))
    .filter(({ key, values, codes }) => values.length > 1 || (codes.includes(0) && !PRESENCE_KEY.test(key)))
    .sort((a, b) => a.key.length - b.key.length || (a.key < b.key ? -1 : 1));
}
