/** The corrections that a ttft-lens.json holds: listing them, wording them, and putting them in or taking them out. */
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../core/config/schema';
import type { TraceSet } from '../../core/requests/trace-set';
import { joined, message, type Text } from '../../core/text/message';
import { matchesRoute } from '../../core/text/wildcard';
import type { ConfigChange, ConfigEntry } from '../../protocol';
import { present } from '../../core/lists';

export function entriesOf({ answeringCalls, firstContentEvents, answerRoutes, names }: Config): ConfigEntry[] {
  return [
    ...answeringCalls.map((value) => ({ setting: 'answeringCalls' as const, value })),
    ...firstContentEvents.map((value) => ({ setting: 'firstContentEvents' as const, value })),
    ...answerRoutes.map((value) => ({ setting: 'answerRoutes' as const, value })),
    ...Object.entries(names.spans).map(([name, value]) => ({ setting: 'spans' as const, name, value })),
  ];
}

export function routeOf(entry: ConfigEntry): string | undefined {
  if (entry.setting === 'spans') return undefined;
  return entry.setting === 'answerRoutes' ? entry.value : entry.value.route;
}

function callText({ span, attribute, value, position }: Config['answeringCalls'][number]): Text {
  const place = position === -1 ? message('the last call') : position && message('call {position}', { position });
  const parts = [span, attribute && (value === undefined ? attribute : `${attribute} = ${value}`), place || null];
  return joined(present<Text>(parts), ', ');
}

function textOf(entry: ConfigEntry): Text {
  if (entry.setting === 'answerRoutes') return message('{route} is an answer', { route: entry.value });
  if (entry.setting === 'spans')
    return message(entry.value === 'turn' ? '{name} is a turn' : '{name} is a model call', { name: entry.name });
  const text =
    entry.setting === 'answeringCalls'
      ? message('The answering call is {call}', { call: callText(entry.value) })
      : message('The event {event} is the first content', { event: entry.value.event });
  return entry.value.route === undefined ? text : joined([text, entry.value.route], ' · ');
}

/** One file serves a whole workspace, so entries for routes that this set lacks are left out. */
export function correctionsIn({ config, requests }: TraceSet): { entry: ConfigEntry; text: Text }[] {
  const entries = entriesOf(config).filter(
    ({ setting, value }) => setting !== 'spans' || value === 'turn' || value === 'model-call',
  );
  const routes = entries.length === 0 ? [] : [...new Set(requests.map(({ labels }) => labels.route))];
  return entries
    .filter((entry) => routes.some((route) => matchesRoute(routeOf(entry), route)))
    .map((entry) => ({ entry, text: textOf(entry) }));
}

type Json = Record<string, unknown>;

/** The file's objects are parsed without a prototype, and a clone gives them one. */
const isSame = (saved: unknown, value: unknown) => isDeepStrictEqual(structuredClone(saved), value);

function withEntry(json: Json, entry: ConfigEntry, isWanted: boolean): Json {
  if (entry.setting === 'spans') {
    const names = (json.names ?? {}) as { spans?: Json };
    const { [entry.name]: _old, ...others } = names.spans ?? {};
    const spans = isWanted ? { ...others, [entry.name]: entry.value } : others;
    return { ...json, names: { ...names, spans } };
  }
  const others = ((json[entry.setting] ?? []) as unknown[]).filter((item) => !isSame(item, entry.value));
  // The first entry that matches wins.
  return { ...json, [entry.setting]: isWanted ? [entry.value, ...others] : others };
}

export function withChange(json: Json, { add, remove }: ConfigChange): Json {
  const without = remove.reduce((changed, entry) => withEntry(changed, entry, false), json);
  return add.reduceRight((changed, entry) => withEntry(changed, entry, true), without);
}
