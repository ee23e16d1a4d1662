/**
 * The tools that an AI assistant can call, and what each asks of the backend. The editor and the MCP server both serve
 * these. `npm run schemas` copies them into the extension's manifest.
 */
import * as v from 'valibot';
import { MILESTONES } from '../core/model/request';
import type { Change } from '../core/what-if';
import type { PairRef } from './comparison';
import type { EvidenceSubject } from './evidence';
import { MAIN_SET } from './view-state';

const about = <Schema extends v.GenericSchema>(schema: Schema, description: string) =>
  v.pipe(schema, v.description(description));
const optional = <Schema extends v.GenericSchema>(schema: Schema, description: string) =>
  v.optional(about(schema, description));
const numberIn = (least: number, most: number) => v.pipe(v.number(), v.minValue(least), v.maxValue(most));

const DAY_MS = 86_400_000;
const pathList = v.array(v.string());
const step = about(v.string(), "A step's label, as the diagnosis lists it, or a span's name.");

const narrowing = {
  where: optional(v.string(), 'An optional filter, such as: route = /answer ttft > 1s'),
  milestone: optional(
    v.picklist(MILESTONES),
    "Where the wait ends: at the first thing that the user sees or hears (the default), or at an agent's final answer, after its tools.",
  ),
};
const oneSet = {
  paths: optional(pathList, 'Trace files or folders, from the top of the project. Metrics files may be among them.'),
  ...narrowing,
};

const INPUTS = {
  diagnose: v.object(oneSet),
  explain_request: v.object({
    ...oneSet,
    requestId: optional(v.string(), "The whole id, as a diagnosis gives it. By default the slowest request's."),
  }),
  compare: v.object({
    before: optional(pathList, 'The earlier trace files or folders, from the top of the project.'),
    after: optional(pathList, 'The later ones.'),
    ...narrowing,
  }),
  what_if: v.object({
    ...oneSet,
    remove: optional(v.array(step), 'Steps to take out of the wait.'),
    scale: optional(
      v.array(v.object({ step, percent: about(numberIn(0, 10_000), 'Of its present time: 50 halves it.') })),
      'Steps that become quicker or slower.',
    ),
    set: optional(v.array(v.object({ step, ms: numberIn(0, DAY_MS) })), 'Steps that take a fixed time.'),
    cache: optional(
      v.array(v.object({ step, percent: about(numberIn(0, 100), 'Of the requests, those that hit the cache.') })),
      'Steps that a cache answers.',
    ),
    parallel: optional(v.array(v.array(step)), 'Each list of steps runs together instead of one after another.'),
    inputTokensPercent: optional(numberIn(0, 10_000), "The prompt's new length, of its present one: 50 halves it."),
    targetMs: optional(numberIn(0, DAY_MS), 'A wait to reach. With no change given, the tool finds the changes.'),
    percentile: optional(numberIn(1, 100), 'The percentile that the target is for. By default 95.'),
  }),
};

export type ToolName = keyof typeof INPUTS;
export type ToolInput<Name extends ToolName> = v.InferOutput<(typeof INPUTS)[Name]>;

export const ASSISTANT_TOOLS = {
  diagnose: {
    editorName: 'ttftLens_diagnose',
    input: INPUTS.diagnose,
    description:
      "Says where the wait for an LLM's first token went in a set of traces (OTLP, HAR, Jaeger, Zipkin, Langfuse, LangSmith, Phoenix, MLflow) or load-test results. Use it instead of reading those files. Returns a summary, percentiles with their scope and basis, every step with what it would save and its source file and line where the traces have them, incidents, ranked hypotheses with evidence, missing evidence, experiments and risks. It returns no prompts or answers, and no root cause.",
  },
  explain_request: {
    editorName: 'ttftLens_explainRequest',
    input: INPUTS.explain_request,
    description:
      "Explains one request's wait for the first token against like requests: its critical path, with scope and basis, and what the data cannot show. Without requestId it takes the slowest request that matches.",
  },
  compare: {
    editorName: 'ttftLens_compare',
    input: INPUTS.compare,
    description:
      'Compares the first-token time of two sets of traces: a verdict with its interval, the steps that were added, removed or changed, ranked hypotheses, and whether the comparison is fair. Use it after a change, to see whether the change helped.',
  },
  what_if: {
    editorName: 'ttftLens_whatIf',
    input: INPUTS.what_if,
    description:
      'Estimates what changing some steps would save, by replaying the recorded requests, or finds the few changes that would reach a target. Use it before changing code: a step that runs beside a slower one saves nothing. Give at least one change, or targetMs. Returns an estimate with its interval and assumptions, not a measurement.',
  },
} as const satisfies Record<ToolName, { editorName: string; input: v.GenericSchema; description: string }>;

export const TOOL_NAMES = Object.keys(ASSISTANT_TOOLS) as ToolName[];

/** Throws an error that names each field which is wrong. */
export function parseToolInput<Name extends ToolName>(name: Name, input: unknown): ToolInput<Name> {
  const result = v.safeParse(INPUTS[name], input);
  if (result.success) return result.output;
  throw new Error(result.issues.map((issue) => `"${v.getDotPath(issue) ?? 'input'}": ${issue.message}.`).join(' '));
}

function changesOf(input: ToolInput<'what_if'>): Change[] {
  const { remove = [], scale = [], set = [], cache = [], parallel = [], inputTokensPercent } = input;
  return [
    ...remove.map((name): Change => ({ type: 'remove', step: name })),
    ...scale.map(({ step: name, percent }): Change => ({ type: 'scale', step: name, share: percent / 100 })),
    ...set.map(({ step: name, ms }): Change => ({ type: 'set', step: name, ms })),
    ...cache.map(({ step: name, percent }): Change => ({ type: 'cache', step: name, share: percent / 100 })),
    ...parallel.map((steps): Change => ({ type: 'parallel', steps })),
    ...(inputTokensPercent === undefined ? [] : [{ type: 'input-tokens', share: inputTokensPercent / 100 } as const]),
  ];
}

export type SetToolName = Exclude<ToolName, 'compare'>;
export type SetToolInput = ToolInput<'explain_request'> & ToolInput<'what_if'>;

/** What a tool asks about the set that is open as `MAIN_SET`. */
export function subjectOf(name: SetToolName, input: SetToolInput): EvidenceSubject {
  const { where = '', milestone, requestId, targetMs, percentile = 95 } = input;
  const subset = { set: MAIN_SET, milestone, filter: where, selection: null };
  if (name === 'diagnose') return { kind: 'subset', ...subset };
  if (name === 'explain_request')
    return requestId ? { kind: 'request', set: MAIN_SET, milestone, id: requestId } : { kind: 'slowest', ...subset };
  const changes = changesOf(input);
  if (changes.length === 0 && targetMs === undefined)
    throw new Error('Give a change, such as "remove": ["rerank"], or a "targetMs". A diagnosis lists the steps.');
  const target = targetMs === undefined ? undefined : { ms: targetMs, percentile };
  return { kind: 'what-if', ...subset, changes, target };
}

/** What `compare` asks about the sets that are open as `before` and `after`. */
export const pairOfSets = (names: { before: string; after: string }, input: ToolInput<'compare'>): PairRef => ({
  source: { kind: 'sets', names, byTime: false },
  swapped: false,
  filter: input.where ?? '',
  groupBy: null,
  milestone: input.milestone,
});
