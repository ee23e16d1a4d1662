/** The labels that could define a cohort, as columns of small integers. */
import type { Config } from '../../config/schema';
import { isStandardKey, meaningOf, type KeyMeaning } from '../../labels/meanings';
import { cached } from '../../lists';
import type { RequestRecord } from '../../model/request';

export interface LabelColumn extends KeyMeaning {
  readonly key: string;
  readonly values: readonly string[];
  /** For each request, 1 + the index of its value, or 0 where it has none. */
  readonly codes: Uint8Array;
}

/** A code fits in a byte, and a label with more values is an id in all but name. */
const MAX_VALUES = 200;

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

/** Of labels that pick the same requests, the shortest is named. A run's name says less than its load or its model. */
const lengthOf = (key: string) => (key === 'run' ? Infinity : key.length);

/**
 * Outcomes say what happened to a request, and define no cohort. A cache's state stays, for the rule that reads it.
 * A standard key with one value only marks that a request passed some span, which its ledger says already.
 */
export function labelColumns(requests: readonly RequestRecord[], config: Config): LabelColumn[] {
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
  return Array.from(columns, ([key, { codeOf, codes }]) => ({
    ...meaningOf(key, config),
    key,
    values: [...codeOf.keys()],
    codes,
  }))
    .filter(({ role, topic, values }) => values.length <= mostValues && (role !== 'outcome' || topic === 'cache'))
    .filter(({ key, values, codes }) => values.length > 1 || (codes.includes(0) && !isStandardKey(key)))
    .map((label) => ({ ...label, codes: byRow(label.codes, placeOfRow) }))
    .sort((a, b) => lengthOf(a.key) - lengthOf(b.key) || (a.key < b.key ? -1 : 1));
}
