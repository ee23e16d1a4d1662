/** What `ttft-lens.json` declares `private` is replaced as a span becomes a node, so nothing downstream ever has it. */
import type { Config } from '../../config/schema';
import { hiddenNames, SOURCES, type Hidden } from '../../labels/hidden-names';
import { labelText } from '../../labels/values';
import { safeName } from '../../privacy';
import type { SpanFacts } from '../../producers/facts';
import { textAt } from '../../producers/values';
import type { Span } from '../../store/types';
import { standInFor } from '../../text/stand-in';

const ROUTE_IN_NAME = /(?<=^|\s)(\w+:\/\/[^/\s]*)?\/\S*/g;

/** Only where it is a word of its own: a private `1` is not in `step 12`. */
const asWord = (value: string) =>
  new RegExp(`(?<![\\p{L}\\d])${value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\p{L}\\d])`, 'gu');

/** A span's name often repeats its route, its model or an attribute. */
function hiddenLabel(span: Span, facts: SpanFacts, hidden: Hidden): string {
  let label = facts.label ?? (safeName(span.name) || '(unnamed)');
  if (facts.hidesName) return standInFor(label, 'span');
  if (hidden.route) label = label.replace(ROUTE_IN_NAME, (route) => standInFor(route, 'route'));
  const hide = (value: string | null | undefined, kind?: 'model' | 'service') => {
    const shown = value && safeName(value);
    if (shown && label.includes(shown)) label = label.replace(asWord(shown), standInFor(shown, kind));
  };
  if (hidden.model)
    for (const model of [
      facts.model,
      ...span.shape.keys.filter((key) => SOURCES.model.test(key)).map((key) => textAt(span, key)),
    ])
      hide(model, 'model');
  if (hidden.service) hide(span.resource.service, 'service');
  for (const key of hidden.keys) hide(textAt(span, key));
  return label;
}

/** Changes the node's facts and service. */
export function hidePrivateNames(
  node: { readonly span: Span; facts: SpanFacts; service: string | null },
  config: Config,
): void {
  const hidden = hiddenNames(config);
  if (!hidden) return;
  const { span, facts, service } = node;
  const { http, model, traceName } = facts;
  const label = hiddenLabel(span, facts, hidden);
  // A span that is named for its route gives that away as well.
  const hidesRoute = hidden.route || facts.hidesName;
  node.facts = {
    ...facts,
    label,
    hidesName: facts.hidesName || hidden.keys.some((key) => /tool/i.test(key) && span.shape.has(key)),
    traceName: facts.hidesName && traceName ? standInFor(traceName, 'span') : traceName,
    http: hidesRoute && http?.route ? { ...http, route: standInFor(http.route, 'route') } : http,
    model: hidden.model && model ? standInFor(labelText(model) ?? model, 'model') : model,
  };
  if (hidden.service && service !== null) node.service = standInFor(service, 'service');
}
