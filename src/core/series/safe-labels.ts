/** The labels of a series that may be shown, by the same rules as those of a request. */
import type { Config } from '../config/schema';
import { hiddenNames, SOURCES } from '../labels/hidden-names';
import { labelKeyOf, labelText, labelValueOf } from '../labels/values';
import type { StoredSeries } from '../store/types';
import { standInFor } from '../text/stand-in';

export function safeLabels({ labels }: StoredSeries, config: Config): Record<string, string> {
  const hidden = hiddenNames(config);
  const safe = Object.entries(labels).map(([key, value]) => {
    const kind = /^(service|model)(?:_name)?$/.exec(key)?.[1] as 'service' | 'model' | undefined;
    // The stand-ins are those of the requests, so that the two still match. A job is usually named for its service.
    const named = key === 'job' ? 'service' : kind;
    if (named && hidden && hidden[named]) return [kind ?? key, standInFor(labelText(value) ?? value, named)];
    if (kind) return [kind, labelText(value)];
    if (hidden && hidden.route && SOURCES.route.test(key.replaceAll('_', '.'))) return [key, undefined];
    // Prometheus writes the dots of a key as underscores.
    const isPrivate = hidden && hidden.keys.some((declared) => declared.replaceAll('.', '_') === key);
    const labelKey = isPrivate ? undefined : labelKeyOf(key, config);
    return [key, labelKey && labelValueOf(labelKey, value)];
  });
  return Object.fromEntries(safe.filter(([, value]) => value !== undefined));
}
