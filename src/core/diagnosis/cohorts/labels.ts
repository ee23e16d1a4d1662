/** The labels that could define a cohort, as columns of small integers. */
import { cached } from '../../lists';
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

/** Requests with the same labels share one object, so each is read once. */
function distinctLabels(requests: readonly RequestRecord[]) {
  const places = new Map<RequestRecord['labels'], number>();
  const placeOfRow = new Int32Array(requests.length);
  requests.forEach(({ labels }, row) => (placeOfRow[row] = cached(places, labels, () => places.size)));
  return { distinct: [...places.keys()], placeOfRow };
}

function byRow(codes: Uint8Array, placeOfRow: Int32Array): Uint8Array {
  const spread = new Uint8Array(placeOfRow.length);
  for (let row = 0; row < spread.length; row++) spread[row] = codes[placeOfRow[row]!]!;
  return spread;
}

export function labelColumns(requests: readonly RequestRecord[]): LabelColumn[] {
  const { distinct, placeOfRow } = distinctLabels(requests);
  const columns = new Map<string, { codeOf: Map<string, number>; codes: Uint8Array }>();
  distinct.forEach((labels, place) => {
    for (const key in labels) {
      const { codeOf, codes } = cached(columns, key, () => ({
        codeOf: new Map(),
        codes: new Uint8Array(distinct.length),
      }));
      if (codeOf.size <= MAX_VALUES) codes[place] = cached(codeOf, labels[key]!, () => codeOf.size + 1);
    }
  });
  const mostValues = Math.min(MAX_VALUES, requests.length / 2);
  return Array.from(columns, ([key, { codeOf, codes }]) => ({ key, values: [...codeOf.keys()], codes }))
    .filter(({ key, values }) => values.length <= mostValues && !OUTCOME_KEY.test(key))
    .filter(({ key, values, codes }) => values.length > 1 || (codes.includes(0) && !PRESENCE_KEY.test(key)))
    .map(({ key, values, codes }) => ({ key, values, codes: byRow(codes, placeOfRow) }))
    .sort((a, b) => a.key.length - b.key.length || (a.key < b.key ? -1 : 1));
}
