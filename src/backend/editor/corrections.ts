/** "This is the answering call" and its like, as entries of ttft-lens.json. That file is shared, so nothing private goes in. */
import type { Config } from '../../core/config/schema';
import { safeName } from '../../core/privacy';
import { message, UserError } from '../../core/text/message';
import type { Correction } from '../../protocol';
import { eventSettingName } from '../queries/event-names';
import type { Explorer } from '../queries/explorer';
import { spanAt } from '../queries/waterfall';

/** How far above a model call to look for a span that tells it from the others. */
const MAX_ANCESTORS = 50;

/** The name of the call, or of the nearest span above it, that no other model call has at or above itself. */
function distinctName(explorer: Explorer, correction: Correction): string {
  const { rows } = explorer.timeline(explorer.request(correction.id));
  const chainOf = (index: number) => {
    const chain: number[] = [];
    for (let at = index; at >= 0 && chain.length < MAX_ANCESTORS; at = rows[at]!.parent) chain.push(at);
    return chain;
  };
  const own = chainOf(correction.index);
  const others = rows.flatMap((row, index) => (row.isModelCall && !own.includes(index) ? [chainOf(index)] : []));
  const taken = new Set(
    others.flatMap((chain) => (chain.includes(correction.index) ? [] : chain.map((at) => rows[at]!.label))),
  );
  const name = own.map((at) => rows[at]!.label).find((label) => !taken.has(label));
  if (name !== undefined) return safeName(name);
  throw new UserError(
    message(
      'Another model call has the same names above it. Tell them apart by an attribute, under "answeringCalls" in ttft-lens.json.',
    ),
  );
}

type Json = Partial<Pick<Config, 'answeringCalls' | 'answerRoutes' | 'firstContentEvents'>>;

/** A new choice for a route replaces the old one. */
const forRoute = <Entry extends { route?: string }>(entries: readonly Entry[] = [], entry: Entry) => [
  entry,
  ...entries.filter(({ route }) => route !== entry.route),
];

export function withCorrection(json: Json, explorer: Explorer, correction: Correction): Json {
  const { route } = explorer.request(correction.id).labels;
  switch (correction.kind) {
    case 'answering-call':
      return {
        ...json,
        answeringCalls: forRoute(json.answeringCalls, { route, span: distinctName(explorer, correction) }),
      };
    case 'answer-route':
      return { ...json, answerRoutes: [...new Set([...(json.answerRoutes ?? []), route!])] };
    case 'first-content-event': {
      const { span } = spanAt(explorer, correction);
      const event = eventSettingName(span, span.events()[correction.event]!)!;
      return { ...json, firstContentEvents: forRoute(json.firstContentEvents, { route, event }) };
    }
  }
}
