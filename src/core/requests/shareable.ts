/**
 * A set as Markdown, HTML and assistants see it. No list of private keys is complete, so the rule is turned round here:
 * a label keeps its text only under a key that is known, and any other gets a stand-in. Whatever is then worked out
 * from the view, by any rule or report, cannot hold the text.
 */
import { isKnownKey } from '../labels/meanings';
import { cached } from '../lists';
import type { RequestRecord } from '../model/request';
import type { Series } from '../model/series';
import { isStandIn, standInFor } from '../text/stand-in';
import type { TraceSet } from './trace-set';

type Labels = RequestRecord['labels'];

/** A number is a label only under a known key, so these are all that is not text. */
const isText = (value: string) => value !== 'true' && value !== 'false' && !isStandIn(value);

/** Another service's label has that service's name in front, whose words must not vouch for it. */
function ownKeyOf(key: string, labels: Labels): string {
  const rest = key.slice(key.indexOf('.') + 1);
  return rest.includes('.') && Object.hasOwn(labels, rest) ? rest : key;
}

function masked(request: RequestRecord, labels: Labels): RequestRecord {
  return {
    ...request,
    labels,
    unmaskedLabels: request.labels,
    metric: (key) => request.metric(key),
    slice: (key) => request.slice(key),
    ledger: (scope) => request.ledger(scope),
  };
}

function maskedSeries(series: Series, { config }: TraceSet): Series {
  const hidden = Object.entries(series.labels).filter(([key, value]) => isText(value) && !isKnownKey(key, config));
  if (hidden.length === 0 && !series.isFreeText) return series;
  return {
    ...series,
    name: series.isFreeText ? standInFor(series.name) : series.name,
    labels: { ...series.labels, ...Object.fromEntries(hidden.map(([key, value]) => [key, standInFor(value)])) },
  };
}

/** A request whose milestones are the same must stay one record in both views. They have their `sources` in common. */
const maskedRecords = new WeakMap<TraceSet['sources'], Map<RequestRecord, RequestRecord>>();

function viewOf(set: TraceSet): TraceSet {
  const maskedKeys = new Set<string>();
  const copies = new Map<Labels, Labels>();
  for (const { labels } of set.requests) {
    if (copies.has(labels)) continue;
    const hidden = Object.keys(labels).filter(
      (key) => isText(labels[key]!) && !isKnownKey(ownKeyOf(key, labels), set.config),
    );
    for (const key of hidden) maskedKeys.add(key);
    copies.set(labels, { ...labels, ...Object.fromEntries(hidden.map((key) => [key, standInFor(labels[key]!)])) });
  }
  const series = set.series.map((one) => maskedSeries(one, set));
  if (maskedKeys.size === 0 && series.every((one, at) => one === set.series[at])) return set;
  const records = cached(maskedRecords, set.sources, () => new Map<RequestRecord, RequestRecord>());
  return {
    ...set,
    maskedKeys,
    series,
    requests: set.requests.map((request) =>
      cached(records, request, () => masked(request, copies.get(request.labels)!)),
    ),
    at: (milestone) => shareable(set.at(milestone)),
  };
}

const views = new WeakMap<TraceSet, TraceSet>();

/** The set itself, where it has nothing to hide. Its requests keep their order and their `index`. */
export const shareable = (set: TraceSet): TraceSet => (set.maskedKeys ? set : cached(views, set, viewOf));
