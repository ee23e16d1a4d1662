/** "Use as the answering call" and its like, as entries of ttft-lens.json. That file is shared, so nothing private goes in. */
import type { Config } from '../../core/config/schema';
import { isLabelShaped, safeName } from '../../core/privacy';
import { textAt } from '../../core/producers/values';
import type { Call } from '../../core/requests/tree/calls';
import { chainTo, labelOf, type Node } from '../../core/requests/tree/node';
import { message, UserError } from '../../core/text/message';
import type { ConfigChange, ConfigEntry, Correction } from '../../protocol';
import { eventSettingName } from '../queries/event-names';
import type { Explorer } from '../queries/explorer';
import { spanAt } from '../queries/waterfall';
import { entriesOf, routeOf } from './config-entries';

type CallSetting = Omit<Config['answeringCalls'][number], 'route'>;

/** How far above a model call to look for a span that tells it from the others. */
const MAX_ANCESTORS = 50;

/** Attributes that name a call's job, and so are the same in the next request. The most telling come first. */
const NAMING_ATTRIBUTES = [
  'gen_ai.agent.name',
  'agent.name',
  'ai.telemetry.functionId',
  'gen_ai.prompt.name',
  'gen_ai.request.model',
  'llm.model_name',
];

/** A number in a name, as in `step 2`, is a position in disguise, and an id would match no other request. */
const isLasting = (name: string) => name === safeName(name) && !/[*{]|\d{4}|[\s_#-]\d+$/.test(name);

function settingsMatching(node: Node): CallSetting[] {
  const values = [
    ['langgraph_node', node.facts.graphNode],
    ...NAMING_ATTRIBUTES.map((key) => [key, textAt(node.span, key)]),
  ];
  return [
    ...(isLasting(labelOf(node)) && !node.missing ? [{ span: labelOf(node) }] : []),
    ...values.flatMap(([attribute, value]) => (value && isLabelShaped(value) ? [{ attribute, value }] : [])),
  ];
}

/** Of the call and the spans above it, nearest first. */
const settingsOf = ({ node, attempts }: Call) =>
  [...chainTo(node).slice(-MAX_ANCESTORS).reverse(), ...attempts].flatMap(settingsMatching);

/** By a name that only this call has at or above it, else by such an attribute, else by its place among the calls. */
function settingFor(calls: readonly Call[], position: number): CallSetting {
  const others = calls.filter((_, at) => at !== position - 1);
  const taken = new Set(others.flatMap(settingsOf).map((setting) => JSON.stringify(setting)));
  const distinct = settingsOf(calls[position - 1]!).filter((setting) => !taken.has(JSON.stringify(setting)));
  // An agent's answer is its last call, however many rounds it takes.
  return distinct.find(({ span }) => span) ?? distinct[0] ?? { position: position === calls.length ? -1 : position };
}

function entryFor(explorer: Explorer, correction: Correction): ConfigEntry {
  const request = explorer.request(correction.id);
  const { row, span } = spanAt(explorer, correction);
  const route = request.labels.route!;
  switch (correction.kind) {
    case 'answering-call': {
      if (row.callPosition === null) throw new UserError(message('This span is no longer in the files.'));
      const setting = settingFor(explorer.set.treeOf(request).ownCalls, row.callPosition);
      return { setting: 'answeringCalls', value: { route, ...setting } };
    }
    case 'answer-route':
      return { setting: 'answerRoutes', value: route };
    case 'first-content-event':
      return {
        setting: 'firstContentEvents',
        value: { route, event: eventSettingName(span, span.events()[correction.event]!)! },
      };
    case 'model-call':
    case 'turn':
      // A label stands for many spans' names, with a placeholder where they differ.
      return { setting: 'spans', name: safeName(row.label).replace(/\{\w*\}/g, '*'), value: correction.kind };
  }
}

/** A new choice for a route, or for a span's name, replaces the old one. */
export function changeFor(explorer: Explorer, correction: Correction): ConfigChange {
  const entry = entryFor(explorer, correction);
  const subjectOf = (one: ConfigEntry) => (one.setting === 'spans' ? one.name : routeOf(one));
  const isReplaced = (old: ConfigEntry) => old.setting === entry.setting && subjectOf(old) === subjectOf(entry);
  return { add: [entry], remove: entriesOf(explorer.set.config).filter(isReplaced) };
}
